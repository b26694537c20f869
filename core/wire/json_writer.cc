#include "core/wire/json_writer.h"

#include <algorithm>

#include <boost/json/serialize.hpp>

namespace growler::wire {

void JsonWriter::Raw(std::string_view json) {
  const bool first =
      text_.empty() || text_.back() == '{' || text_.back() == '[' || text_.back() == ':';
  if (!first) text_ += ',';
  text_ += json;
}

void JsonWriter::String(std::string_view text) {
  const auto needs_escape = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
  if (std::ranges::any_of(text, needs_escape)) {
    Raw(boost::json::serialize(boost::json::string_view(text.data(), text.size())));
    return;
  }
  Raw("\"");
  text_ += text;
  text_ += '"';
}

}  // namespace growler::wire

#include "core/wire/json_reader.h"

#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/src.hpp>

#include "core/base/byte_sink.h"
#include "core/base/check.h"
#include "core/model/item_rules.h"

namespace growler::wire {
namespace {

using Kind = JsonReader::Kind;
using Length = JsonReader::Length;
using Code = boost::system::error_code;
using Text = boost::json::string_view;

// More than 16 MB can hold, so that this bounds only longer texts: replies and manifests.
constexpr std::size_t kMaxTexts = 10'000'000;

// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter): Boost.JSON's interface.
struct Tokenizer {
  static constexpr std::size_t max_array_size = std::numeric_limits<Length>::max();
  static constexpr std::size_t max_object_size = max_array_size;
  static constexpr std::size_t max_string_size = max_array_size;
  static constexpr std::size_t max_key_size = max_array_size;

  [[gnu::always_inline]] bool Add(Kind kind) {
    tokens.Add(static_cast<char>(kind));
    return true;
  }

  void AddLength(std::size_t length) { SetLength(tokens.Extend(sizeof(Length)), length); }

  static void SetLength(char* place, std::size_t length) {
    const auto narrow = static_cast<Length>(length);
    std::memcpy(place, &narrow, sizeof narrow);
  }

  bool AddPart(Text part) {
    earlier_parts.append(part.data(), part.size());
    return true;
  }

  [[gnu::always_inline]] bool Add(Kind kind, Text last_part, Code& error) {
    if (!earlier_parts.empty())
      last_part = earlier_parts.append(last_part.data(), last_part.size());
    char* token = tokens.Extend(1 + sizeof(Length) + last_part.size());
    *token = static_cast<char>(kind);
    SetLength(token + 1, last_part.size());
    std::char_traits<char>::copy(token + 1 + sizeof(Length), last_part.data(), last_part.size());
    if (!earlier_parts.empty()) earlier_parts.clear();
    if (++texts > kMaxTexts) error = boost::json::error::array_too_large;
    return texts <= kMaxTexts;
  }

  static bool on_document_begin(Code&) { return true; }
  static bool on_document_end(Code&) { return true; }
  static bool on_comment_part(Text, Code&) { return true; }
  static bool on_comment(Text, Code&) { return true; }
  bool on_array_begin(Code&) { return Add(Kind::kArray); }
  bool on_array_end(std::size_t, Code&) { return Add(Kind::kEnd); }
  bool on_object_begin(Code&) {
    Add(Kind::kObject);
    // Until the object ends, the place of its count says where that of the outer one is.
    AddLength(std::exchange(open_count, tokens.size()));
    return true;
  }
  bool on_object_end(std::size_t members, Code&) {
    char* count = tokens.data() + open_count;
    open_count = JsonReader::LengthAt(count);
    SetLength(count, members);
    return Add(Kind::kEnd);
  }
  bool on_string_part(Text part, std::size_t, Code&) { return AddPart(part); }
  bool on_string(Text part, std::size_t, Code& error) { return Add(Kind::kString, part, error); }
  bool on_key_part(Text part, std::size_t, Code&) { return AddPart(part); }
  bool on_key(Text part, std::size_t, Code& error) { return Add(Kind::kString, part, error); }
  bool on_number_part(Text part, Code&) { return AddPart(part); }
  bool on_int64(std::int64_t, Text part, Code& error) { return Add(Kind::kNumber, part, error); }
  bool on_uint64(std::uint64_t, Text part, Code& error) { return Add(Kind::kNumber, part, error); }
  bool on_double(double, Text part, Code& error) { return Add(Kind::kNumber, part, error); }
  bool on_bool(bool flag, Code&) { return Add(flag ? Kind::kTrue : Kind::kFalse); }
  bool on_null(Code&) { return Add(Kind::kNull); }

  ByteSink tokens;
  std::size_t open_count = 0;
  std::string earlier_parts;
  std::size_t texts = 0;
};
// NOLINTEND(readability-identifier-naming, readability-named-parameter)

}  // namespace

Result<JsonReader> JsonReader::Parse(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = kMaxDepth;
  boost::json::basic_parser<Tokenizer> parser(options);
  parser.handler().tokens.Reserve(text.size() + (text.size() / 2));
  Code error;
  const std::size_t read = parser.write_some(/*more=*/false, text.data(), text.size(), error);
  if (parser.handler().texts > kMaxTexts) {
    return Invalid("The body holds more than {} names, strings and numbers", kMaxTexts);
  }
  if (error == boost::json::error::too_deep) return NestedTooDeep();
  if (!error && read < text.size()) error = boost::json::error::extra_data;
  if (error) {
    return Fail(ErrorCode::kSerialization, "The body is not valid JSON: {} at byte {}",
                error.message(), read);
  }
  return JsonReader(parser.handler().tokens.Finish());
}

std::size_t JsonReader::members() const { return LengthAt(&tokens_[next_ - sizeof(Length)]); }

void JsonReader::SkipValue() {
  int depth = 0;
  do {
    if (Peek() == Kind::kObject || Peek() == Kind::kArray) ++depth;
    if (Peek() == Kind::kEnd) --depth;
    Take();
  } while (depth > 0);
}

std::string_view NameOf(Kind kind) {
  switch (kind) {
    case Kind::kObject:
      return "an object";
    case Kind::kArray:
      return "a list";
    case Kind::kString:
      return "a string";
    case Kind::kNumber:
      return "a number";
    case Kind::kTrue:
    case Kind::kFalse:
      return "a boolean";
    case Kind::kNull:
    case Kind::kEnd:
      break;
  }
  return "null";
}

}  // namespace growler::wire

#include "core/discovery/hudi/hudi_timeline.h"

#include <algorithm>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/catalog/metadata/names.h"
#include "core/codec/calendar.h"
#include "core/codec/json.h"
#include "core/codec/saved_text.h"

namespace growler::lake {
namespace {

constexpr std::string_view kBlanks = " \t\f";

void SkipBlanks(std::string_view& text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kBlanks)));
}

void SkipLineBreak(std::string_view& text) {
  text.remove_prefix(std::min<std::size_t>(text.size(), text.starts_with("\r\n") ? 2 : 1));
}

// A run of \uXXXX is JSON too, which joins surrogates.
std::string TakeUnicodeEscapes(std::string_view& text) {
  constexpr std::size_t kEscapeBytes = 6;
  std::string quoted = "\"";
  while (text.starts_with("\\u")) {
    quoted += text.substr(0, kEscapeBytes);
    text.remove_prefix(std::min(text.size(), kEscapeBytes));
  }
  return std::string(AsText(ParseJson(quoted + '"').value_or("?")));
}

// Up to the first of `ends` that is not escaped.
std::string TakeEscaped(std::string_view& text, std::string_view ends) {
  std::string plain;
  while (!text.empty() && ends.find(text.front()) == std::string_view::npos) {
    if (text.starts_with("\\u")) {
      plain += TakeUnicodeEscapes(text);
    } else if (text.starts_with("\\\n") || text.starts_with("\\\r")) {
      text.remove_prefix(1);
      SkipLineBreak(text);
      SkipBlanks(text);
    } else {
      const bool escaped = text.size() > 1 && text.front() == '\\';
      const char c = text[escaped ? 1 : 0];
      const std::size_t control =
          escaped ? std::string_view("tnrf").find(c) : std::string_view::npos;
      plain += control == std::string_view::npos ? c : "\t\n\r\f"[control];
      text.remove_prefix(escaped ? 2 : 1);
    }
  }
  return plain;
}

}  // namespace

Properties ParseJavaProperties(std::string_view text) {
  text = WithoutByteOrderMark(text);
  Properties properties;
  for (; !text.empty(); SkipLineBreak(text)) {
    SkipBlanks(text);
    if (text.starts_with('#') || text.starts_with('!')) {
      text.remove_prefix(std::min(text.size(), text.find_first_of("\r\n")));
      continue;
    }
    const std::string key = TakeEscaped(text, "=: \t\f\r\n");
    SkipBlanks(text);
    if (text.starts_with('=') || text.starts_with(':')) text.remove_prefix(1);
    SkipBlanks(text);
    std::string value = TakeEscaped(text, "\r\n");
    if (!key.empty()) properties[key] = std::move(value);
  }
  return properties;
}

std::optional<InstantFile> ParseInstantFile(std::string_view name) {
  std::string_view times = TakeUntil(".", name);
  if (name.empty() || times.find_first_not_of("0123456789_") != std::string_view::npos) return {};
  InstantFile file{TakeUntil("_", times), TakeUntil(".", name)};
  if (file.time.empty() || !(name.empty() || name == "requested" || name == "inflight")) return {};
  file.completed = name.empty() && file.action != "inflight";
  if (file.action == "inflight") file.action = "commit";
  return file;
}

std::optional<std::int64_t> NumberOfArchiveFile(std::string_view name) {
  if (!name.starts_with(kHudiArchivePrefix)) return std::nullopt;
  name.remove_prefix(kHudiArchivePrefix.size());
  return ParseNumber<std::int32_t>(TakeUntil("_", name));
}

std::optional<std::int64_t> MillisOfInstant(std::string_view time) {
  if (time.size() != 14 && time.size() != 17) return std::nullopt;
  const auto second = ParseTime("%Y%m%d%H%M%S", time.substr(0, 14));
  const auto millis = ParseNumber<std::uint16_t>(time.size() == 14 ? "0" : time.substr(14));
  if (!second || !millis) return std::nullopt;
  return Time(*second).time_since_epoch().count() + *millis;
}

}  // namespace growler::lake

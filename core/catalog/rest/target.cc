#include "core/catalog/rest/target.h"

#include <cstdint>
#include <optional>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/catalog/names.h"

namespace growler::catalog::rest {
namespace {

std::optional<char> HexByte(std::string_view digits) {
  const auto byte = ParseNumber<std::uint8_t>(digits, 16);
  if (digits.size() != 2 || !byte) return {};
  return static_cast<char>(*byte);
}

Result<std::string> Unescape(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      plain += text[i] == '+' ? ' ' : text[i];
      continue;
    }
    const std::optional<char> byte = HexByte(text.substr(i + 1, 2));
    if (!byte) return Fail(ErrorCode::kSerialization, "The URL has a bad % escape in {:?}", text);
    plain += *byte;
    i += 2;
  }
  return plain;
}

}  // namespace

Result<Target> Target::Parse(std::string_view text) {
  Target target;
  for (std::string_view path = TakeUntil("?", text); !path.empty();) {
    GROWLER_ASSIGN_OR_RETURN(target.segments.emplace_back(), Unescape(TakeUntil("/", path)));
  }
  while (!text.empty()) {
    std::string_view value = TakeUntil("&", text);
    GROWLER_ASSIGN_OR_RETURN(const std::string name, Unescape(TakeUntil("=", value)));
    GROWLER_ASSIGN_OR_RETURN(target.query[name], Unescape(value));
  }
  return target;
}

bool Target::Fits(std::string_view pattern) const {
  for (const std::string& segment : segments) {
    const std::string_view wanted = TakeUntil("/", pattern);
    if (wanted.empty() || (!wanted.starts_with('{') && wanted != segment)) return false;
  }
  return pattern.empty();
}

std::string Escape(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool plain = IsAsciiAlphanumeric(c) || c == '-' || c == '.' || c == '_';
    escaped += plain ? std::string{c} : fmt::format("%{:02X}", static_cast<std::uint8_t>(c));
  }
  return escaped;
}

Namespace LevelsIn(std::string_view joined) {
  Namespace levels;
  const bool ends_empty = joined.ends_with('\x1f');
  while (!joined.empty()) levels.emplace_back(TakeUntil("\x1f", joined));
  if (ends_empty) levels.emplace_back();
  return levels;
}

std::string ToPageToken(std::string_view name) {
  std::string token;
  for (const char c : name) token += fmt::format("{:02x}", static_cast<std::uint8_t>(c));
  return token;
}

Result<std::string> FromPageToken(std::string_view token) {
  std::string name;
  for (std::size_t i = 0; i < token.size(); i += 2) {
    if (const std::optional<char> byte = HexByte(token.substr(i, 2))) name += *byte;
  }
  if (2 * name.size() == token.size() && IsUtf8(name)) return name;
  return BadArgument("The pageToken is not one that this server gave");
}

}  // namespace growler::catalog::rest

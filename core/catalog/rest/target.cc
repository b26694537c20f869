#include "core/catalog/rest/target.h"

#include <cstdint>
#include <optional>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/catalog/metadata/names.h"

namespace growler::catalog::rest {
namespace {

std::optional<char> HexByte(std::string_view digits) {
  const auto byte = ParseNumber<std::uint8_t>(digits, 16);
  if (digits.size() != 2 || !byte) return {};
  return static_cast<char>(*byte);
}

}  // namespace

Namespace LevelsIn(std::string_view joined) {
  Namespace levels;
  const bool ends_empty = joined.ends_with('\x1f');
  while (!joined.empty()) levels.emplace_back(TakeUntil("\x1f", joined));
  if (ends_empty) levels.emplace_back();
  return levels;
}

std::string ToPageToken(std::string_view name) { return HexOf(name); }

Result<std::string> FromPageToken(std::string_view token) {
  std::string name;
  for (std::size_t i = 0; i < token.size(); i += 2) {
    if (const std::optional<char> byte = HexByte(token.substr(i, 2))) name += *byte;
  }
  if (2 * name.size() == token.size() && IsUtf8(name)) return name;
  return BadArgument("The pageToken is not one that this server gave");
}

}  // namespace growler::catalog::rest

#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string_view>
#include <system_error>

namespace growler {

// The number that all of `text` spells. Nothing if there is anything else in it, such as a unit, a
// space or a plus sign, or if the number does not fit. `format` is a base, or a std::chars_format.
template <typename Number, typename... Format>
  requires std::integral<Number> || std::floating_point<Number>
std::optional<Number> ParseNumber(std::string_view text, Format... format) {
  Number number{};
  const char* const end = text.data() + text.size();
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the end is given.
  const auto [stop, error] = std::from_chars(text.data(), end, number, format...);
  if (error != std::errc() || stop != end) return std::nullopt;
  return number;
}

}  // namespace growler

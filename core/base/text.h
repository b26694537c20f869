#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace growler {

bool IsUtf8(std::string_view text);

// The length that Java gives the string: characters beyond U+FFFF count twice.
std::size_t Utf16Length(std::string_view utf8);

// Removes and returns the text before the first `separator`, or all of it.
std::string_view TakeUntil(std::string_view separator, std::string_view& text);

// These three know only ASCII's letters, whatever the locale.
bool IsAsciiAlphanumeric(char c);
std::string ToLowerAscii(std::string_view text);
bool EqualsIgnoringCase(std::string_view one, std::string_view other);

// Two digits for each byte, in lower case.
std::string HexOf(std::string_view bytes);

// Valid UTF-8 on one line, which a terminal only shows. A control character (C0, DEL or C1) is
// spelt as in a JSON string, so a line of JSON keeps its value. A byte that is not UTF-8 is "\xff".
std::string EscapeControls(std::string_view text);

// show(element) for each element, with ", " between them.
template <typename Range, typename Show>
std::string JoinWithCommas(const Range& range, const Show& show) {
  std::string text;
  std::string_view separator;
  for (const auto& element : range) {
    text.append(separator).append(show(element));
    separator = ", ";
  }
  return text;
}

}  // namespace growler

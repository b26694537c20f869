#include "core/base/text.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include <boost/locale/utf.hpp>
#include <fmt/core.h>

namespace growler {

namespace utf = boost::locale::utf;

namespace {

constexpr char LowerAscii(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

bool IsAscii(std::string_view text) {
  std::uint64_t all_bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    all_bits |= word;
  }
  for (const unsigned char byte : text) all_bits |= byte;
  return (all_bits & 0x8080'8080'8080'8080) == 0;
}

}  // namespace

bool IsUtf8(std::string_view text) {
  if (IsAscii(text)) return true;
  for (const auto* next = text.begin(); next != text.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, text.end()))) return false;
  }
  return true;
}

std::size_t Utf16Length(std::string_view utf8) {
  std::size_t length = 0;
  for (const auto* next = utf8.begin(); next != utf8.end();) {
    const utf::code_point character = utf::utf_traits<char>::decode(next, utf8.end());
    length += static_cast<std::size_t>(utf::utf_traits<char16_t>::width(character));
  }
  return length;
}

std::string_view TakeUntil(std::string_view separator, std::string_view& text) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), head.size() + separator.size()));
  return head;
}

bool IsAsciiAlphanumeric(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

std::string ToLowerAscii(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = LowerAscii(c);
  return lower;
}

std::string HexOf(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  hex.reserve(2 * bytes.size());
  for (const unsigned char byte : bytes) hex += {kDigits[byte / 16], kDigits[byte % 16]};
  return hex;
}

bool EqualsIgnoringCase(std::string_view one, std::string_view other) {
  return std::ranges::equal(one, other, {}, LowerAscii, LowerAscii);
}

std::string EscapeControls(std::string_view text) {
  std::string escaped;
  escaped.reserve(text.size());
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* const first = next;
    const utf::code_point character = utf::utf_traits<char>::decode(next, text.end());
    if (!utf::is_valid_codepoint(character)) {
      escaped += fmt::format("\\x{:02x}", static_cast<unsigned char>(*first));
      next = first + 1;
    } else if (character >= ' ' && (character < 0x7f || character > 0x9f)) {
      escaped.append(first, next);
    } else if (const std::size_t at = std::string_view("\t\n\r").find(*first);
               at != std::string_view::npos) {
      escaped += {'\\', "tnr"[at]};
    } else {
      escaped += fmt::format("\\u{:04x}", character);
    }
  }
  return escaped;
}

}  // namespace growler

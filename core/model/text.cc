#include "core/model/text.h"

#include <cstdint>
#include <cstring>

#include <boost/locale/utf.hpp>

namespace growler {

namespace utf = boost::locale::utf;

namespace {

// How many bytes at the start are sure to be ASCII. It looks at eight at a time.
std::size_t AsciiLead(std::string_view text) {
  constexpr std::uint64_t kHighBits = 0x8080'8080'8080'8080;
  std::size_t lead = 0;
  for (std::uint64_t word = 0; text.size() - lead >= sizeof word; lead += sizeof word) {
    std::memcpy(&word, &text[lead], sizeof word);
    if ((word & kHighBits) != 0) break;
  }
  return lead;
}

}  // namespace

bool IsUtf8(std::string_view text) {
  for (const auto* next = text.begin() + AsciiLead(text); next != text.end();) {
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

}  // namespace growler

#include "core/s3/wire/encoded_words.h"

#include <algorithm>
#include <cstdint>

#include <fmt/core.h>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/codec/base64.h"

namespace growler::s3 {
namespace {

bool IsPrintable(char c) { return (c >= ' ' && c <= '~') || c == '\t'; }

// Control characters, and the one that stands for a lost character.
bool LooksBinary(std::string_view utf8) {
  std::uint8_t before = 0;
  for (const char c : utf8) {
    const auto byte = static_cast<std::uint8_t>(c);
    if (byte < 0x80 ? !IsPrintable(c) : before == 0xc2 && byte < 0xa0) return true;
    before = byte;
  }
  return utf8.find("\xef\xbf\xbd") != std::string_view::npos;
}

std::optional<std::string> DecodeQ(std::string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '=') {
      bytes += text[i] == '_' ? ' ' : text[i];
      continue;
    }
    const auto byte = ParseNumber<std::uint32_t>(text.substr(i + 1, 2), 16);
    i += 2;
    if (!byte || i >= text.size()) return std::nullopt;
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

}  // namespace

std::optional<std::string> DecodeWords(std::string_view value) {
  constexpr std::string_view kStart = "=?UTF-8?";
  std::string text;
  do {
    if (!EqualsIgnoringCase(value.substr(0, kStart.size()), kStart)) return std::nullopt;
    value.remove_prefix(kStart.size());
    const std::string encoding = ToLowerAscii(TakeUntil("?", value));
    if ((encoding != "b" && encoding != "q") || value.find("?=") == std::string_view::npos)
      return std::nullopt;
    const std::string_view word = value.substr(0, value.find("?="));
    const std::optional<std::string> bytes = encoding == "b" ? DecodeBase64(word) : DecodeQ(word);
    if (!bytes) return std::nullopt;
    text += *bytes;
    value.remove_prefix(std::min(value.size(), value.find_first_not_of(" \t", word.size() + 2)));
  } while (!value.empty());
  return IsUtf8(text) ? std::optional(text) : std::nullopt;
}

std::string EncodeWord(std::string_view utf8) {
  if (std::ranges::all_of(utf8, IsPrintable)) return std::string(utf8);
  if (LooksBinary(utf8)) return fmt::format("=?UTF-8?B?{}?=", EncodeBase64(utf8));
  std::string word = "=?UTF-8?Q?";
  for (const char c : utf8) {
    if (IsPrintable(c) && c != '=' && c != '?' && c != '_') {
      word += c == ' ' ? '_' : c;
    } else {
      word += fmt::format("={:02X}", static_cast<std::uint8_t>(c));
    }
  }
  return word + "?=";
}

std::string Utf8OfLatin1(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<std::uint8_t>(c);
    if (byte >= 0x80) text += static_cast<char>(0xc0U | (byte >> 6U));
    text += static_cast<char>(byte >= 0x80 ? byte & 0xbfU : byte);
  }
  return text;
}

}  // namespace growler::s3

#include "core/codec/base64.h"

#include <array>
#include <cstdint>

namespace growler {

// By hand: Boost has it only in a private header, or as iterators that take a bit at a time and
// leave the padding to their caller, and every binary attribute passes through here.
namespace {

constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::uint32_t kNoBase64Digit = ~std::uint32_t{0};

constexpr auto kBase64Values = [] {
  std::array<std::uint32_t, 256> values{};
  values.fill(kNoBase64Digit);
  for (std::uint32_t value = 0; value < kBase64Digits.size(); ++value)
    values[static_cast<unsigned char>(kBase64Digits[value])] = value;
  return values;
}();

}  // namespace

std::string EncodeBase64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  char* next = text.data();
  const auto byte = [bytes](std::size_t at) -> std::uint32_t {
    return at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0;
  };
  for (std::size_t at = 0; at < bytes.size(); at += 3, next += 4) {
    const std::uint32_t group = byte(at) << 16 | byte(at + 1) << 8 | byte(at + 2);
    next[0] = kBase64Digits[group >> 18];
    next[1] = kBase64Digits[group >> 12 & 63];
    if (at + 1 < bytes.size()) next[2] = kBase64Digits[group >> 6 & 63];
    if (at + 2 < bytes.size()) next[3] = kBase64Digits[group & 63];
  }
  return text;
}

std::optional<std::string> DecodeBase64(std::string_view text) {
  if (text.size() % 4 != 0) return std::nullopt;
  std::string bytes(text.size() / 4 * 3, '\0');
  char* next = bytes.data();
  if (text.ends_with('=')) text.remove_suffix(text.ends_with("==") ? 2 : 1);
  const auto digit = [text](std::size_t at) -> std::uint32_t {
    return at < text.size() ? kBase64Values[static_cast<unsigned char>(text[at])] : 0;
  };
  for (std::size_t at = 0; at < text.size(); at += 4, next += 3) {
    const std::uint32_t group =
        digit(at) << 18 | digit(at + 1) << 12 | digit(at + 2) << 6 | digit(at + 3);
    if (group >> 24 != 0) return std::nullopt;  // Only kNoBase64Digit reaches those bits.
    next[0] = static_cast<char>(group >> 16);
    next[1] = static_cast<char>(group >> 8);
    next[2] = static_cast<char>(group);
  }
  bytes.resize(text.size() * 3 / 4);
  return bytes;
}

}  // namespace growler

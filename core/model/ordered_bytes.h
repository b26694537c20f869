// Encodings whose byte order is the order of the values. No encoding is a prefix of another, so
// they can be joined into one key. docs/internals/formats.md gives the bytes, which are frozen.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "growler/value.h"

namespace growler {

// `value` is a string, a number or a binary.
void AppendOrdered(std::string& out, const Value& value);

// What the encoding of every string or binary that begins with `value` begins with.
void AppendOrderedPrefix(std::string& out, const Value& value);

template <std::unsigned_integral T>
void AppendBigEndian(std::string& out, T number) {
  std::array<char, sizeof(T)> bytes{};
  for (std::size_t i = 0; i < sizeof(T); ++i) {
    bytes[i] = static_cast<char>(number >> ((sizeof(T) - 1 - i) * 8));
  }
  out.append(bytes.data(), bytes.size());
}

// `bytes` starts with the number.
template <std::unsigned_integral T>
T ReadBigEndian(std::string_view bytes) {
  T number = 0;
  for (const char byte : bytes.substr(0, sizeof(T)))
    number = (number << 8U) | static_cast<unsigned char>(byte);
  return number;
}

// XXH64 with seed 0.
std::uint64_t HashBytes(std::string_view bytes);

}  // namespace growler

// Sorted keys, each with a 32-bit number, searched in place. docs/internals/formats.md has the
// bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "growler/result.h"

namespace growler::lake {

class IndexFile {
 public:
  struct Entry {
    std::string_view key;
    std::uint32_t number;
  };

  // `entries` are in the order of their keys.
  static std::string Encode(std::span<const Entry> entries);
  static Result<IndexFile> Parse(std::string bytes);

  [[nodiscard]] std::uint32_t size() const { return count_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_.size(); }
  [[nodiscard]] std::string_view key(std::uint32_t entry) const;
  [[nodiscard]] std::uint32_t number(std::uint32_t entry) const;
  // The first entry whose key is not below this one, or size().
  [[nodiscard]] std::uint32_t LowerBound(std::string_view wanted) const;

 private:
  explicit IndexFile(std::string bytes);

  [[nodiscard]] std::uint32_t Word(std::size_t index) const;
  [[nodiscard]] std::size_t EndOfKey(std::uint32_t entry) const;

  std::string bytes_;
  std::uint32_t count_;
  std::uint32_t width_;  // Of every key, or 0 if each has its end stored.
  std::size_t keys_at_;
};

// What the key index holds for a row.
std::uint32_t FingerprintOf(std::string_view row);

}  // namespace growler::lake

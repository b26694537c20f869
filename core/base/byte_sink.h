#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/units.h"

namespace growler {

// Builds a string from many short pieces. std::string's own append is a call for each.
class ByteSink {
 public:
  void Reserve(std::size_t bytes) { bytes_.reserve(bytes); }

  // Adds that many bytes, for the caller to set.
  [[gnu::always_inline]] char* Extend(std::size_t count) {
    size_ += count;
    if (size_ > bytes_.size()) Grow();
    return bytes_.data() + size_ - count;
  }

  [[gnu::always_inline]] void Add(char byte) { *Extend(1) = byte; }
  [[gnu::always_inline]] void Add(std::string_view bytes) {
    std::char_traits<char>::copy(Extend(bytes.size()), bytes.data(), bytes.size());
  }

  [[nodiscard]] char* data() { return bytes_.data(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  std::string Finish() {
    bytes_.resize(size_);
    return std::move(bytes_);
  }

 private:
  // The capacity doubles, but little is touched ahead, so the rest of it takes no memory.
  [[gnu::noinline]] void Grow() {
    constexpr std::size_t kFirstBytes = 1000;  // Below a kilobyte, malloc is at its quickest.
    if (size_ > bytes_.capacity()) bytes_.reserve(std::max(size_, kFirstBytes));
    bytes_.resize(std::min(bytes_.capacity(), size_ + (64 * kKiB)));
  }

  std::string bytes_;
  std::size_t size_ = 0;  // Of what has been added.
};

}  // namespace growler

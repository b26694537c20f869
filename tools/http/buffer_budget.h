#pragma once

#include <atomic>
#include <cstddef>

#include "core/model/limits.h"

namespace growler::server {

// Bounds the memory that all connections hold in one kind of buffer. Thread-safe.
class BufferBudget {
 public:
  // One buffer's part, which it gives back when it is destroyed.
  class Share {
   public:
    explicit Share(BufferBudget& budget) : budget_(budget) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { Release(); }

    // False, with nothing changed, if the other buffers leave no room for one of that size.
    [[nodiscard]] bool Resize(std::size_t bytes) {
      if (bytes <= kUncountedBytes) bytes = 0;
      if (bytes == bytes_) return true;
      const std::size_t ceiling = bytes > kLargeBytes ? kCeilingForLarge : kCeiling;
      std::size_t total = budget_.total_;
      do {
        if (bytes > bytes_ && total - bytes_ >= ceiling) return false;
      } while (!budget_.total_.compare_exchange_weak(total, total - bytes_ + bytes));
      bytes_ = bytes;
      return true;
    }

    void Release() {
      if (bytes_ > 0) budget_.total_ -= bytes_;
      bytes_ = 0;
    }

   private:
    BufferBudget& budget_;
    std::size_t bytes_ = 0;
  };

 private:
  // Small requests are always served, and never touch the shared counter.
  static constexpr std::size_t kUncountedBytes = 16 * kKiB;
  // A few stalled large buffers must leave room for items of ordinary size.
  static constexpr std::size_t kLargeBytes = 2 * kMiB;
  static constexpr std::size_t kCeilingForLarge = 128 * kMiB;
  static constexpr std::size_t kCeiling = 192 * kMiB;

  std::atomic<std::size_t> total_ = 0;
};

// Apart, so that stalled uploads cannot cost a request that has run its reply.
struct BufferBudgets {
  BufferBudget requests;
  BufferBudget streams;  // Bodies that are handled as they arrive.
  BufferBudget replies;
};

}  // namespace growler::server

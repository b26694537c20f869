#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <utility>

#include <boost/smart_ptr/intrusive_ptr.hpp>

#include "store/memory/large_value.h"

namespace growler {

// A key and its value, which never change. They lie right behind it, so one fetch from memory
// reaches the key. Only a large value lies elsewhere.
class MemoryEntry {
 public:
  using Ref = boost::intrusive_ptr<const MemoryEntry>;

  static Ref Of(std::string_view key, std::string_view value) {
    std::unique_ptr<LargeValue> large;
    if (value.size() >= LargeValue::kMinBytes)
      large = std::make_unique<LargeValue>(std::exchange(value, {}));
    char* block = new char[sizeof(MemoryEntry) + key.size() + value.size()];
    key.copy(block + sizeof(MemoryEntry), key.size());
    value.copy(block + sizeof(MemoryEntry) + key.size(), value.size());
    return new (block) MemoryEntry(key.size(), value.size(), std::move(large));
  }

  [[nodiscard]] std::string_view key() const { return {bytes(), key_size_}; }
  // It may use `buffer`.
  std::string_view value(std::string& buffer) const {
    return large_ ? large_->Read(buffer) : std::string_view(bytes() + key_size_, value_size_);
  }

  // NOLINTBEGIN(readability-identifier-naming): Boost's names.
  friend void intrusive_ptr_add_ref(const MemoryEntry* entry) {
    entry->references_.fetch_add(1, std::memory_order_relaxed);
  }
  friend void intrusive_ptr_release(const MemoryEntry* entry) {
    if (entry->references_.fetch_sub(1, std::memory_order_acq_rel) > 1) return;
    entry->~MemoryEntry();
    delete[] reinterpret_cast<const char*>(entry);
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  MemoryEntry(std::size_t key_size, std::size_t value_size, std::unique_ptr<LargeValue> large)
      : key_size_(static_cast<std::uint32_t>(key_size)),
        value_size_(static_cast<std::uint32_t>(value_size)),
        large_(std::move(large)) {}

  [[nodiscard]] const char* bytes() const { return reinterpret_cast<const char*>(this + 1); }

  mutable std::atomic<std::size_t> references_ = 0;
  std::uint32_t key_size_;
  std::uint32_t value_size_;
  std::unique_ptr<LargeValue> large_;
};

}  // namespace growler

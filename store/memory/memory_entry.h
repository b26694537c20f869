#pragma once

#include <atomic>
#include <cstddef>
#include <new>
#include <string_view>

#include <boost/smart_ptr/intrusive_ptr.hpp>

namespace growler {

// A key and its value, which never change. They lie right behind it, so one fetch from memory
// reaches the key.
class MemoryEntry {
 public:
  using Ref = boost::intrusive_ptr<const MemoryEntry>;

  static Ref Of(std::string_view key, std::string_view value) {
    char* block = new char[sizeof(MemoryEntry) + key.size() + value.size()];
    key.copy(block + sizeof(MemoryEntry), key.size());
    value.copy(block + sizeof(MemoryEntry) + key.size(), value.size());
    return new (block) MemoryEntry(key.size(), value.size());
  }

  [[nodiscard]] std::string_view key() const { return {bytes(), key_size_}; }
  [[nodiscard]] std::string_view value() const { return {bytes() + key_size_, value_size_}; }

  // NOLINTBEGIN(readability-identifier-naming): Boost's names.
  friend void intrusive_ptr_add_ref(const MemoryEntry* entry) {
    entry->references_.fetch_add(1, std::memory_order_relaxed);
  }
  friend void intrusive_ptr_release(const MemoryEntry* entry) {
    if (entry->references_.fetch_sub(1, std::memory_order_acq_rel) > 1) return;
    delete[] reinterpret_cast<const char*>(entry);
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  MemoryEntry(std::size_t key_size, std::size_t value_size)
      : key_size_(key_size), value_size_(value_size) {}

  [[nodiscard]] const char* bytes() const { return reinterpret_cast<const char*>(this + 1); }

  mutable std::atomic<std::size_t> references_ = 0;
  std::size_t key_size_;
  std::size_t value_size_;
};

}  // namespace growler

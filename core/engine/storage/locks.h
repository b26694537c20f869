#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <string_view>
#include <vector>

namespace growler::engine {

// Keeps writers apart. Names are hashed onto fixed stripes, which everyone takes in one order:
// tables before keys, and each kind upwards. So there is no deadlock, and no global lock.
class Locks {
 public:
  static constexpr std::size_t kTableStripes = 64;

  // In order, each once. Tables on one stripe share a lock.
  static std::vector<std::size_t> TableStripesOf(std::span<const std::string_view> tables);

  // What one request holds, until this is destroyed. Call each method at most once, in this order.
  class Holder {
   public:
    explicit Holder(Locks& locks) : locks_(locks) {}

    // Keeps other changes of definition out.
    void OwnDefinitions();
    // To store a definition: waits for the table's writers, and keeps new ones out.
    void OwnTable(std::string_view table);
    void ShareTables(std::span<const std::string_view> tables);
    void OwnKeys(std::span<const std::string_view> keys);

    [[nodiscard]] bool owns_keys() const { return !keys_.empty(); }

   private:
    Locks& locks_;
    std::unique_lock<std::mutex> definitions_;
    std::unique_lock<std::shared_mutex> owned_table_;
    std::vector<std::shared_lock<std::shared_mutex>> shared_tables_;
    std::vector<std::unique_lock<std::mutex>> keys_;
  };

 private:
  static constexpr std::size_t kKeyStripes = 1024;

  struct TableStripe {
    // A waiting owner blocks this, as shared_mutex alone would let overlapping writers starve it.
    std::mutex turnstile;
    std::shared_mutex mutex;
  };

  std::mutex definitions_;  // One change of definition at a time, since they share a counter.
  std::array<TableStripe, kTableStripes> tables_;
  std::array<std::mutex, kKeyStripes> keys_;
};

}  // namespace growler::engine

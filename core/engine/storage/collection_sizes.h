#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "core/engine/storage/changes.h"
#include "core/model/storage.h"

namespace growler::engine {

// In a table with a local index, the items and local entries under one partition key may come to
// 10 GB. This keeps count of them. Thread-safe.
class CollectionSizes {
 public:
  static constexpr std::int64_t kMaxBytes = std::int64_t{10} << 30U;
  using Held = std::vector<std::unique_lock<std::mutex>>;

  // What the item and its local entries add to their collection.
  static std::int64_t BytesOf(const Table& table, const std::optional<Item>& item);
  // Where the size of the item's collection is stored.
  static std::string KeyOf(const Table& table, const Item& item);
  static Result<std::int64_t> Load(const StorageReader& storage, const std::string& key);

  // Refuses changes that would grow a collection past the limit. A transaction is cancelled.
  static Status Check(const StorageReader& storage, const ChangeSet& changes, bool transaction);

  // Adds the new sizes to the batch. Hold the result until the batch is written.
  Result<Held> Update(const StorageReader& storage, const ChangeSet& changes, WriteBatch& batch);

 private:
  std::array<std::mutex, 32> stripes_;
};

}  // namespace growler::engine

#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "core/engine/storage/key_layout.h"
#include "core/model/storage.h"

namespace growler::engine {

Result<Totals> CountItems(const Keyspace& keyspace, const StorageReader& storage);

// Item counts and sizes, refreshed every six hours as on AWS. So describing a table is cheap, and
// writers share no counter. Thread-safe.
class Statistics {
 public:
  // Counts the table and its indexes, if that was last done six hours ago.
  Status RefreshIfDue(const Table& table, const StorageReader& storage, Time now);
  // As of the last count. Zero before the first.
  [[nodiscard]] Totals Of(const Keyspace& keyspace) const;
  void Clear();

 private:
  struct Count {
    Time taken_at;
    Totals totals;
  };

  [[nodiscard]] Count LastCountOf(const Keyspace& keyspace) const;
  Status Recount(const Keyspace& keyspace, const StorageReader& storage, Time now);

  mutable std::mutex mutex_;
  std::map<std::uint64_t, Count> counts_;
};

}  // namespace growler::engine

#include "core/engine/planning/statistics.h"

#include "core/base/check.h"
#include "core/engine/planning/plan_context.h"
#include "core/model/item_rules.h"

namespace growler::engine {

Result<Totals> CountItems(const Keyspace& keyspace, const StorageReader& storage) {
  Totals totals;
  GROWLER_RETURN_IF_ERROR(ScanItems(storage, KeyRange::WithPrefix(keyspace.Prefix()),
                                    Direction::kForward, [&totals](const Item& item) {
                                      ++totals.items;
                                      totals.bytes += static_cast<std::int64_t>(SizeOf(item));
                                      return true;
                                    }));
  return totals;
}

Status Statistics::RefreshIfDue(const Table& table, const StorageReader& storage, Time now) {
  constexpr std::chrono::hours kRefreshInterval{6};
  if (now - LastCountOf({&table}).taken_at < kRefreshInterval) return {};
  for (const Index* index : table.AllIndexes()) {
    GROWLER_RETURN_IF_ERROR(Recount({&table, index}, storage, now));
  }
  return Recount({&table}, storage, now);
}

Totals Statistics::Of(const Keyspace& keyspace) const { return LastCountOf(keyspace).totals; }

Statistics::Count Statistics::LastCountOf(const Keyspace& keyspace) const {
  const std::lock_guard lock(mutex_);
  const auto known = counts_.find(keyspace.id());
  return known != counts_.end() ? known->second : Count{keyspace.table->created_at};
}

Status Statistics::Recount(const Keyspace& keyspace, const StorageReader& storage, Time now) {
  GROWLER_ASSIGN_OR_RETURN(const Totals totals, CountItems(keyspace, storage));
  const std::lock_guard lock(mutex_);
  counts_[keyspace.id()] = {now, totals};
  return {};
}

void Statistics::Clear() {
  const std::lock_guard lock(mutex_);
  counts_.clear();
}

}  // namespace growler::engine

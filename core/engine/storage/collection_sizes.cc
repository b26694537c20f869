#include "core/engine/storage/collection_sizes.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/check.h"
#include "core/engine/storage/key_layout.h"
#include "core/engine/storage/key_rules.h"
#include "core/engine/storage/records.h"
#include "core/model/item_rules.h"
#include "core/model/ordered_bytes.h"

namespace growler::engine {
namespace {

// Empty if the change is to no collection.
std::string CollectionOf(const ItemChange& change) {
  const std::optional<Item>& item = change.after ? change.after : change.before;
  if (!item || std::ranges::all_of(change.table->indexes, &Index::global)) return "";
  return CollectionSizes::KeyOf(*change.table, *item);
}

std::map<std::string, std::int64_t> GrowthOf(const ChangeSet& changes) {
  std::map<std::string, std::int64_t> growth;
  for (const ItemChange& change : changes.items) {
    const std::string key = CollectionOf(change);
    if (key.empty()) continue;
    growth[key] += CollectionSizes::BytesOf(*change.table, change.after) -
                   CollectionSizes::BytesOf(*change.table, change.before);
  }
  std::erase_if(growth, [](const auto& entry) { return entry.second == 0; });
  return growth;
}

}  // namespace

std::int64_t CollectionSizes::BytesOf(const Table& table, const std::optional<Item>& item) {
  if (!item) return 0;
  std::size_t bytes = SizeOf(*item);
  for (const Index& index : table.indexes) {
    if (!index.global && IsIndexed(index, *item))
      bytes += SizeOf(ProjectForIndex(table, index, *item));
  }
  return static_cast<std::int64_t>(bytes);
}

std::string CollectionSizes::KeyOf(const Table& table, const Item& item) {
  GROWLER_CHECK(!std::ranges::all_of(table.indexes, &Index::global));
  std::string key = PrefixOf(table.database_id, RecordKind::kCollectionSize, table.id);
  return key + Keyspace{&table}.PartitionPrefix(item).substr(key.size());
}

Result<std::int64_t> CollectionSizes::Load(const StorageReader& storage, const std::string& key) {
  GROWLER_ASSIGN_OR_RETURN(const std::optional<std::string> record, storage.Get(key));
  if (!record) return 0;
  GROWLER_ASSIGN_OR_RETURN(const std::uint64_t bytes, DecodeCountersRecord(*record));
  return static_cast<std::int64_t>(bytes);
}

Status CollectionSizes::Check(const StorageReader& storage, const ChangeSet& changes,
                              bool transaction) {
  for (const auto& [key, growth] : GrowthOf(changes)) {
    if (growth < 0) continue;
    GROWLER_ASSIGN_OR_RETURN(const std::int64_t bytes, Load(storage, key));
    if (bytes + growth <= kMaxBytes) continue;
    const std::string message = "Collection size exceeded.";
    if (!transaction) return FailWith(ErrorCode::kItemCollectionSizeLimitExceeded, message);
    std::vector<CancellationReason> reasons(changes.items.size());
    for (std::size_t i = 0; i < reasons.size(); ++i) {
      const ItemChange& change = changes.items[i];
      if (change.before == change.after || CollectionOf(change) != key) continue;
      reasons[i] = {"ItemCollectionSizeLimitExceeded", message};
    }
    return TransactionCancelled(std::move(reasons));
  }
  return {};
}

Result<CollectionSizes::Held> CollectionSizes::Update(const StorageReader& storage,
                                                      const ChangeSet& changes, WriteBatch& batch) {
  const std::map<std::string, std::int64_t> growths = GrowthOf(changes);
  std::set<std::size_t> stripes;  // In order, so that there is no deadlock.
  for (const auto& [key, growth] : growths) stripes.insert(HashBytes(key) % stripes_.size());
  Held held;
  for (const std::size_t stripe : stripes) held.emplace_back(stripes_.at(stripe));
  for (const auto& [key, growth] : growths) {
    GROWLER_ASSIGN_OR_RETURN(const std::int64_t bytes, Load(storage, key));
    if (bytes + growth > 0) {
      batch.Put(key, EncodeCountersRecord(static_cast<std::uint64_t>(bytes + growth)));
    } else {
      batch.Delete(key);
    }
  }
  return held;
}

}  // namespace growler::engine

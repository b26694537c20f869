#include "store/snapshots.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/check.h"
#include "core/engine/storage/catalog_pointers.h"
#include "core/engine/storage/epoch_store.h"
#include "core/model/limits.h"
#include "store/host_records.h"
#include "store/memory/memory_storage.h"
#include "store/snapshot_view.h"

namespace growler {
namespace {

// A stored copy is made in one batch, which passes through memory.
constexpr std::size_t kMaxStoredSnapshotBytes = 256 * kMiB;
// With more than this to delete, all is deleted as a range and written anew. That gives the space
// back, but is not worth it for fewer bytes than must then be written.
constexpr std::size_t kMaxSingleDeletes = 50'000;
constexpr std::size_t kMinBytesToDeleteAsRange = kMiB;

Failure NoSuchSnapshot(const std::string& name) {
  return Fail(ErrorCode::kResourceNotFound, "There is no snapshot named {}", name);
}

class MemorySnapshots final : public Snapshots {
 public:
  Storage& storage() override { return storage_; }

  [[nodiscard]] Result<std::vector<std::string>> Names() const override {
    std::vector<std::string> names;
    names.reserve(states_.size());
    for (const auto& [name, state] : states_) names.push_back(name);
    return names;
  }

  Status Save(const std::string& name) override {
    states_[name] = storage_.Save();
    return {};
  }

  Status Restore(const std::string& name) override {
    const auto found = states_.find(name);
    if (found == states_.end()) return NoSuchSnapshot(name);
    return Become(found->second);
  }

  Status Delete(const std::string& name) override {
    if (states_.erase(name) == 0) return NoSuchSnapshot(name);
    return {};
  }

  Status Clear() override { return Become({}); }

 private:
  Status Become(const MemoryStorage::State& state) {
    MemoryStorage::State next = state;
    GROWLER_ASSIGN_OR_RETURN(const std::string epochs,
                             engine::EpochsRecordAfterRestore(storage_, MemoryStorage(state), 0));
    next.Put(engine::EpochsKey(0), epochs);
    storage_.Restore(std::move(next));
    return {};
  }

  MemoryStorage storage_;
  std::map<std::string, MemoryStorage::State> states_;
};

// In order of their keys, which lack the prefix that says whose they are.
using SnapshotEntries = std::vector<std::pair<std::string, std::string>>;

// The records that a snapshot covers, in the database or in a copy.
KeyRange CoveredUnder(const std::string& prefix) {
  return {prefix, prefix + static_cast<char>(HostRecord::kSnapshotName)};
}

class StoredSnapshots final : public Snapshots {
 public:
  StoredSnapshots(Storage& storage, std::uint32_t database_id)
      : storage_(storage),
        database_id_(database_id),
        live_(DatabasePrefix(database_id)),
        names_(HostPrefix(database_id, HostRecord::kSnapshotName)),
        copies_(HostPrefix(database_id, HostRecord::kSnapshotEntry)) {}

  Storage& storage() override { return storage_; }

  [[nodiscard]] Result<std::vector<std::string>> Names() const override {
    std::vector<std::string> names;
    GROWLER_RETURN_IF_ERROR(storage_.Scan(KeyRange::WithPrefix(names_), Direction::kForward,
                                          [&](std::string_view key, std::string_view /*value*/) {
                                            names.emplace_back(key.substr(names_.size()));
                                            return true;
                                          }));
    return names;
  }

  Status Save(const std::string& name) override {
    GROWLER_ASSIGN_OR_RETURN(SnapshotEntries entries, Load(live_));
    WriteBatch batch;
    batch.Put(names_ + name, "");
    return Replace(CopyPrefix(name), std::move(entries), std::move(batch));
  }

  Status Restore(const std::string& name) override {
    GROWLER_RETURN_IF_ERROR(CheckExists(name));
    GROWLER_ASSIGN_OR_RETURN(SnapshotEntries entries, Load(CopyPrefix(name)));
    return Become(SnapshotView(storage_, CopyPrefix(name), database_id_), std::move(entries));
  }

  Status Delete(const std::string& name) override {
    GROWLER_RETURN_IF_ERROR(CheckExists(name));
    WriteBatch batch;
    batch.Delete(names_ + name);
    return Replace(CopyPrefix(name), {}, std::move(batch));
  }

  Status Clear() override { return Become(MemoryStorage(), {}); }

 private:
  // `entries` are the contents of `restored`.
  Status Become(const StorageReader& restored, SnapshotEntries entries) {
    GROWLER_ASSIGN_OR_RETURN(std::string epochs,
                             engine::EpochsRecordAfterRestore(storage_, restored, database_id_));
    const std::string key = engine::EpochsKey(database_id_).substr(live_.size());
    auto place = std::ranges::lower_bound(entries, key, {}, &SnapshotEntries::value_type::first);
    if (place == entries.end() || place->first != key) place = entries.emplace(place, key, "");
    place->second = std::move(epochs);

    WriteBatch batch;
    // Definitions that cannot be read must not keep anyone from a reset.
    if (engine::HasCatalogTable(storage_, database_id_).value_or(true)) batch.RequireSync();
    return Replace(live_, std::move(entries), std::move(batch));
  }

  [[nodiscard]] std::string CopyPrefix(const std::string& name) const {
    return copies_ + name + '\0';
  }

  [[nodiscard]] Status CheckExists(const std::string& name) const {
    GROWLER_ASSIGN_OR_RETURN(const auto record, storage_.Get(names_ + name));
    if (!record) return NoSuchSnapshot(name);
    return {};
  }

  [[nodiscard]] Result<SnapshotEntries> Load(const std::string& prefix) const {
    SnapshotEntries entries;
    std::size_t bytes = 0;
    GROWLER_RETURN_IF_ERROR(storage_.Scan(CoveredUnder(prefix), Direction::kForward,
                                          [&](std::string_view key, std::string_view value) {
                                            key.remove_prefix(prefix.size());
                                            entries.emplace_back(key, value);
                                            bytes += key.size() + value.size();
                                            return bytes <= kMaxStoredSnapshotBytes;
                                          }));
    if (bytes <= kMaxStoredSnapshotBytes) return entries;
    return Fail(ErrorCode::kLimitExceeded,
                "A snapshot in a data directory holds at most {} MB, and this database is larger",
                kMaxStoredSnapshotBytes / kMiB);
  }

  // Writes `batch`, and with it what makes the records under `prefix` equal to `wanted`. A test
  // changes little of its fixture, so only the differences are written.
  Status Replace(const std::string& prefix, SnapshotEntries wanted, WriteBatch batch) {
    GROWLER_CHECK(std::ranges::is_sorted(wanted, {}, &SnapshotEntries::value_type::first));
    std::vector<std::string> surplus;
    std::vector<bool> in_place(wanted.size());
    std::size_t wanted_bytes = 0;
    for (const auto& [key, value] : wanted) wanted_bytes += key.size() + value.size();
    std::size_t surplus_bytes = 0;
    const auto is_too_much = [&] {
      return surplus.size() > kMaxSingleDeletes ||
             surplus_bytes > std::max(wanted_bytes, kMinBytesToDeleteAsRange);
    };
    std::size_t next = 0;
    const auto compare = [&](std::string_view key, std::string_view value) {
      GROWLER_CHECK(key.starts_with(prefix));
      const std::string_view rest = key.substr(prefix.size());
      while (next < wanted.size() && wanted[next].first < rest) ++next;
      if (next < wanted.size() && wanted[next].first == rest) {
        in_place[next] = wanted[next].second == value;
      } else {
        surplus.emplace_back(key);
        surplus_bytes += key.size() + value.size();
      }
      return !is_too_much();
    };
    GROWLER_RETURN_IF_ERROR(storage_.Scan(CoveredUnder(prefix), Direction::kForward, compare));

    if (is_too_much()) {
      batch.DeleteRange(CoveredUnder(prefix));
      in_place.assign(wanted.size(), false);
    } else {
      for (std::string& key : surplus) batch.Delete(std::move(key));
    }
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (!in_place[i]) batch.Put(prefix + wanted[i].first, std::move(wanted[i].second));
    }
    return batch.empty() ? Status() : storage_.Write(std::move(batch));
  }

  Storage& storage_;
  std::uint32_t database_id_;
  // What the keys of each start with.
  std::string live_;
  std::string names_;
  std::string copies_;
};

}  // namespace

std::unique_ptr<Snapshots> Snapshots::InMemory() { return std::make_unique<MemorySnapshots>(); }

std::unique_ptr<Snapshots> Snapshots::StoredIn(Storage& storage, std::uint32_t database_id) {
  return std::make_unique<StoredSnapshots>(storage, database_id);
}

}  // namespace growler

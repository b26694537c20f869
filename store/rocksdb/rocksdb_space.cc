#include "store/rocksdb/rocksdb_space.h"

#include <algorithm>
#include <string>

#include "core/model/limits.h"

namespace growler {
namespace {

using Properties = rocksdb::DB::Properties;

constexpr std::uint64_t kBytesBetweenLogChecks = 128 * kKiB;
// A log may grow to a share of the table files, or to the minimum, but takes no more than a share
// of the free space: its flush needs room for the next log, a table file and a compaction.
constexpr std::uint64_t kMinLogBytes = 8 * kMiB;
constexpr std::uint64_t kTableBytesPerLogByte = 4;
constexpr std::uint64_t kFreeBytesPerLogByte = 8;
// A compaction may rewrite every table file, so what it frees must be a share of them.
constexpr std::uint64_t kMinReclaimedBytes = kMiB;
constexpr std::uint64_t kTableBytesPerReclaimedByte = 8;
// After each new range tombstone, the next read sorts all those in the memtable again.
constexpr int kMaxRangeTombstones = 32;
constexpr std::uint64_t kTypicalTombstoneBytes = 64;

std::uint64_t PropertyOf(rocksdb::DB& db, const std::string& name) {
  std::uint64_t value = 0;
  db.GetIntProperty(name, &value);
  return value;
}

std::uint64_t MaxLogBytes(rocksdb::DB& db) {
  const std::uint64_t wanted =
      std::max(kMinLogBytes, PropertyOf(db, Properties::kLiveSstFilesSize) / kTableBytesPerLogByte);
  std::uint64_t room = 0;
  if (!db.GetEnv()->GetFreeSpace(db.GetName(), &room).ok()) return wanted;
  return std::min(wanted, room / kFreeBytesPerLogByte);
}

class RangeTombstoneFinder final : public rocksdb::TablePropertiesCollector {
 public:
  [[nodiscard]] const char* Name() const override { return "RangeTombstoneFinder"; }

  rocksdb::Status AddUserKey(const rocksdb::Slice& /*key*/, const rocksdb::Slice& /*value*/,
                             rocksdb::EntryType type, rocksdb::SequenceNumber /*sequence*/,
                             std::uint64_t /*file_size*/) override {
    found_ = found_ || type == rocksdb::kEntryRangeDeletion;
    return {};
  }

  [[nodiscard]] bool NeedCompact() const override { return found_; }

  rocksdb::Status Finish(rocksdb::UserCollectedProperties* /*properties*/) override { return {}; }
  [[nodiscard]] rocksdb::UserCollectedProperties GetReadableProperties() const override {
    return {};
  }

 private:
  bool found_ = false;
};

class RangeTombstoneFinders final : public rocksdb::TablePropertiesCollectorFactory {
 public:
  [[nodiscard]] const char* Name() const override { return "RangeTombstoneFinders"; }

  rocksdb::TablePropertiesCollector* CreateTablePropertiesCollector(Context /*context*/) override {
    return new RangeTombstoneFinder;
  }
};

}  // namespace

void StartFlush(rocksdb::DB& db) {
  rocksdb::FlushOptions options;
  options.wait = false;
  options.allow_write_stall = true;          // Or else this call would wait.
  db.Flush(options).PermitUncheckedError();  // The next write reports a failed disk.
}

std::shared_ptr<rocksdb::TablePropertiesCollectorFactory> CompactRangeTombstones() {
  return std::make_shared<RangeTombstoneFinders>();
}

std::uint64_t BytesToFlush(rocksdb::DB& db) {
  std::uint64_t bytes =
      kTypicalTombstoneBytes * (PropertyOf(db, Properties::kNumDeletesActiveMemTable) +
                                PropertyOf(db, Properties::kNumDeletesImmMemTables));
  rocksdb::ReadOptions options;
  options.read_tier = rocksdb::kMemtableTier;
  const std::unique_ptr<rocksdb::Iterator> cursor(db.NewIterator(options));
  for (cursor->SeekToFirst(); cursor->Valid(); cursor->Next()) {
    bytes += cursor->key().size() + cursor->value().size();
  }
  return bytes;
}

bool FlushPolicy::CountDeletion(rocksdb::DB& db, std::uint64_t bytes, bool needs_range_tombstone) {
  if (needs_range_tombstone && ++range_tombstones_ >= kMaxRangeTombstones) return true;
  const std::uint64_t deleted = deleted_bytes_ += bytes;
  return deleted >= kMinReclaimedBytes &&
         deleted >= PropertyOf(db, Properties::kLiveSstFilesSize) / kTableBytesPerReclaimedByte;
}

void FlushPolicy::Reclaim(rocksdb::DB& db) {
  deleted_bytes_ = 0;
  range_tombstones_ = 0;
  reclaim_at_ = db.GetLatestSequenceNumber();
  ReclaimUnlessPinned(db);
}

void FlushPolicy::AfterWrite(rocksdb::DB& db, std::uint64_t bytes) {
  const std::uint64_t before = written_bytes_.fetch_add(bytes, std::memory_order_relaxed);
  if (before / kBytesBetweenLogChecks == (before + bytes) / kBytesBetweenLogChecks) return;
  // The memtable holds all that is in the log, overwritten or not.
  if (PropertyOf(db, Properties::kCurSizeActiveMemTable) >= MaxLogBytes(db)) StartFlush(db);
}

// A compaction keeps what a snapshot can still read, and no second one would follow.
void FlushPolicy::ReclaimUnlessPinned(rocksdb::DB& db) {
  rocksdb::SequenceNumber deleted_at = reclaim_at_;
  if (deleted_at == 0) return;
  const rocksdb::SequenceNumber oldest = PropertyOf(db, Properties::kOldestSnapshotSequence);
  if (oldest != 0 && oldest < deleted_at) return;
  if (reclaim_at_.compare_exchange_strong(deleted_at, 0)) StartFlush(db);
}

}  // namespace growler

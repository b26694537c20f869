// Keeps a data directory in proportion to the data that it holds. RocksDB alone lets a log grow to
// 64 MB whatever is in it, and frees what was deleted only when later writes bring a compaction.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include <rocksdb/db.h>
#include <rocksdb/table_properties.h>

namespace growler {

// Asks for the memtable to be written to a table file, and does not wait for that.
void StartFlush(rocksdb::DB& db);

// Has each table file with a range tombstone compacted, level by level, until that is gone.
std::shared_ptr<rocksdb::TablePropertiesCollectorFactory> CompactRangeTombstones();

// About how large a table file with the contents of the logs would be.
std::uint64_t BytesToFlush(rocksdb::DB& db);

// Decides when the memtable is flushed ahead of RocksDB's own time. Thread-safe.
class FlushPolicy {
 public:
  // Counts a range that is about to be deleted. Returns whether the space of all those that were
  // counted is now worth a compaction. Then delete it by a range tombstone, and call Reclaim.
  bool CountDeletion(rocksdb::DB& db, std::uint64_t bytes, bool needs_range_tombstone);
  void Reclaim(rocksdb::DB& db);

  void AfterWrite(rocksdb::DB& db, std::uint64_t bytes);
  void AfterSnapshotRelease(rocksdb::DB& db) { ReclaimUnlessPinned(db); }

 private:
  void ReclaimUnlessPinned(rocksdb::DB& db);

  std::atomic<std::uint64_t> written_bytes_ = 0;
  // Since the last compaction that was asked for.
  std::atomic<std::uint64_t> deleted_bytes_ = 0;
  std::atomic<int> range_tombstones_ = 0;
  // If not 0, a flush waits for the snapshots that are older than this.
  std::atomic<rocksdb::SequenceNumber> reclaim_at_ = 0;
};

}  // namespace growler

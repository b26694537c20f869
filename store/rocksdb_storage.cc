#include "store/rocksdb_storage.h"

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <utility>

#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/perf_context.h>
#include <rocksdb/snapshot.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/table_properties_collectors.h>

#include "core/model/check.h"
#include "store/data_directory.h"
#include "store/descriptors.h"
#include "store/rocksdb_env.h"

namespace growler {
namespace {

// A scan steps over each deleted key until a compaction drops it. This many are worth one.
constexpr std::uint64_t kManyTombstones = 4096;
constexpr std::chrono::microseconds kResumeInterval = std::chrono::milliseconds(100);

Status Convert(const rocksdb::Status& status) {
  if (status.ok()) return {};
  return Fail(status.IsCorruption() ? ErrorCode::kCorruption : ErrorCode::kIo, "RocksDB: {}",
              status.ToString());
}

// Compactions see only files, and the memtable can hold a million tombstones before it becomes one.
void FlushIfManyTombstones(rocksdb::DB& db) {
  std::uint64_t tombstones = 0;
  db.GetIntProperty(rocksdb::DB::Properties::kNumDeletesActiveMemTable, &tombstones);
  if (tombstones < kManyTombstones) return;
  rocksdb::FlushOptions options;
  options.wait = false;
  options.allow_write_stall = true;          // Or else this call would wait.
  db.Flush(options).PermitUncheckedError();  // The next slow scan asks again.
}

// Reads at a snapshot, or the latest state if there is none.
class Reader final : public StorageReader {
 public:
  Reader(rocksdb::DB& db, const rocksdb::Snapshot* snapshot) : db_(db), snapshot_(&db, snapshot) {
    options_.snapshot = snapshot;
  }

  Result<std::optional<std::string>> Get(std::string_view key) const override {
    std::string value;
    const rocksdb::Status status = db_.Get(options_, key, &value);
    if (status.IsNotFound()) return std::optional<std::string>();
    GROWLER_RETURN_IF_ERROR(Convert(status));
    return std::optional(std::move(value));
  }

  Status Scan(const KeyRange& range, Direction direction, const Visitor& visit) const override {
    if (range.begin >= range.end) return {};
    const rocksdb::Slice begin(range.begin);
    const rocksdb::Slice end(range.end);
    rocksdb::ReadOptions options = options_;
    options.iterate_lower_bound = &begin;
    options.iterate_upper_bound = &end;
    const std::unique_ptr<rocksdb::Iterator> cursor(db_.NewIterator(options));
    const bool forward = direction == Direction::kForward;
    const std::uint64_t& skipped = rocksdb::get_perf_context()->internal_delete_skipped_count;
    const std::uint64_t skipped_before = skipped;
    forward ? cursor->SeekToFirst() : cursor->SeekToLast();
    while (cursor->Valid() && visit(cursor->key().ToStringView(), cursor->value().ToStringView())) {
      forward ? cursor->Next() : cursor->Prev();
    }
    if (skipped - skipped_before >= kManyTombstones) FlushIfManyTombstones(db_);
    return Convert(cursor->status());
  }

 private:
  rocksdb::DB& db_;
  rocksdb::ManagedSnapshot snapshot_;
  rocksdb::ReadOptions options_;
};

class RocksDbStorage final : public Storage {
 public:
  RocksDbStorage(std::unique_ptr<DataDirectory> directory, std::unique_ptr<rocksdb::Env> env,
                 rocksdb::DB* db, bool sync)
      : directory_(std::move(directory)), env_(std::move(env)), db_(db), latest_(*db, nullptr) {
    write_options_.sync = sync;
  }

  Result<std::optional<std::string>> Get(std::string_view key) const override {
    return latest_.Get(key);
  }

  Status Scan(const KeyRange& range, Direction direction, const Visitor& visit) const override {
    return latest_.Scan(range, direction, visit);
  }

  [[nodiscard]] std::unique_ptr<StorageReader> Snapshot() const override {
    return std::make_unique<Reader>(*db_, db_->GetSnapshot());
  }

  Status Write(WriteBatch batch) override {
    rocksdb::WriteBatch writes;
    for (const auto& [kind, key, operand] : std::move(batch).Take()) {
      GROWLER_RETURN_IF_ERROR(Convert(kind == WriteBatch::Kind::kPut ? writes.Put(key, operand)
                                      : kind == WriteBatch::Kind::kDelete
                                          ? writes.Delete(key)
                                          : writes.DeleteRange(key, operand)));
    }
    return Convert(db_->Write(write_options_, &writes));
  }

 private:
  std::unique_ptr<DataDirectory> directory_;  // First, so that it is unlocked last.
  std::unique_ptr<rocksdb::Env> env_;
  std::unique_ptr<rocksdb::DB> db_;
  Reader latest_;
  rocksdb::WriteOptions write_options_;
};

rocksdb::Options TunedOptions(rocksdb::Env& env) {
  rocksdb::BlockBasedTableOptions table;
  // Every write first reads its key, which is often absent.
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(/*bits_per_key=*/10));
  // Pinned, so that files written against a newer RocksDB still open against an older one.
  table.format_version = 5;

  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.env = &env;
  options.bgerror_resume_retry_interval = kResumeInterval.count();
  options.max_open_files = MaxStorageFiles();
  // Each shard of the cache of open files rounds its share up, and the default is 64 shards.
  options.table_cache_numshardbits = 2;
  options.table_properties_collector_factories.push_back(
      rocksdb::NewCompactOnDeletionCollectorFactory(/*sliding_window_size=*/2 * kManyTombstones,
                                                    /*deletion_trigger=*/kManyTombstones));
  options.create_if_missing = true;
  // Levels below the first are compressed. The difference also makes RocksDB rewrite a new file
  // that it would otherwise move down whole, tombstones and all.
  options.compression_per_level = {rocksdb::kNoCompression, rocksdb::kLZ4Compression};
  options.keep_log_file_num = 2;
  // A crash can tear only the log's last record. The default mode would also pass over damage in
  // the middle, and silently drop the acknowledged writes behind it.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  return options;
}

// Each open starts a write-ahead log, and RocksDB 7 keeps them all until something is written.
void RemoveEmptyLogs(const std::filesystem::path& folder) {
  std::error_code error;
  std::error_code ignored;
  for (std::filesystem::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    if (file->path().extension() == ".log" && file->file_size(ignored) == 0) {
      std::filesystem::remove(file->path(), ignored);
    }
  }
}

}  // namespace

Result<std::unique_ptr<Storage>> OpenRocksDbStorage(const std::string& directory, bool sync) {
  GROWLER_ASSIGN_OR_RETURN(auto locked, DataDirectory::Open(directory));
  RemoveEmptyLogs(locked->rocksdb_path());
  std::unique_ptr<rocksdb::Env> env = NewRecoveringEnv();
  rocksdb::DB* db = nullptr;
  const Status opened = Convert(rocksdb::DB::Open(TunedOptions(*env), locked->rocksdb_path(), &db));
  if (!opened) {
    return Fail(opened.error().code, "cannot open the data directory {}: {}", directory,
                opened.error().message);
  }
  return std::unique_ptr<Storage>(
      std::make_unique<RocksDbStorage>(std::move(locked), std::move(env), db, sync));
}

}  // namespace growler

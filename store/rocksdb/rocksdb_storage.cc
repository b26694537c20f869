#include "store/rocksdb/rocksdb_storage.h"

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include <rocksdb/perf_context.h>

#include "core/base/check.h"
#include "store/rocksdb/data_directory.h"
#include "store/rocksdb/rocksdb_batch.h"
#include "store/rocksdb/rocksdb_recovery.h"
#include "store/rocksdb/rocksdb_space.h"

namespace growler {
namespace {

// Compactions see only files, and the memtable can hold a million tombstones before it becomes one.
void FlushIfManyTombstones(rocksdb::DB& db) {
  std::uint64_t tombstones = 0;
  db.GetIntProperty(rocksdb::DB::Properties::kNumDeletesActiveMemTable, &tombstones);
  if (tombstones >= kManyTombstones) StartFlush(db);
}

// Reads the latest state, or with Pin() the state of that moment.
class Reader final : public StorageReader {
 public:
  explicit Reader(RocksDbRecovery& recovery) : db_(recovery.ForReading()) {}
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() override {
    if (options_.snapshot == nullptr) return;
    (*db_)->ReleaseSnapshot(options_.snapshot);
    flushes_->AfterSnapshotRelease(**db_);
  }

  void Pin(FlushPolicy& flushes) {
    GROWLER_CHECK(options_.snapshot == nullptr);
    flushes_ = &flushes;
    if (db_) options_.snapshot = (*db_)->GetSnapshot();
  }

  Result<std::optional<std::string>> Get(std::string_view key) const override {
    if (!db_) return Failure(db_.error());
    std::string value;
    const rocksdb::Status status = (*db_)->Get(options_, key, &value);
    if (status.IsNotFound()) return std::optional<std::string>();
    GROWLER_RETURN_IF_ERROR(StatusFrom(status));
    return std::optional(std::move(value));
  }

  Status Scan(const KeyRange& range, Direction direction, const Visitor& visit) const override {
    if (!db_) return Failure(db_.error());
    if (range.begin >= range.end) return {};
    const rocksdb::Slice begin(range.begin);
    const rocksdb::Slice end(range.end);
    rocksdb::ReadOptions options = options_;
    options.iterate_lower_bound = &begin;
    options.iterate_upper_bound = &end;
    const std::unique_ptr<rocksdb::Iterator> cursor((*db_)->NewIterator(options));
    const bool forward = direction == Direction::kForward;
    const std::uint64_t& skipped = rocksdb::get_perf_context()->internal_delete_skipped_count;
    const std::uint64_t skipped_before = skipped;
    forward ? cursor->SeekToFirst() : cursor->SeekToLast();
    while (cursor->Valid() && visit(cursor->key().ToStringView(), cursor->value().ToStringView())) {
      forward ? cursor->Next() : cursor->Prev();
    }
    if (skipped - skipped_before >= kManyTombstones) FlushIfManyTombstones(**db_);
    return StatusFrom(cursor->status());
  }

 private:
  Result<RocksDbRecovery::Lease> db_;
  rocksdb::ReadOptions options_;
  FlushPolicy* flushes_ = nullptr;
};

class RocksDbStorage final : public Storage {
 public:
  RocksDbStorage(std::unique_ptr<DataDirectory> directory,
                 std::unique_ptr<RocksDbRecovery> recovery, bool sync)
      : directory_(std::move(directory)), recovery_(std::move(recovery)), sync_(sync) {}

  Result<std::optional<std::string>> Get(std::string_view key) const override {
    return Reader(*recovery_).Get(key);
  }

  Status Scan(const KeyRange& range, Direction direction, const Visitor& visit) const override {
    return Reader(*recovery_).Scan(range, direction, visit);
  }

  [[nodiscard]] std::unique_ptr<StorageReader> Snapshot() const override {
    auto reader = std::make_unique<Reader>(*recovery_);
    reader->Pin(flushes_);
    return reader;
  }

  Status Write(WriteBatch batch) override {
    rocksdb::WriteOptions options;
    options.sync = sync_ || batch.requires_sync();
    const std::vector<WriteBatch::Write> writes = std::move(batch).Take();
    const auto write = [&](rocksdb::DB& db) {
      return WriteToRocksDb(db, options, writes, flushes_);
    };
    return recovery_->Write(std::cref(write));
  }

 private:
  std::unique_ptr<DataDirectory> directory_;  // First, so that it is unlocked last.
  std::unique_ptr<RocksDbRecovery> recovery_;
  bool sync_;
  mutable FlushPolicy flushes_;
};

Result<std::unique_ptr<Storage>> OpenInMode(const std::string& directory, bool sync,
                                            rocksdb::Env& env, RocksDbRecovery::Mode mode) {
  GROWLER_ASSIGN_OR_RETURN(auto locked, DataDirectory::Open(directory, env));
  auto recovery = RocksDbRecovery::Open(env, locked->rocksdb_path(), mode);
  if (!recovery) {
    return Fail(recovery.error().code, "cannot open the data directory {}: {}", directory,
                recovery.error().message);
  }
  return std::unique_ptr<Storage>(
      std::make_unique<RocksDbStorage>(std::move(locked), std::move(*recovery), sync));
}

}  // namespace

Result<std::unique_ptr<Storage>> OpenRocksDbStorage(const std::string& directory, bool sync) {
  return OpenRocksDbStorage(directory, sync, *rocksdb::Env::Default());
}

Result<std::unique_ptr<Storage>> OpenRocksDbStorage(const std::string& directory, bool sync,
                                                    rocksdb::Env& env) {
  return OpenInMode(directory, sync, env, RocksDbRecovery::Mode::kWritable);
}

Result<std::unique_ptr<Storage>> OpenRocksDbStorageToRead(const std::string& directory) {
  return OpenInMode(directory, /*sync=*/false, *rocksdb::Env::Default(),
                    RocksDbRecovery::Mode::kReadOnly);
}

Result<InspectedStorage> InspectRocksDbStorage(const std::string& directory) {
  if (DataDirectory::IsVacant(directory)) {
    return Fail(ErrorCode::kInvalidArgument, "{} is not a data directory: it has no {} file",
                directory, DataDirectory::kFormatFile);
  }
  rocksdb::Env& env = *rocksdb::Env::Default();
  GROWLER_ASSIGN_OR_RETURN(auto locked, DataDirectory::Open(directory, env));
  const RocksDbFolder folder(env, locked->rocksdb_path());
  if (folder.IsNew()) {
    GROWLER_RETURN_IF_ERROR(folder.Verify());
    return Fail(ErrorCode::kInvalidArgument,
                "{} holds no database: its files were removed, or its first start was cut short",
                directory);
  }
  GROWLER_ASSIGN_OR_RETURN(
      auto recovery, RocksDbRecovery::Open(env, folder.path(), RocksDbRecovery::Mode::kReadOnly));
  GROWLER_RETURN_IF_ERROR(StatusFrom(recovery->ForReading().value()->VerifyChecksum()));
  std::string log_before_gap = recovery->log_before_gap();
  return InspectedStorage{
      std::make_unique<RocksDbStorage>(std::move(locked), std::move(recovery), /*sync=*/false),
      folder.IsSealed(), std::move(log_before_gap)};
}

}  // namespace growler

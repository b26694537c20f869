#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>

#include <rocksdb/db.h>

#include "store/rocksdb/rocksdb_folder.h"
#include "store/rocksdb/rocksdb_replay.h"

namespace growler {

// A scan steps over each deleted key until a compaction drops it. This many are worth one.
inline constexpr std::uint64_t kManyTombstones = 4096;

// Keeps one RocksDB database open through the failures of its disk. Thread-safe.
//
// After a failed write RocksDB refuses all others, and whether it resumes depends on the error, the
// file and the release. Its recovery from a crash always works. So once the disk takes writes
// again, the database is closed and opened anew. Until then the old one serves the reads.
class RocksDbRecovery {
 public:
  using Lease = std::shared_ptr<rocksdb::DB>;  // Hold it briefly: it delays that recovery.
  enum class Mode : std::uint8_t { kReadOnly, kWritable };

  // `env` must outlive the keeper.
  static Result<std::unique_ptr<RocksDbRecovery>> Open(rocksdb::Env& env, const std::string& path,
                                                       Mode mode);
  ~RocksDbRecovery();

  Result<Lease> ForReading();
  // Calls `write` with the database once that takes writes. An error of its own is the disk's.
  Status Write(const std::function<rocksdb::Status(rocksdb::DB&)>& write);

  // Of the start: see LogReplay. Only for Mode::kReadOnly.
  [[nodiscard]] const std::string& log_before_gap() const { return replay_.log_before_gap(); }

 private:
  RocksDbRecovery(rocksdb::Env& env, const std::string& path, Mode mode);

  Lease Current();
  Status RecoverIfDue();
  rocksdb::Status Recover();
  rocksdb::Status Load(Mode mode);
  // For writing if it can be, and else for reading.
  rocksdb::Status LoadAtBest();

  LogReplay replay_;
  std::unique_ptr<rocksdb::Env> env_;
  RocksDbFolder folder_;
  Mode mode_;

  std::mutex recovery_mutex_;  // Taken before the other.
  std::atomic<bool> writable_ = false;
  rocksdb::Status failure_;  // Why it is not writable.
  std::chrono::steady_clock::time_point next_attempt_;

  std::mutex lease_mutex_;
  Lease db_;  // Null if it could not be opened again, even for reading.
};

}  // namespace growler

#include "store/rocksdb/rocksdb_recovery.h"

#include <filesystem>
#include <thread>

#include <rocksdb/filter_policy.h>
#include <rocksdb/listener.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/table_properties_collectors.h>

#include "core/base/check.h"
#include "core/model/limits.h"
#include "store/os/descriptors.h"
#include "store/rocksdb/rocksdb_logs.h"
#include "store/rocksdb/rocksdb_space.h"

namespace growler {
namespace {

using SteadyClock = std::chrono::steady_clock;

// Reads wait this long, at most, for older ones to end so that the database can be closed.
constexpr std::chrono::milliseconds kDrainTime{250};
// Attempts that fail take up a tenth of the time, at most.
constexpr int kPausePerAttempt = 9;

// A compaction that lacks room stops no write, and RocksDB tries it again when there is some.
class RecoverOnlyCompactions final : public rocksdb::EventListener {
 public:
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason reason, rocksdb::Status /*error*/,
                            bool* automatic) override {
    if (reason != rocksdb::BackgroundErrorReason::kCompaction) *automatic = false;
  }
};

// RocksDB's own logger fails an assertion when it writes again after the disk was full.
class NoInfoLog final : public rocksdb::Logger {
 public:
  NoInfoLog() : Logger(rocksdb::InfoLogLevel::HEADER_LEVEL) {}

  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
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
  options.listeners.push_back(std::make_shared<RecoverOnlyCompactions>());
  options.max_bgerror_resume_count = 0;
  options.max_open_files = MaxStorageFiles();
  // Each shard of the cache of open files rounds its share up, and the default is 64 shards.
  options.table_cache_numshardbits = 2;
  options.table_properties_collector_factories.push_back(
      rocksdb::NewCompactOnDeletionCollectorFactory(/*sliding_window_size=*/2 * kManyTombstones,
                                                    /*deletion_trigger=*/kManyTombstones));
  options.table_properties_collector_factories.push_back(CompactRangeTombstones());
  // Each flush adds to the manifest, which by default is begun anew only at 1 GB.
  options.max_manifest_file_size = 4 * kMiB;
  // Levels below the first are compressed. The difference also makes RocksDB rewrite a new file
  // that it would otherwise move down whole, tombstones and all.
  options.compression_per_level = {rocksdb::kNoCompression, rocksdb::kLZ4Compression};
  // Writers who share a sync would spin while they wait for it, and be woken twice.
  options.enable_write_thread_adaptive_yield = false;
  options.allow_concurrent_memtable_write = false;
  options.info_log = std::make_shared<NoInfoLog>();
  options.db_host_id = "";  // People commit data directories as fixtures.
  // Reserving 70 MB for each log would fill a small disk with nothing.
  options.allow_fallocate = false;
  // A crash can tear only the log's last record. The default mode would also pass over damage in
  // the middle, and silently drop the acknowledged writes behind it.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  return options;
}

}  // namespace

RocksDbRecovery::RocksDbRecovery(rocksdb::Env& env, const std::string& path, Mode mode)
    : env_(NewLogCheckingEnv(env, [this](const std::string& log) { replay_.BeginLog(log); })),
      folder_(env, path),
      mode_(mode) {}

Result<std::unique_ptr<RocksDbRecovery>> RocksDbRecovery::Open(rocksdb::Env& env,
                                                               const std::string& path, Mode mode) {
  std::unique_ptr<RocksDbRecovery> recovery(new RocksDbRecovery(env, path, mode));
  GROWLER_RETURN_IF_ERROR(recovery->folder_.Verify());
  recovery->failure_ = mode == Mode::kReadOnly ? recovery->Load(mode) : recovery->LoadAtBest();
  // On a full disk it starts all the same, and serves reads.
  if (!recovery->db_ || !recovery->failure_.IsNoSpace()) {
    GROWLER_RETURN_IF_ERROR(StatusFrom(recovery->failure_));
  }
  GROWLER_CHECK(recovery->db_ != nullptr);
  return recovery;
}

RocksDbRecovery::~RocksDbRecovery() {
  if (writable_ && db_->Close().ok()) folder_.Seal().PermitUncheckedError();
}

Result<RocksDbRecovery::Lease> RocksDbRecovery::ForReading() {
  for (Status recovered;; recovered = RecoverIfDue()) {
    if (Lease db = Current()) return db;
    GROWLER_RETURN_IF_ERROR(recovered);
  }
}

Status RocksDbRecovery::Write(const std::function<rocksdb::Status(rocksdb::DB&)>& write) {
  if (!writable_) GROWLER_RETURN_IF_ERROR(RecoverIfDue());
  GROWLER_ASSIGN_OR_RETURN(Lease db, ForReading());
  const rocksdb::Status status = write(*db);
  if (status.ok()) return {};
  db.reset();
  // If that was opened anew meanwhile, it will be once more, which does no harm.
  const std::lock_guard lock(recovery_mutex_);
  if (writable_.exchange(false)) failure_ = status;
  GROWLER_CHECK(!failure_.ok());
  return StatusFrom(failure_);
}

RocksDbRecovery::Lease RocksDbRecovery::Current() {
  const std::lock_guard lock(lease_mutex_);
  return db_;
}

Status RocksDbRecovery::RecoverIfDue() {
  if (mode_ == Mode::kReadOnly) {
    return Fail(ErrorCode::kIo, "this command only reads the data directory; serve it once first");
  }
  const std::lock_guard lock(recovery_mutex_);
  if (writable_) return {};
  const SteadyClock::time_point start = SteadyClock::now();
  if (failure_.IsCorruption() || start < next_attempt_) return StatusFrom(failure_);
  failure_ = Recover();
  GROWLER_CHECK(failure_.ok() == writable_);
  next_attempt_ = start + (SteadyClock::now() - start) * (failure_.ok() ? 0 : 1 + kPausePerAttempt);
  return StatusFrom(failure_);
}

rocksdb::Status RocksDbRecovery::Recover() {
  GROWLER_CHECK(!writable_ && !failure_.ok());
  // Opening moves what the logs hold into a table file.
  const std::uint64_t unflushed = db_ ? BytesToFlush(*db_) : 0;
  if (rocksdb::Status probed = folder_.Probe(unflushed + kMiB); !probed.ok()) return probed;

  const std::lock_guard lock(lease_mutex_);
  for (const auto deadline = SteadyClock::now() + kDrainTime; db_.use_count() > 1;) {
    if (SteadyClock::now() > deadline) return failure_;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  std::atomic_thread_fence(std::memory_order_acquire);  // use_count() orders nothing.
  if (db_) replay_.StopAfter(db_->GetLatestSequenceNumber());
  db_.reset();
  return LoadAtBest();
}

rocksdb::Status RocksDbRecovery::LoadAtBest() {
  rocksdb::Status status = Load(Mode::kWritable);
  if (!status.ok() && !status.IsCorruption()) Load(Mode::kReadOnly).PermitUncheckedError();
  return status;
}

rocksdb::Status RocksDbRecovery::Load(Mode mode) {
  GROWLER_CHECK(!db_ && !writable_);
  GROWLER_CHECK(mode == Mode::kReadOnly || mode_ == Mode::kWritable);
  rocksdb::Options options = TunedOptions(*env_);
  options.create_if_missing = folder_.IsNew();
  options.wal_filter = &replay_;
  replay_.Begin(LatestSyncedLog(*env_, folder_.path()));
  rocksdb::DB* db = nullptr;
  rocksdb::Status status = mode == Mode::kReadOnly
                               ? rocksdb::DB::OpenForReadOnly(options, folder_.path(), &db)
                               : folder_.Unseal();
  if (mode == Mode::kWritable && status.ok())
    status = rocksdb::DB::Open(options, folder_.path(), &db);
  db_.reset(db);
  if (status.IsCorruption() && !replay_.log_before_gap().empty()) {
    return rocksdb::Status::Corruption(
        fmt::format("{} has lost writes that had reached the disk; restore the directory from a "
                    "copy, or copy it and delete {} there to go on without the later writes",
                    replay_.log_before_gap(), kSyncedLogFile));
  }
  if (mode == Mode::kReadOnly || !status.ok()) return status;
  if (std::unique_ptr<rocksdb::LogFile> log; db->GetCurrentWalFile(&log).ok()) {
    folder_.KeepOnlyLog(std::filesystem::path(log->PathName()).filename());
  }
  writable_ = true;
  return status;
}

}  // namespace growler

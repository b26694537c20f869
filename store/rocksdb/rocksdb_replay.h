#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <rocksdb/types.h>
#include <rocksdb/wal_filter.h>

namespace growler {

// Decides how far a start replays the write-ahead logs, so that it gives the writes up to some
// moment and none after it.
//
// RocksDB begins a new log without syncing the one before. A loss of power can take the end of the
// old one and leave the new one, and RocksDB would replay both. So the replay stops at such a gap.
// If a later log has been synced, then so has the old one, and the gap is damage.
class LogReplay final : public rocksdb::WalFilter {
 public:
  // A write that failed only in its sync is whole in the log. Readers have not seen it, and the
  // engine's definitions and sequence numbers have gone on without it, so it must not come back.
  void StopAfter(rocksdb::SequenceNumber last) { last_ = last; }

  // Before each replay, with the number of the latest log that is known to have been synced.
  void Begin(std::uint64_t synced_log);
  // Before each log's records, also if it has none.
  void BeginLog(const std::string& path);

  // The path of the log at whose end the replay met a gap, or else empty.
  [[nodiscard]] const std::string& log_before_gap() const { return log_before_gap_; }

  [[nodiscard]] const char* Name() const override { return "LogReplay"; }
  WalProcessingOption LogRecordFound(unsigned long long log_number, const std::string& path,
                                     const rocksdb::WriteBatch& batch, rocksdb::WriteBatch* changed,
                                     bool* is_changed) override;

 private:
  std::optional<rocksdb::SequenceNumber> last_;
  std::uint64_t synced_log_ = 0;
  std::string log_;  // That of the latest record, or before any the first one.
  std::optional<rocksdb::SequenceNumber> next_;
  std::string log_before_gap_;
};

}  // namespace growler

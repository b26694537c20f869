#include "store/rocksdb/rocksdb_replay.h"

#include <boost/endian/conversion.hpp>
#include <rocksdb/write_batch.h>

namespace growler {

void LogReplay::Begin(std::uint64_t synced_log) {
  synced_log_ = synced_log;
  log_.clear();
  next_.reset();
  log_before_gap_.clear();
}

void LogReplay::BeginLog(const std::string& path) {
  if (log_.empty()) log_ = path;
}

LogReplay::WalProcessingOption LogReplay::LogRecordFound(unsigned long long log_number,
                                                         const std::string& path,
                                                         const rocksdb::WriteBatch& batch,
                                                         rocksdb::WriteBatch* /*changed*/,
                                                         bool* /*is_changed*/) {
  // In the log's format, a batch starts with its sequence number. Each of its writes takes one.
  const rocksdb::SequenceNumber first =
      boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(batch.Data().data()));
  if (last_ && first > *last_) return WalProcessingOption::kStopReplay;
  // RocksDB leaves no empty log for a new one. So if the first has no record, it has lost them all.
  if (path != log_ && next_ != first) {
    log_before_gap_ = log_;
    return log_number <= synced_log_ ? WalProcessingOption::kCorruptedRecord
                                     : WalProcessingOption::kStopReplay;
  }
  log_ = path;
  next_ = first + batch.Count();
  return WalProcessingOption::kContinueProcessing;
}

}  // namespace growler

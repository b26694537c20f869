// Tells a log that a crash cut short from one that is damaged. RocksDB's write-ahead logs and its
// manifest are such logs.
//
// RocksDB alone errs both ways. It passes over a damaged length or a zeroed header in silence, with
// the acknowledged writes behind it. And it refuses the zeros that a loss of power can leave in
// place of a write that was never acknowledged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <rocksdb/env.h>

namespace growler {

struct LogExtent {
  std::size_t whole = 0;  // How much of the log is whole records.
  bool damaged = false;   // What follows them cannot be an interrupted write.
};

LogExtent ExtentOfLog(std::string_view log);

// `base`, except that reading a log gives only its whole records, or fails if it is damaged. It
// also notes how much of the manifest is synced: RocksDB would open one that has lost its end, and
// delete the table files that were listed there. `before_log` is told of each write-ahead log that
// is read.
std::unique_ptr<rocksdb::Env> NewLogCheckingEnv(
    rocksdb::Env& base, std::function<void(const std::string& path)> before_log);

// Such an Env notes in this file each write-ahead log that it syncs for the first time.
inline constexpr const char* kSyncedLogFile = "GROWLER_SYNCED_LOG";
// The number of that log, or 0. RocksDB has synced all earlier logs before it.
std::uint64_t LatestSyncedLog(rocksdb::Env& env, const std::string& folder);

}  // namespace growler

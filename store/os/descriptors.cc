#include "store/os/descriptors.h"

#include <algorithm>

#include <sys/resource.h>

#include "core/base/check.h"

namespace growler {
namespace {

// RocksDB takes no less.
constexpr rlim_t kMinStorageFiles = 20;
constexpr rlim_t kMaxStorageFiles = 4096;
// For the event loops, the standard streams, and the files that compactions hold beyond the share.
constexpr rlim_t kSpare = 64;
constexpr rlim_t kMinConnections = 4;

rlimit CurrentLimit() {
  rlimit limit{};
  GROWLER_CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
  return limit;
}

}  // namespace

void RaiseDescriptorLimit() {
  rlimit limit = CurrentLimit();
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);  // If it is refused, the shares follow the old limit.
}

int MaxStorageFiles() {
  const rlim_t quarter = CurrentLimit().rlim_cur / 4;
  return static_cast<int>(std::clamp(quarter, kMinStorageFiles, kMaxStorageFiles));
}

std::size_t MaxConnections() {
  const rlim_t reserved = static_cast<rlim_t>(MaxStorageFiles()) + kSpare;
  return std::max(CurrentLimit().rlim_cur, reserved + kMinConnections) - reserved;
}

}  // namespace growler

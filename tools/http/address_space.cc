#include "tools/http/address_space.h"

#include <algorithm>
#include <cstdlib>

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#include "core/base/check.h"
#include "core/model/limits.h"

namespace growler::server {

void FitThreadsToMemoryCap() {
  constexpr rlim_t kBytesForEachHeap = 1024 * kMiB;
  constexpr rlim_t kAmple = 32 * kBytesForEachHeap;
  constexpr std::size_t kStackBytes = 2 * kMiB;  // glibc's own choice under `ulimit -s unlimited`.

  rlimit address_space{};
  rlimit data{};
  GROWLER_CHECK(getrlimit(RLIMIT_AS, &address_space) == 0 && getrlimit(RLIMIT_DATA, &data) == 0);
  const rlim_t cap = std::min(address_space.rlim_cur, data.rlim_cur);
  if (cap >= kAmple) return;

  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is no other thread yet.
  mallopt(M_ARENA_MAX, std::max(1, static_cast<int>(cap / kBytesForEachHeap)));
  pthread_attr_t attributes;
  GROWLER_CHECK(pthread_attr_init(&attributes) == 0 &&
                pthread_attr_setstacksize(&attributes, kStackBytes) == 0 &&
                pthread_setattr_default_np(&attributes) == 0);
  pthread_attr_destroy(&attributes);
}

// glibc keeps twice the largest block that it has mapped and freed. Setting its thresholds instead
// would stop them from rising further (mallopt(3)).
void KeepMemoryBetweenRequests() {
  void* volatile block = std::malloc(2 * kMiB);
  std::free(block);
}

}  // namespace growler::server

// Preloaded into a server, it counts the disk syncs in the 8-byte file that SYNC_COUNT_FILE names.
// A tracer would slow each sync, and so put more writes into the next.

#include <atomic>
#include <cstdint>
#include <cstdlib>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

std::uint64_t* MapCount() {
  const char* path = std::getenv("SYNC_COUNT_FILE");
  const int file = path == nullptr ? -1 : open(path, O_RDWR | O_CLOEXEC);
  void* count = mmap(nullptr, sizeof(std::uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (count == MAP_FAILED) std::abort();
  return static_cast<std::uint64_t*>(count);
}

int CountAndCall(long call, int file) {
  static std::uint64_t* const count = MapCount();
  ++std::atomic_ref(*count);
  return static_cast<int>(syscall(call, file));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" int fsync(int file) { return CountAndCall(SYS_fsync, file); }
extern "C" int fdatasync(int file) { return CountAndCall(SYS_fdatasync, file); }
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

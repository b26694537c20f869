// Preloaded, it stops a program's clocks at what the file $STOPPED_CLOCK says: the time of day is
// the file's time of modification, and the steady clock has one second for each of its bytes.

#include <cstdlib>
#include <ctime>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// It makes the system calls itself, since a sanitizer may ask for the time before it is ready.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved.
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  // So far ahead that the kernel's own clock reaches no deadline that is reckoned from it.
  constexpr time_t kSteadyStart = 2'000'000'000;
  const char* path = std::getenv("STOPPED_CLOCK");
  struct stat file{};
  if ((clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC) || path == nullptr ||
      syscall(SYS_newfstatat, AT_FDCWD, path, &file, 0) != 0) {
    return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  }
  *time = clock == CLOCK_REALTIME ? file.st_mtim : timespec{kSteadyStart + file.st_size, 0};
  return 0;
}

// The threads and processes of a traced command.
#pragma once

#include <cstdint>
#include <ctime>
#include <map>
#include <optional>
#include <string>

#include "tools/race/process/tracing/random_stream.h"
#include "tools/race/process/tracing/thread_state.h"
#include "tools/race/process/tracing/timed_wait.h"

namespace growler::race {

enum class Runtime : std::uint8_t { kOther, kPython, kGo, kJava };

struct Process {
  Runtime runtime = Runtime::kOther;
  RandomStream random;
  bool stops_at_stat = false;
  clockid_t cpu_clock = 0;
};

// When a thread's wait is to end.
struct Deadline {
  enum class Kind : std::uint8_t {
    kProgram,
    kShort,         // As those with which Python's threads take turns. It may end early.
    kBackOff,       // A runtime's own, between two looks at its other threads. It takes no time.
    kHousekeeping,  // It may be late, so that it does not slow the clock's jumps.
  };

  Kind kind = Kind::kProgram;
  std::int64_t time = 0;       // By the monotonic clock.
  std::int64_t real_time = 0;  // For when time flows. 0 until that is needed.
};

struct Thread {
  Thread(pid_t id, pid_t owner, std::uint64_t place, const RandomStream& stream)
      : tracee(id), state(tracee), process(owner), order(place), random(stream) {}

  Tracee tracee;
  ThreadState state;
  pid_t process;
  std::uint64_t order;  // Of its start.
  RandomStream random;
  bool started = false;  // Its first stop has been seen.
  bool stopped = false;  // By a signal such as SIGSTOP.

  std::optional<SystemCall> entered;  // A call that is to stop at its exit, as the program made it.
  std::optional<TimedWait> wait;      // Its last.
  std::optional<Deadline> deadline;   // While it waits for a time.
  bool expired = false;               // It has been interrupted, to time out.
  std::string run_count;              // When the deadline of a socket's time-out was set.
};

struct Threads {
  std::map<pid_t, Thread> by_id;
  std::map<pid_t, Process> processes;
};

}  // namespace growler::race

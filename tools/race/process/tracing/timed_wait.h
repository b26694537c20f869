#pragma once

#include <cstdint>
#include <optional>

#include "tools/race/process/protocol.h"
#include "tools/race/process/tracing/tracee.h"

namespace growler::race {

// A system call that waits for a time, such as a sleep or a poll. The kernel is told to wait
// without end, and the supervisor interrupts it when the virtual clock has come to its deadline.
class TimedWait {
 public:
  // Nothing if the call is no such wait. Otherwise `call` has been changed: it is endless, or it
  // has returned because its time is past. `last` is the thread's last wait.
  static std::optional<TimedWait> Begin(const Tracee& tracee, SystemCall& call,
                                        const SharedPage& page,
                                        const std::optional<TimedWait>& last);

  // At the call's exit. Returns the registers with which the thread goes on.
  SystemCall End(const Tracee& tracee, std::int64_t result, bool expired, const SharedPage& page);

  [[nodiscard]] std::int64_t deadline() const { return deadline_; }
  [[nodiscard]] std::int64_t span() const { return span_; }
  [[nodiscard]] std::int64_t number() const { return call_.number(); }

 private:
  explicit TimedWait(const SystemCall& call) : call_(call) {}

  void WriteTimeLeft(const Tracee& tracee, std::int64_t left, bool interrupted) const;
  void ClearDescriptorSets(const Tracee& tracee) const;

  SystemCall call_;  // As the program made it.
  std::int64_t span_ = 0;
  std::int64_t end_ = 0;  // Not rounded, as the deadline is.
  std::int64_t deadline_ = 0;
  bool restarts_ = false;  // The kernel may make the call again, after a signal.
};

// Whether the result is that of a call which was woken to take a signal or to stop.
bool WasInterrupted(std::int64_t result);

}  // namespace growler::race

#pragma once

#include <csignal>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

#include "tools/race/process/protocol.h"
#include "tools/race/process/tracing/clock_reads.h"
#include "tools/race/process/tracing/proxy_thread.h"

namespace growler::race {

// Alarms, POSIX timers and timer descriptors. The kernel's stay unarmed, and the supervisor does
// what they would.
class KernelTimers {
 public:
  enum class Kind : std::uint8_t { kAlarm, kPosix, kDescriptor };
  using Key = std::tuple<pid_t, Kind, int>;  // A process, and the timer's id or descriptor.

  struct Timer {
    std::int64_t end = 0;  // By the monotonic clock. 0 while it is not armed.
    std::int64_t deadline = 0;
    std::int64_t interval = 0;
    std::int64_t real_deadline = 0;  // The caller's.
    ClockKind clock = ClockKind::kMonotonic;
    sigevent event{};
    std::int64_t serial = 0;  // Tells a descriptor from a later one with its number.
  };

  KernelTimers(const SharedPage& page, Stops& stops) : page_(page), stops_(stops) {}

  // Whether the call is about timers. `call` may have been changed or served.
  bool Serve(const Tracee& tracee, pid_t process, SystemCall& call);
  // At the exit of timer_create.
  void NoteCreated(const Tracee& tracee, pid_t process, const SystemCall& call);
  // At the exit of timerfd_settime, which Serve has had the kernel skip. It sets the result.
  void SetDescriptor(const Tracee& tracee, pid_t process, SystemCall& call);
  // An alarm and a descriptor outlast exec. `code` is as ReplaceVdso returns it.
  void NoteExec(const Tracee& tracee, std::optional<Address> code);
  void Forget(pid_t process);
  void ForgetAll();

  std::map<Key, Timer>& all() { return timers_; }
  // Its deadline has come.
  void Fire(const Key& key);

 private:
  [[nodiscard]] itimerspec SettingOf(const Timer& timer) const;
  bool Arm(Timer& timer, const itimerspec& setting, bool is_absolute) const;
  void SetAlarm(const Tracee& tracee, pid_t process, SystemCall& call);
  const ProxyThread* ProxyIn(const Tracee& tracee, pid_t process, Address code);
  bool AddTicks(pid_t process, int descriptor, std::int64_t serial, std::uint64_t ticks);
  void Set(const Tracee& tracee, Timer& timer, SystemCall& call) const;

  const SharedPage& page_;
  Stops& stops_;
  std::map<Key, Timer> timers_;
  std::map<pid_t, ProxyThread> proxies_;  // By process.
  std::int64_t serials_ = 0;
};

}  // namespace growler::race

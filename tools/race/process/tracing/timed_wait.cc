#include "tools/race/process/tracing/timed_wait.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>
#include <vector>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "tools/race/process/tracing/clock_reads.h"

namespace growler::race {
namespace {

// The kernel's own results, which programs never see.
constexpr std::int64_t kFirstRestart = -512;
constexpr std::int64_t kRestartUnlessHandled = -514;
constexpr std::int64_t kLastRestart = -516;

struct WaitingCall {
  enum class Unit : std::uint8_t { kMilliseconds, kTimespec, kTimeval };

  std::int64_t number;
  std::size_t timeout;  // Which argument.
  Unit unit = Unit::kTimespec;
  std::int64_t on_timeout = 0;
};

constexpr std::array kWaitingCalls{
    WaitingCall{SYS_futex, 3, WaitingCall::Unit::kTimespec, -ETIMEDOUT},
    WaitingCall{SYS_poll, 2, WaitingCall::Unit::kMilliseconds},
    WaitingCall{SYS_epoll_wait, 3, WaitingCall::Unit::kMilliseconds},
    WaitingCall{SYS_epoll_pwait, 3, WaitingCall::Unit::kMilliseconds},
    WaitingCall{SYS_nanosleep, 0},
    WaitingCall{SYS_clock_nanosleep, 2},
    WaitingCall{SYS_epoll_pwait2, 3},
    WaitingCall{SYS_ppoll, 2},
    WaitingCall{SYS_select, 4, WaitingCall::Unit::kTimeval},
    WaitingCall{SYS_pselect6, 4},
    WaitingCall{SYS_rt_sigtimedwait, 2, WaitingCall::Unit::kTimespec, -EAGAIN},
};

const WaitingCall* WaitingCallOf(const SystemCall& call) {
  const int operation = call.Int(1) & FUTEX_CMD_MASK;
  if (call.number() == SYS_futex && operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET)
    return nullptr;
  if (call.number() == SYS_clock_nanosleep && !KindOfClock(call.Int(0))) return nullptr;
  const auto* found = std::ranges::find(kWaitingCalls, call.number(), &WaitingCall::number);
  return found != kWaitingCalls.end() ? found : nullptr;
}

std::optional<std::int64_t> TimeoutOf(const Tracee& tracee, const SystemCall& call,
                                      const WaitingCall& kind) {
  if (kind.unit == WaitingCall::Unit::kMilliseconds) return call.Int(kind.timeout) * kMillisecond;
  std::optional<timespec> time = tracee.Read<timespec>(call[kind.timeout]);
  if (!time) return std::nullopt;
  if (constexpr std::int64_t kMicroseconds = 1'000'000; kind.unit == WaitingCall::Unit::kTimeval) {
    if (__builtin_add_overflow(time->tv_sec, time->tv_nsec / kMicroseconds, &time->tv_sec))
      return std::nullopt;
    time->tv_nsec = time->tv_nsec % kMicroseconds * 1000;
  }
  return NanosecondsOf(*time);
}

// Nothing if the time-out is a span.
std::optional<ClockKind> ClockOfTimeout(const SystemCall& call) {
  if (call.number() == SYS_clock_nanosleep && (call.Int(1) & TIMER_ABSTIME) != 0)
    return KindOfClock(call.Int(0));
  if (call.number() != SYS_futex || (call.Int(1) & FUTEX_CMD_MASK) == FUTEX_WAIT)
    return std::nullopt;
  return (call.Int(1) & FUTEX_CLOCK_REALTIME) != 0 ? ClockKind::kWall : ClockKind::kMonotonic;
}

bool AreAlike(const SystemCall& one, const SystemCall& other) {
  for (std::size_t argument = 0; argument < 6; ++argument) {
    if (one[argument] != other[argument]) return false;
  }
  return one.number() == other.number() && one.registers.rip == other.registers.rip &&
         one.registers.rsp == other.registers.rsp;
}

}  // namespace

std::optional<TimedWait> TimedWait::Begin(const Tracee& tracee, SystemCall& call,
                                          const SharedPage& page,
                                          const std::optional<TimedWait>& last) {
  const WaitingCall* kind = WaitingCallOf(call);
  if (kind == nullptr) return std::nullopt;
  const std::optional<std::int64_t> timeout = TimeoutOf(tracee, call, *kind);
  const std::optional<ClockKind> clock = ClockOfTimeout(call);
  if (!timeout || (!clock && *timeout <= 0)) return std::nullopt;
  TimedWait wait(call);
  wait.end_ = MonotonicTimeOf(*timeout, clock, page);
  if (!clock && last && last->restarts_ && AreAlike(last->call_, call))
    wait.end_ = std::min(wait.end_, last->end_);
  wait.span_ = wait.end_ - page.monotonic;
  wait.deadline_ = DeadlineAt(wait.end_, page);
  if (clock && wait.span_ <= 0) {
    call.Return(kind->on_timeout);
  } else if (call.number() == SYS_nanosleep || call.number() == SYS_clock_nanosleep) {
    call.set_number(SYS_pause);
  } else {
    call.Set(kind->timeout, kind->unit == WaitingCall::Unit::kMilliseconds ? -1 : 0);
  }
  return wait;
}

SystemCall TimedWait::End(const Tracee& tracee, std::int64_t result, bool expired,
                          const SharedPage& page) {
  SystemCall call = call_;
  if (expired && WasInterrupted(result)) {
    WriteTimeLeft(tracee, 0, false);
    ClearDescriptorSets(tracee);
    call.Return(WaitingCallOf(call_)->on_timeout);
    return call;
  }
  // A call with a time-out is never restarted after a handler has run.
  restarts_ = WasInterrupted(result) && result != -EINTR;
  WriteTimeLeft(tracee, std::max<std::int64_t>(end_ - page.monotonic, 0), WasInterrupted(result));
  call.registers.rax = restarts_ ? kRestartUnlessHandled : result;
  return call;
}

void TimedWait::WriteTimeLeft(const Tracee& tracee, std::int64_t left, bool interrupted) const {
  const timespec time = TimespecOf(left);
  if (number() == SYS_select) tracee.Write(call_[4], timeval{time.tv_sec, time.tv_nsec / 1000});
  if (number() == SYS_pselect6) tracee.Write(call_[4], time);
  if (number() == SYS_ppoll) tracee.Write(call_[2], time);
  if (!interrupted || ClockOfTimeout(call_)) return;
  if (number() == SYS_nanosleep) tracee.Write(call_[1], time);
  if (number() == SYS_clock_nanosleep) tracee.Write(call_[3], time);
}

void TimedWait::ClearDescriptorSets(const Tracee& tracee) const {
  constexpr int kLargestSet = 1 << 20;
  if (number() != SYS_select && number() != SYS_pselect6) return;
  const std::vector<std::uint64_t> empty((std::clamp(call_.Int(0), 0, kLargestSet) + 63) / 64);
  for (const Address set : {call_[1], call_[2], call_[3]}) {
    if (set != 0) tracee.Write(set, empty.data(), empty.size() * sizeof(std::uint64_t));
  }
}

bool WasInterrupted(std::int64_t result) {
  return result == -EINTR || (result <= kFirstRestart && result >= kLastRestart);
}

}  // namespace growler::race

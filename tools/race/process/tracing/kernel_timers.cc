#include "tools/race/process/tracing/kernel_timers.h"

#include <algorithm>
#include <cerrno>

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "tools/race/process/tracing/thread_state.h"

namespace growler::race {
namespace {

constexpr auto kSetTicks = _IOW('T', 0, std::uint64_t);

// An unarmed timer keeps its interval, which is therefore free to hold the serial number.
bool HasSerial(const Tracee& tracee, int descriptor, std::int64_t serial) {
  return DescriptorField(tracee, descriptor, "it_interval:") == serial;
}

void SendSignal(pid_t process, int id, const sigevent& event) {
  if (event.sigev_notify == SIGEV_NONE) return;
  siginfo_t info{};
  info.si_signo = event.sigev_signo;
  info.si_code = SI_TIMER;
  info.si_timerid = id;
  info.si_value = event.sigev_value;
  if (event.sigev_notify == SIGEV_THREAD_ID) {
    syscall(SYS_rt_tgsigqueueinfo, process, event._sigev_un._tid, info.si_signo, &info);
  } else {
    syscall(SYS_rt_sigqueueinfo, process, info.si_signo, &info);
  }
}

}  // namespace

bool KernelTimers::Serve(const Tracee& tracee, pid_t process, SystemCall& call) {
  const std::int64_t number = call.number();
  if (number == SYS_alarm || number == SYS_setitimer || number == SYS_getitimer) {
    if (number == SYS_alarm || call.Int(0) == ITIMER_REAL) SetAlarm(tracee, process, call);
    return true;
  }
  if (number == SYS_timerfd_settime) {
    if (DescriptorField(tracee, call.Int(0), "clockid:")) call.Return(0);
    return true;
  }
  const bool gets = number == SYS_timer_gettime || number == SYS_timerfd_gettime;
  if (!gets && number != SYS_timer_settime && number != SYS_timer_delete) return false;
  const Kind kind = number == SYS_timerfd_gettime ? Kind::kDescriptor : Kind::kPosix;
  const auto timer = timers_.find({process, kind, call.Int(0)});
  if (timer == timers_.end()) return true;
  if (number == SYS_timer_delete) {
    timers_.erase(timer);
  } else if (!gets) {
    Set(tracee, timer->second, call);
  } else if (kind == Kind::kPosix || HasSerial(tracee, call.Int(0), timer->second.serial)) {
    call.Return(tracee.Write(call[1], SettingOf(timer->second)) ? 0 : -EFAULT);
  }
  return true;
}

void KernelTimers::NoteCreated(const Tracee& tracee, pid_t process, const SystemCall& call) {
  const std::optional<ClockKind> clock = KindOfClock(call.Int(0));
  const std::optional<int> id = tracee.Read<int>(call[2]);
  if (call.result() != 0 || !clock || !id) return;
  sigevent usual{};
  usual.sigev_value.sival_int = *id;
  usual.sigev_signo = SIGALRM;
  usual.sigev_notify = SIGEV_SIGNAL;
  timers_[{process, Kind::kPosix, *id}] = {.clock = *clock,
                                           .event = tracee.Read<sigevent>(call[1]).value_or(usual)};
}

void KernelTimers::NoteExec(const Tracee& tracee, std::optional<Address> code) {
  const pid_t process = tracee.id();
  proxies_.erase(process);
  std::erase_if(timers_, [&](const auto& entry) {
    const auto [owner, kind, id] = entry.first;
    return owner == process && kind != Kind::kAlarm &&
           (kind == Kind::kPosix || !HasSerial(tracee, id, entry.second.serial));
  });
  const auto kept = timers_.lower_bound({process, Kind::kDescriptor, 0});
  if (!code || kept == timers_.end() || std::get<0>(kept->first) != process) return;
  const SystemCall start = tracee.Call();
  ProxyIn(tracee, process, *code);
  tracee.Set(start);
}

void KernelTimers::Forget(pid_t process) {
  proxies_.erase(process);
  std::erase_if(timers_, [&](const auto& entry) { return std::get<0>(entry.first) == process; });
}

void KernelTimers::ForgetAll() {
  proxies_.clear();
  timers_.clear();
}

const ProxyThread* KernelTimers::ProxyIn(const Tracee& tracee, pid_t process, Address code) {
  if (const auto known = proxies_.find(process); known != proxies_.end()) return &known->second;
  const std::optional<ProxyThread> added = ProxyThread::AddTo(tracee, stops_, code);
  return added ? &proxies_.emplace(process, *added).first->second : nullptr;
}

bool KernelTimers::AddTicks(pid_t process, int descriptor, std::int64_t serial,
                            std::uint64_t ticks) {
  const auto found = proxies_.find(process);
  if (found == proxies_.end()) return false;
  const ProxyThread& proxy = found->second;
  if (!HasSerial(proxy.tracee(), descriptor, serial)) {  // It may have a duplicate.
    const std::map<int, std::string> all = OpenDescriptors(proxy.tracee());
    const auto duplicate = std::ranges::find_if(
        all, [&](const auto& each) { return HasSerial(proxy.tracee(), each.first, serial); });
    if (duplicate == all.end()) return false;
    descriptor = duplicate->first;
  }
  ticks += DescriptorField(proxy.tracee(), descriptor, "ticks:").value_or(0);
  return proxy.Call(stops_, SYS_ioctl,
                    {static_cast<std::uint64_t>(descriptor), kSetTicks, proxy.Pass(ticks)}) == 0;
}

void KernelTimers::Fire(const Key& key) {
  const auto [process, kind, id] = key;
  Timer& timer = timers_.at(key);
  const std::int64_t late = std::max<std::int64_t>(page_.monotonic - timer.end, 0);
  const std::int64_t ticks = timer.interval > 0 ? 1 + (late / timer.interval) : 1;
  timer.end = timer.interval > 0 ? timer.end + (ticks * timer.interval) : 0;
  timer.deadline = DeadlineAt(timer.end, page_);
  timer.real_deadline = 0;
  if (kind == Kind::kAlarm) kill(process, SIGALRM);
  if (kind == Kind::kPosix) SendSignal(process, id, timer.event);
  if (kind == Kind::kDescriptor && !AddTicks(process, id, timer.serial, ticks)) timers_.erase(key);
}

itimerspec KernelTimers::SettingOf(const Timer& timer) const {
  if (timer.end == 0) return {};
  return {TimespecOf(timer.interval), TimespecOf(std::max(timer.end - page_.monotonic, kTick))};
}

bool KernelTimers::Arm(Timer& timer, const itimerspec& setting, bool is_absolute) const {
  const std::optional<std::int64_t> value = NanosecondsOf(setting.it_value);
  const std::optional<std::int64_t> interval = NanosecondsOf(setting.it_interval);
  if (!value || !interval) return false;
  const auto clock = is_absolute ? std::optional(timer.clock) : std::nullopt;
  timer.end = *value == 0 ? 0 : std::max<std::int64_t>(MonotonicTimeOf(*value, clock, page_), 1);
  timer.deadline = DeadlineAt(timer.end, page_);
  timer.interval = *interval;
  timer.real_deadline = 0;
  return true;
}

void KernelTimers::SetAlarm(const Tracee& tracee, pid_t process, SystemCall& call) {
  const auto precise = [](const timeval& time) {
    return timespec{time.tv_sec, std::clamp<std::int64_t>(time.tv_usec, -1, kSecond) * 1000};
  };
  const auto coarse = [](const timespec& time) {
    return timeval{time.tv_sec, time.tv_nsec / 1000};
  };
  Timer& timer = timers_[{process, Kind::kAlarm, 0}];
  const itimerspec before = SettingOf(timer);
  const itimerval shown{coarse(before.it_interval), coarse(before.it_value)};
  if (call.number() == SYS_alarm) {
    Arm(timer, {.it_value = {static_cast<unsigned>(call.Int(0))}}, false);
    call.Return(before.it_value.tv_sec + (before.it_value.tv_nsec > 0 ? 1 : 0));
  } else if (call.number() == SYS_getitimer) {
    call.Return(tracee.Write(call[1], shown) ? 0 : -EFAULT);
  } else {
    const itimerval setting = tracee.Read<itimerval>(call[1]).value_or(itimerval());
    tracee.Write(call[2], shown);
    const bool valid = Arm(timer, {precise(setting.it_interval), precise(setting.it_value)}, false);
    call.Return(valid ? 0 : -EINVAL);
  }
}

void KernelTimers::SetDescriptor(const Tracee& tracee, pid_t process, SystemCall& call) {
  const std::optional<std::int64_t> clock = DescriptorField(tracee, call.Int(0), "clockid:");
  if (!clock) return;
  const ProxyThread* proxy =
      ProxyIn(tracee, process, call.registers.rip - kSyscallInstructionBytes);
  if (proxy == nullptr) return call.Return(-ENOMEM);
  Timer& timer = timers_[{process, Kind::kDescriptor, call.Int(0)}];
  if (!HasSerial(tracee, call.Int(0), timer.serial)) timer = {};
  timer.clock = KindOfClock(static_cast<clockid_t>(*clock)).value_or(ClockKind::kMonotonic);
  timer.serial = ++serials_;
  const itimerspec unarmed{.it_interval = {timer.serial}};
  proxy->Call(stops_, SYS_timerfd_settime, {call[0], 0, proxy->Pass(unarmed)});
  Set(tracee, timer, call);
}

void KernelTimers::Set(const Tracee& tracee, Timer& timer, SystemCall& call) const {
  const std::optional<itimerspec> setting = tracee.Read<itimerspec>(call[2]);
  tracee.Write(call[3], SettingOf(timer));
  call.Return(setting && Arm(timer, *setting, (call.Int(1) & TIMER_ABSTIME) != 0) ? 0 : -EINVAL);
}

}  // namespace growler::race

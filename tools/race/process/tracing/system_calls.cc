#include "tools/race/process/tracing/system_calls.h"

#include <algorithm>
#include <cerrno>
#include <string>
#include <vector>

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "tools/race/process/tracing/clock_reads.h"
#include "tools/race/process/tracing/effects.h"
#include "tools/race/process/tracing/filter.h"

namespace growler::race {

void SystemCalls::OnEntry(Thread& thread) {
  const Tracee& tracee = thread.tracee;
  const SystemCall entered = tracee.Call();
  SystemCall call = entered;
  thread.expired = false;
  thread.deadline.reset();
  if (ServeClockRead(tracee, call, page_) || ServeRandom(thread, call)) {
    tracee.Set(call);
    return tracee.Resume();
  }
  const std::optional<FileUse> use = FileUseOf(tracee, call, settings_);
  if (use == FileUse::kHarmless) return tracee.Resume();
  if (use != FileUse::kOpensRandom && hooks_.fork(thread, call)) return;

  if (use == FileUse::kChangesWarehouse) page_.effects |= SharedPage::kInWarehouse;
  if (use == FileUse::kChangesOutside) page_.effects |= SharedPage::kOutside;
  bool stops_at_exit = use == FileUse::kOpensRandom || call.number() == SYS_timer_create;
  if (const auto wait = TimedWait::Begin(tracee, call, page_, thread.wait)) {
    thread.wait = wait;
    stops_at_exit = call.number() >= 0;
    if (stops_at_exit) watch_.NoteWait(thread, *wait);
  } else if (timers_.Serve(tracee, thread.process, call)) {
    stops_at_exit = call.number() == SYS_timerfd_settime;
  } else {
    ServeOther(thread, call);
  }
  tracee.Set(call);
  if (!stops_at_exit) return tracee.Resume();
  thread.entered = entered;
  tracee.ResumeToExit();
}

// Go moves its goroutines from thread to thread.
bool SystemCalls::ServeRandom(Thread& thread, SystemCall& call) {
  constexpr std::size_t kMostBytes = 1U << 20U;
  const bool is_read = call.number() == SYS_read;
  const std::string device = is_read ? thread.tracee.Target(call.Int(0)) : "";
  if (call.number() != SYS_getrandom && device != "/dev/urandom" && device != "/dev/random")
    return false;
  Process& process = threads_.processes[thread.process];
  RandomStream& random =
      is_read || process.runtime == Runtime::kGo ? process.random : thread.random;
  std::vector<std::byte> bytes(std::min<std::size_t>(call[is_read ? 2 : 1], kMostBytes));
  random.Fill(bytes, page_);
  const bool written = thread.tracee.Write(call[is_read ? 1 : 0], bytes.data(), bytes.size());
  call.Return(written ? std::ssize(bytes) : -EFAULT);
  return true;
}

void SystemCalls::ServeOther(const Thread& thread, SystemCall& call) {
  const Tracee& tracee = thread.tracee;
  if (call.number() == SYS_connect && ConnectsOutside(tracee, call, settings_.port)) {
    page_.effects |= SharedPage::kOutside;
    watch_.NoteOutsideSocket(tracee.Target(call.Int(0)));
  } else if (call.number() == SYS_setsockopt) {
    const timeval time = tracee.Read<timeval>(call[3]).value_or(timeval{-1});
    const auto timeout = NanosecondsOf({time.tv_sec, static_cast<int>(time.tv_usec) * kTick});
    if (!timeout) return;
    watch_.NoteReceiveTimeout(tracee.Target(call.Int(0)), *timeout);
    call.Return(0);
  } else if (call.number() == SYS_kill || call.number() == SYS_tgkill) {
    call.Set(0, hooks_.present_id(call.Int(0)));
    if (call.number() == SYS_tgkill) call.Set(1, hooks_.present_id(call.Int(1)));
  }
}

void SystemCalls::OnExit(Thread& thread) {
  const Tracee& tracee = thread.tracee;
  const bool expired = std::exchange(thread.expired, false);
  const bool waited = expired || thread.deadline;
  thread.deadline.reset();
  if (std::optional<SystemCall> call = std::exchange(thread.entered, std::nullopt)) {
    const std::int64_t result = tracee.Call().result();
    call->registers.rax = result;
    if (waited) {
      if (!expired) watch_.NoteWoken();
      call = thread.wait.value().End(tracee, result, expired, page_);
    } else if (call->number() == SYS_timer_create) {
      timers_.NoteCreated(tracee, thread.process, *call);
    } else if (call->number() != SYS_timerfd_settime && result >= 0) {
      call->Return(MoveRandomDescriptor(tracee, *call));
    }
    tracee.Set(*call);
  }
  tracee.Resume();
}

std::int64_t SystemCalls::MoveRandomDescriptor(const Tracee& tracee, const SystemCall& call) {
  const Address code = call.registers.rip - kSyscallInstructionBytes;
  const std::uint64_t opened = call.result();
  const bool closes = (call[call.number() == SYS_open ? 1 : 2] & O_CLOEXEC) != 0;
  const std::uint64_t mask = tracee.BlockSignals();
  const std::uint64_t duplicate = closes ? F_DUPFD_CLOEXEC : F_DUPFD;
  const std::int64_t moved =
      tracee.Inject(stops_, code, SYS_fcntl, {opened, duplicate, kFirstRandomDescriptor});
  if (moved >= 0) tracee.Inject(stops_, code, SYS_close, {opened});
  tracee.BlockSignals(mask);
  return moved >= 0 ? moved : call.result();
}

void SystemCalls::TimeOutReceive(Thread& thread) {
  if (!std::exchange(thread.expired, false)) return;
  SystemCall call = thread.tracee.Call();
  if (!Receives(call) || !WasInterrupted(call.result())) return;
  call.Return(-EAGAIN);
  thread.tracee.Set(call);
}

}  // namespace growler::race

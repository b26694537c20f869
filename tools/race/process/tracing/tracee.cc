#include "tools/race/process/tracing/tracee.h"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <filesystem>

#include <fmt/core.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

namespace growler::race {
namespace {

constexpr std::array kArgumentRegisters{&Registers::rdi, &Registers::rsi, &Registers::rdx,
                                        &Registers::r10, &Registers::r8,  &Registers::r9};

iovec RemoteRange(Address address, std::size_t size) {
  return {reinterpret_cast<void*>(address), size};  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

std::uint64_t SystemCall::operator[](std::size_t argument) const {
  return registers.*kArgumentRegisters.at(argument);
}

void SystemCall::Set(std::size_t argument, std::uint64_t value) {
  registers.*kArgumentRegisters.at(argument) = value;
}

void SystemCall::Return(std::int64_t value) {
  set_number(-1);
  registers.rax = value;
}

void SystemCall::Rewind() {
  Return(number());
  registers.rip -= kSyscallInstructionBytes;
}

std::optional<Stops::Stop> Stops::Next(bool wait) {
  Stop stop{};
  if (!put_off_.empty()) {
    stop = put_off_.front();
    put_off_.pop_front();
    return stop;
  }
  stop.thread = waitpid(-1, &stop.status, wait ? __WALL : __WALL | WNOHANG);
  return stop.thread > 0 ? std::optional(stop) : std::nullopt;
}

bool Stops::any() const {
  siginfo_t info{};
  waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL);
  return !put_off_.empty() || info.si_pid != 0;
}

// It waits for all, since a first thread's end shows only after the others have been reaped.
std::optional<int> Stops::Of(pid_t thread) {
  for (;;) {
    const auto found = std::ranges::find(put_off_, thread, &Stop::thread);
    if (found != put_off_.end()) {
      const int status = found->status;
      if (!WIFSTOPPED(status)) return std::nullopt;
      put_off_.erase(found);
      return status;
    }
    Stop stop{};
    stop.thread = waitpid(-1, &stop.status, __WALL);
    if (stop.thread < 0) return std::nullopt;
    put_off_.push_back(stop);
  }
}

std::string Tracee::Path(std::string_view name) const {
  return fmt::format("/proc/{0}/task/{0}/{1}", id_, name);
}

std::string Tracee::Target(int descriptor) const {
  std::error_code closed;
  return std::filesystem::read_symlink(Path(fmt::format("fd/{}", descriptor)), closed);
}

bool Tracee::Read(Address from, void* to, std::size_t size) const {
  const iovec local{to, size};
  const iovec remote = RemoteRange(from, size);
  return process_vm_readv(id_, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(size);
}

bool Tracee::Write(Address to, const void* from, std::size_t size) const {
  const iovec local{const_cast<void*>(from), size};
  const iovec remote = RemoteRange(to, size);
  return process_vm_writev(id_, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(size);
}

// The page after its end may not be mapped.
std::string Tracee::ReadText(Address from) const {
  constexpr std::size_t kPiece = 256;
  std::string text;
  for (std::array<char, kPiece> piece; text.size() < PATH_MAX;) {
    const std::size_t size = kPiece - ((from + text.size()) % kPiece);
    if (!Read(from + text.size(), piece.data(), size)) break;
    const std::string_view read(piece.data(), size);
    text += read.substr(0, read.find('\0'));
    if (read.find('\0') != std::string_view::npos) break;
  }
  return text;
}

void Tracee::Interrupt() const { ptrace(PTRACE_INTERRUPT, id_, nullptr, nullptr); }

SystemCall Tracee::Call() const {
  SystemCall call;
  if (ptrace(PTRACE_GETREGS, id_, nullptr, &call.registers) != 0) call.Return(-ESRCH);
  return call;
}

void Tracee::Set(const SystemCall& call) const {
  ptrace(PTRACE_SETREGS, id_, nullptr, &call.registers);
}

void Tracee::Resume(int signal) const { ptrace(PTRACE_CONT, id_, nullptr, std::int64_t{signal}); }

void Tracee::ResumeToExit() const { ptrace(PTRACE_SYSCALL, id_, nullptr, nullptr); }

bool Tracee::RunToExit(Stops& stops) const {
  for (;;) {
    ResumeToExit();
    const std::optional<int> status = stops.Of(id_);
    if (!status || IsSyscallStop(*status)) return status.has_value();
  }
}

std::uint64_t Tracee::BlockSignals(std::uint64_t mask) const {
  std::uint64_t before = 0;
  ptrace(PTRACE_GETSIGMASK, id_, sizeof before, &before);
  ptrace(PTRACE_SETSIGMASK, id_, sizeof mask, &mask);
  return before;
}

std::int64_t Tracee::Inject(Stops& stops, Address instruction, std::int64_t number,
                            const std::array<std::uint64_t, 6>& arguments) const {
  SystemCall call = Call();
  call.Return(number);
  call.registers.rip = instruction;
  for (std::size_t i = 0; i < arguments.size(); ++i) call.Set(i, arguments.at(i));
  Set(call);
  const bool entered = RunToExit(stops);  // The first stop is at its entry.
  return entered && RunToExit(stops) ? Call().result() : -ESRCH;
}

bool IsSyscallStop(int status) {
  return WIFSTOPPED(status) && WSTOPSIG(status) == (SIGTRAP | 0x80);
}

}  // namespace growler::race

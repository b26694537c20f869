#include "tools/race/process/tracing/fork_template.h"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "tools/race/process/tracing/effects.h"

namespace growler::race {

bool ForkTemplate::IsPossible(const Tracee& tracee, const SupervisorSettings& settings) {
  for (const auto& [descriptor, target] : OpenDescriptors(tracee)) {
    const bool is_inherited = target == Tracee(getpid()).Target(descriptor);
    if (!is_inherited && target != "/dev/null" && !IsRandomDevice(target)) return false;
  }
  // Each schedule has new folders in the warehouse.
  std::error_code error;
  const std::string folder = std::filesystem::read_symlink(tracee.Path("cwd"), error);
  if (error || folder.starts_with(settings.warehouse)) return false;
  std::ifstream mappings(tracee.Path("maps"));
  for (std::string line; std::getline(mappings, line);) {
    if (line.find(" rw-s ") != std::string::npos) return false;
  }
  return true;
}

bool ForkTemplate::IsForkTest(const Tracee& tracee, const SystemCall& call) {
  if (call.number() != SYS_getpid) return false;
  const std::optional<Address> caller =
      tracee.Read<Address>(call.registers.rsp);  // It has no frame.
  std::ifstream mappings(tracee.Path("maps"));
  for (std::string line; caller && std::getline(mappings, line);) {
    std::string_view rest = line;
    const auto begin = ParseNumber<Address>(TakeUntil("-", rest), 16);
    if (begin <= caller && caller < ParseNumber<Address>(TakeUntil(" ", rest), 16))
      return rest.find("/libcrypto") != std::string_view::npos ||
             rest.find("/libarrow") != std::string_view::npos;  // It has a copy of its own.
  }
  return false;
}

std::optional<ForkTemplate> ForkTemplate::Of(const Thread& thread, const Process& process,
                                             SystemCall call, Stops& stops) {
  ForkTemplate made(thread, process, call);
  made.call_.Rewind();
  made.signal_mask_ = thread.tracee.BlockSignals();
  call.Return(0);
  thread.tracee.Set(call);
  return thread.tracee.RunToExit(stops) ? std::optional(made) : std::nullopt;
}

std::optional<Tracee> ForkTemplate::Copy(Stops& stops) const {
  const std::int64_t id =
      tracee_.Inject(stops, call_.registers.rip, SYS_clone, {CLONE_PARENT | SIGCHLD});
  const Tracee copy(static_cast<pid_t>(id));
  if (id <= 0 || !stops.Of(copy.id())) return std::nullopt;
  setpgid(copy.id(), copy.id());
  copy.Set(call_);
  copy.BlockSignals(signal_mask_);
  return copy;
}

}  // namespace growler::race

#include "tools/race/process/tracing/fork_template.h"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/parse_number.h"

namespace growler::race {

bool ForkTemplate::IsPossible(const Tracee& tracee, const SupervisorSettings& settings) {
  namespace fs = std::filesystem;
  std::error_code error;
  for (fs::directory_iterator entry(tracee.Path("fd"), error), end; !error && entry != end;
       entry.increment(error)) {
    const int descriptor = ParseNumber<int>(entry->path().filename().native()).value_or(-1);
    const std::string target = tracee.Target(descriptor);
    const bool is_inherited = target == Tracee(getpid()).Target(descriptor);
    if (!is_inherited && target != "/dev/null" && target != "/dev/urandom") return false;
  }
  // Each schedule has new folders in the warehouse.
  if (error || fs::read_symlink(tracee.Path("cwd"), error).native().starts_with(settings.warehouse))
    return false;
  std::ifstream mappings(tracee.Path("maps"));
  for (std::string line; std::getline(mappings, line);) {
    if (line.find(" rw-s ") != std::string::npos) return false;
  }
  return true;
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

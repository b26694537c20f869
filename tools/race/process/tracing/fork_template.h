#pragma once

#include <cstdint>
#include <optional>

#include "tools/race/process/tracing/threads.h"

namespace growler::race {

// A process that has done nothing but start up, and stays stopped. A copy of it takes the place of
// another start, and goes on with the system call at which it was stopped.
class ForkTemplate {
 public:
  // Whether a copy would share nothing with it that any start would not.
  static bool IsPossible(const Tracee& tracee, const SupervisorSettings& settings);
  // Whether it is a getpid by which OpenSSL only looks for a fork, as it does many times in a
  // start.
  static bool IsForkTest(const Tracee& tracee, const SystemCall& call);
  // The thread is alone in its process, and is stopped at the entry of `call`.
  static std::optional<ForkTemplate> Of(const Thread& thread, const Process& process,
                                        SystemCall call, Stops& stops);

  // A child of this process, which is stopped. Nothing if the template has been killed.
  std::optional<Tracee> Copy(Stops& stops) const;

  [[nodiscard]] pid_t id() const { return tracee_.id(); }
  [[nodiscard]] const RandomStream& random() const { return random_; }
  [[nodiscard]] const Process& process() const { return process_; }

 private:
  ForkTemplate(const Thread& thread, const Process& process, const SystemCall& call)
      : tracee_(thread.tracee), random_(thread.random), process_(process), call_(call) {}

  Tracee tracee_;
  RandomStream random_;
  Process process_;
  SystemCall call_;
  std::uint64_t signal_mask_ = 0;
};

}  // namespace growler::race

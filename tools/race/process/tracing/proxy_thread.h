#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tools/race/process/tracing/tracee.h"

namespace growler::race {

// A thread that the supervisor adds to a process, to make system calls on its descriptors. It is
// stopped at all other times, and ends when the process exits or calls exec. A copy of a descriptor
// would do, but Docker's default profile refuses pidfd_getfd.
class ProxyThread {
 public:
  // The tracee is at the exit of a system call, and the caller restores its registers. `code` is
  // the address of a `syscall` instruction.
  static std::optional<ProxyThread> AddTo(const Tracee& tracee, Stops& stops, Address code);

  // Where the process can read a copy of the value, until the next call.
  template <typename T>
  [[nodiscard]] Address Pass(const T& value) const {
    tracee_.Write(scratch_, value);
    return scratch_;
  }
  std::int64_t Call(Stops& stops, std::int64_t number,
                    const std::array<std::uint64_t, 6>& arguments) const {
    return tracee_.Inject(stops, code_, number, arguments);
  }
  [[nodiscard]] const Tracee& tracee() const { return tracee_; }

 private:
  ProxyThread(Tracee tracee, Address code) : tracee_(tracee), code_(code) {}

  Tracee tracee_;
  Address code_;
  Address scratch_ = 0;
};

}  // namespace growler::race

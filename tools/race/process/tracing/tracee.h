// ptrace on x86-64.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include <sys/types.h>
#include <sys/user.h>

namespace growler::race {

using Registers = user_regs_struct;
using Address = std::uint64_t;

// A system call as a thread has entered it.
struct SystemCall {
  Registers registers{};

  [[nodiscard]] std::int64_t number() const {
    return static_cast<std::int64_t>(registers.orig_rax);
  }
  [[nodiscard]] std::int64_t result() const { return static_cast<std::int64_t>(registers.rax); }
  [[nodiscard]] std::uint64_t operator[](std::size_t argument) const;
  // For an argument of type int, whose upper half means nothing.
  [[nodiscard]] int Int(std::size_t argument) const { return static_cast<int>((*this)[argument]); }

  void set_number(std::int64_t number) { registers.orig_rax = number; }
  void Set(std::size_t argument, std::uint64_t value);
  // At its entry the kernel then skips it, and at its exit does not restart it.
  void Return(std::int64_t value);
  // At its exit: the thread will make it again.
  void Rewind();
};

// What wait reports of the tracees.
class Stops {
 public:
  struct Stop {
    pid_t thread;
    int status;
  };

  std::optional<Stop> Next(bool wait);
  [[nodiscard]] bool any() const;
  // Waits for a stop of that thread. Nothing if it has ended, which Next then reports.
  std::optional<int> Of(pid_t thread);

 private:
  std::deque<Stop> put_off_;
};

// One thread. A call on a thread that has been killed does nothing.
class Tracee {
 public:
  explicit Tracee(pid_t id) : id_(id) {}

  [[nodiscard]] pid_t id() const { return id_; }
  // A file of its folder in /proc.
  [[nodiscard]] std::string Path(std::string_view name) const;
  // What the descriptor is open on, as /proc gives it.
  [[nodiscard]] std::string Target(int descriptor) const;

  bool Read(Address from, void* to, std::size_t size) const;
  bool Write(Address to, const void* from, std::size_t size) const;
  template <typename T>
  [[nodiscard]] std::optional<T> Read(Address from) const {
    T value{};
    return Read(from, &value, sizeof value) ? std::optional(value) : std::nullopt;
  }
  template <typename T>
  bool Write(Address to, const T& value) const {
    return to != 0 && Write(to, &value, sizeof value);
  }
  [[nodiscard]] std::string ReadText(Address from) const;

  // It then stops, even if it sleeps.
  void Interrupt() const;

  // The rest is for one that is stopped.
  [[nodiscard]] SystemCall Call() const;
  void Set(const SystemCall& call) const;
  void Resume(int signal = 0) const;
  // It stops again as its system call returns.
  void ResumeToExit() const;
  // Waits for that. False if it ended.
  bool RunToExit(Stops& stops) const;
  // Returns the signals that it blocked before.
  std::uint64_t BlockSignals(std::uint64_t mask = ~std::uint64_t{0}) const;
  // At the exit of a system call, with signals blocked: makes another with the `syscall`
  // instruction at that address. The caller restores the registers.
  std::int64_t Inject(Stops& stops, Address instruction, std::int64_t number,
                      const std::array<std::uint64_t, 6>& arguments) const;

 private:
  pid_t id_;
};

inline constexpr Address kSyscallInstructionBytes = 2;

bool IsSyscallStop(int status);

}  // namespace growler::race

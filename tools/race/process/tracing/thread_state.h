// What /proc tells of a thread that is not stopped.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/os/file_descriptor.h"
#include "tools/race/process/tracing/tracee.h"

namespace growler::race {

class ThreadState {
 public:
  explicit ThreadState(Tracee tracee) : tracee_(tracee) {}

  // Whether it sleeps in a system call, or has ended before the rest of its process.
  bool IsAsleep();
  // These three are as of IsAsleep.
  [[nodiscard]] const SystemCall& call() const { return call_; }
  // Whether it is one of the threads with which a JVM collects, compiles and keeps statistics.
  [[nodiscard]] bool is_housekeeper() const { return is_housekeeper_; }
  // The one of them that stops the others.
  [[nodiscard]] bool is_vm_thread() const { return is_vm_thread_; }

  // Those that the call waits to read from or write to.
  [[nodiscard]] std::vector<int> AwaitedDescriptors() const;
  // It changes whenever the thread runs.
  [[nodiscard]] std::string RunCount() const;

 private:
  Tracee tracee_;
  Descriptor stat_;
  Descriptor syscall_;
  SystemCall call_;
  bool is_housekeeper_ = false;
  bool is_vm_thread_ = false;
};

// Whether the call, if it waits, does so for data or a connection on its first argument.
bool Receives(const SystemCall& call);

// Each with its Tracee::Target.
std::map<int, std::string> OpenDescriptors(const Tracee& tracee);

// The first number in what /proc says of the descriptor, by its label.
std::optional<std::int64_t> DescriptorField(const Tracee& tracee, int descriptor,
                                            std::string_view label);

}  // namespace growler::race

#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <sys/types.h>

#include "tools/race/process/protocol.h"

namespace growler::race {

// The processes of one command, as its supervisor sees them.
class ProcessTree {
 public:
  virtual ~ProcessTree() = default;

  virtual void Obey(const Order& order) = 0;
  // After SIGCHLD, or once patience() has passed.
  virtual void Work() = 0;
  // Empty if only a signal or an order can give it work.
  [[nodiscard]] virtual std::optional<std::chrono::nanoseconds> patience() const = 0;
};

// One that owns their clock and randomness. It ends this process if the system does not allow that.
std::unique_ptr<ProcessTree> NewTracedTree(const SupervisorSettings& settings);

// These three are the supervisor's, for its tree.
void Notify(const Notice& notice);
// `prepare` runs in the new process, just before the shell does.
pid_t StartShell(const std::string& command, const std::function<void()>& prepare);
[[noreturn]] void GiveUp(const char* action);

}  // namespace growler::race

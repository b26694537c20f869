// Each command runs under a supervisor: a second process of this binary, which ends all that the
// command started, even a daemon, when the command ends or Growler does.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/race/process/protocol.h"

namespace growler::race {

inline constexpr std::string_view kSupervisorFlag = "--internal-supervisor";

// Those that follow the flag.
std::vector<std::string> SupervisorArguments(const SupervisorSettings& settings);

// Obeys the orders on its lifeline until that closes.
[[noreturn]] void RunSupervisor(std::span<const std::string> arguments);

}  // namespace growler::race

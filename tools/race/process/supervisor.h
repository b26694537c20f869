// Each command runs under a supervisor: a second process of this binary, which ends all that the
// command started, even a daemon, when the command ends or Growler does.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace growler::race {

inline constexpr std::string_view kSupervisorFlag = "--internal-keeper";
// A socket that only Growler has the other end of.
inline constexpr int kLifeline = 3;

// The arguments after the flag are COMMAND [FOLDER PATH]: the command then finds FOLDER at PATH.
// Ends as the command's shell did: with its exit status, or of its signal.
[[noreturn]] void RunSupervisor(std::span<const std::string> arguments);

}  // namespace growler::race

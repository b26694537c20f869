// Making a failing run smaller by editing its choices.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "sim/runtime/scheduler.h"

namespace growler::sim {

// Replays edited choices. If the run still fails in the same way, returns those that it truly made.
using Retrial = std::function<std::optional<Schedule>(const Schedule&)>;

// A failing run from which no single edit takes a fault, a switch of actor or a step.
// `adopted` is called each time that the run of the last retrial becomes the best so far.
Schedule Shrink(Schedule failing, const Retrial& retry, const std::function<void()>& adopted);

// The choices of each step, which begin with its actor.
std::vector<Schedule> StepsOf(const Schedule& schedule);
Schedule Joined(const std::vector<Schedule>& steps);

std::size_t FaultsIn(const Schedule& schedule);
std::size_t SwitchesIn(const Schedule& schedule);

}  // namespace growler::sim

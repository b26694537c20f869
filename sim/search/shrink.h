// Making a failing run smaller by editing its choices.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "sim/runtime/scheduler.h"

namespace growler::sim {

// Replays edited choices. If the run still fails in the same way, returns those that it truly made.
using Retrial = std::function<std::optional<Choices>(const Choices&)>;

// A failing run from which no single edit takes a fault, a switch of actor or a step.
Choices Shrink(Choices failing, const Retrial& retry);

// The choices of each step, which begin with its actor.
std::vector<Choices> StepsOf(const Choices& choices);
Choices Joined(const std::vector<Choices>& steps);

std::size_t FaultsIn(const Choices& choices);
std::size_t SwitchesIn(const Choices& choices);

}  // namespace growler::sim

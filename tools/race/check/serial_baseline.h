#pragma once

#include <vector>

#include "tools/race/check/checker.h"
#include "tools/race/run/stable_keys.h"

namespace growler::race {

// What two runs without a race, in opposite orders, show about the actors.
struct SerialBaseline {
  std::vector<Run> runs;  // Checked, and without those in which an actor waits in vain.
  StableKeys keys;
  Gating gating;           // For races.
  sim::PollBounds bounds;  // With room for all that the actors did here.
  std::size_t steps = 0;
};

// An error if an actor never calls its endpoint.
Result<SerialBaseline> RunSerialBaseline(const Fixture& fixture, Checker& checker);

}  // namespace growler::race

#pragma once

#include <set>
#include <string>
#include <vector>

#include "tools/race/check/checker.h"
#include "tools/race/run/stable_keys.h"

namespace growler::race {

// What the actors of a run did, short of the values that they sent.
struct Conduct {
  std::vector<std::string> outlines;  // Of the steps other than polls, and then the exit statuses.
  std::set<std::string> keys;
};

Conduct ConductOf(const Run& run, const sim::Footprint& touched);

// What two runs without a race, in opposite orders, show about the actors.
struct SerialBaseline {
  std::vector<Run> runs;  // Checked, and without those in which an actor waits in vain.
  SerialOrder first_order;
  Conduct first_conduct;
  StableKeys keys;
  Gating gating;           // For races.
  sim::PollBounds bounds;  // With room for all that the actors did here.
  std::size_t steps = 0;
};

// An error if an actor never calls its endpoint.
Result<SerialBaseline> RunSerialBaseline(const Fixture& fixture, Checker& checker);

}  // namespace growler::race

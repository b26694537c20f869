#pragma once

#include "sim/report/timeline.h"
#include "tools/race/run/execution.h"

namespace growler::race {

// With ids numbered, and with how each actor ended.
sim::Timeline TimelineOf(const Run& run, const Scenario& scenario, const Normalizer& normalizer);

inline constexpr const char* kOracleNote =
    "This finding rests on the serial oracle. If the difference is only bookkeeping, give a "
    "check.";
inline constexpr const char* kTwinsNote =
    "An actor had similar requests in flight at once. Growler cannot tell those apart, so it may "
    "miss "
    "an order, and a replay may differ.";

std::string RefusalText(const std::string& program, const std::string& what);

// What any verdict on the scenario takes for granted.
std::vector<std::string> AssumptionsOf(const Scenario& scenario);

// For a scenario that has a fallback.
std::string FallbackText(const Scenario& scenario);

}  // namespace growler::race

// The steps of a run, in words that can be compared with those of another.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/race/run/execution.h"

namespace growler::race {

struct StepWords {
  std::string outline;  // Who called what on which tables, and the error if there was one.
  std::string request;  // In full, with its ids blanked. Empty if it has others that are random.
};

// Of a run that polls without end, only those before that.
std::vector<StepWords> WordsOfSteps(const Run& run, const Normalizer& normalizer);

std::vector<std::string> OutlinesOf(const sim::Log& log);
// One actor's requests other than polls, whichever slot they had, and then its exit.
std::vector<std::string> OutlinesOf(const Run& run, const Scenario& scenario, std::size_t actor);

}  // namespace growler::race

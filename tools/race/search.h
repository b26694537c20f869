#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/runtime/fault_counts.h"
#include "tools/race/check/checker.h"

namespace growler::race {

// But for the counts of schedules, successes and faults, it takes in the first two serial runs.
struct Stats {
  struct Actor {
    std::uint64_t successes = 0;
    bool ever_succeeded = false;
    std::optional<ExitInfo> failure;  // Its last.
    bool truncated = false;           // Its output was, in some run.
  };

  std::uint64_t schedules = 0;
  std::vector<Actor> actors;
  sim::FaultCounts faults;
  RefusalsByProgram refusals;  // In the set-up, and in the runs without a violation.
  std::optional<std::string> doubt;
  bool had_twins = false;
  bool changed_files = false;
};

struct SearchResult {
  Stats stats;
  std::optional<Finding> finding;  // The first violation, as it was found.
  // The rest up to the times is for a search without one. Why it left schedules out, if it did:
  std::vector<std::string> gaps;
  std::optional<std::size_t> faults_covered;  // Exhaustive: all schedules with so many are clean.
  std::set<std::string> waiters;              // Exhaustive: the actors that were found to poll.
  Duration tolerance{};                       // Of the serial oracle, for times.
  double seconds = 0;      // These two leave out the start of the search, and its serial runs.
  double own_seconds = 0;  // Of processor time, without the programs'.
};

// Runs schedules on all the workers until one has a violation, none is left or a bound is met.
// `progress` is told how many are done, from one thread at a time.
Result<SearchResult> Search(const Fixture& fixture, Checker& checker,
                            const std::function<void(std::uint64_t)>& progress);

}  // namespace growler::race

// A whole race, and a whole replay.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/report/timeline.h"
#include "tools/race/report/trace.h"

namespace growler::race {

struct Verdict {
  enum class Kind : std::uint8_t { kClean, kViolation, kInconclusive, kError };

  Kind kind = Kind::kError;
  std::uint64_t schedules = 0;
  std::string check;  // The one that is violated.
  bool by_oracle = false;
  std::vector<std::string> never_succeeded;
  std::vector<std::string> causes;   // Of an inconclusive verdict, each with the way on.
  std::vector<std::string> summary;  // For an error, its message.
  std::optional<sim::Timeline> timeline;
  std::optional<Trace> trace;
  double seconds = 0;         // From the set-up to the end of shrinking.
  double search_seconds = 0;  // That the schedules took.
  double own_seconds = 0;     // Of Growler's processor time in those.
};

struct Listener {
  std::function<void(const std::string&)> notice;
  std::function<void(std::uint64_t schedules)> progress;
};

// The scenario must be complete. When these return, no program is left running.
Verdict Race(const Scenario& scenario, const Listener& listener);
Verdict Replay(const Trace& trace);

}  // namespace growler::race

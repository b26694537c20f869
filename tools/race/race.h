// A whole race, and a whole replay.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "tools/race/report/trace.h"
#include "tools/race/report/verdict.h"

namespace growler::race {

struct Listener {
  std::function<void(const std::string&)> notice;
  std::function<void(std::uint64_t schedules)> progress;
};

// The scenario must be complete. When these return, no program is left running.
Verdict Race(const Scenario& scenario, const Listener& listener);
Verdict Replay(const Trace& trace);

}  // namespace growler::race

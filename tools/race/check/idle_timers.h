#pragma once

#include <map>
#include <mutex>

#include "tools/race/check/checker.h"

namespace growler::race {

// Most runtimes have timers that fire during a request and send nothing, so an exhaustive search
// drops such runs. But a timer may set a flag that the program reads later. Thread-safe.
class DroppedRuns {
 public:
  // Keeps one for each history.
  void Add(const Run& run);
  // Makes each to its end, with and without the timers. Returns whether the actor then differs,
  // or there is a violation.
  bool TimersMatter(const Fixture& fixture, Checker& checker);

 private:
  struct Start {
    Gating gating;
    sim::Schedule schedule;
  };

  std::mutex mutex_;
  std::map<IdleTimers, Start> starts_;
};

}  // namespace growler::race

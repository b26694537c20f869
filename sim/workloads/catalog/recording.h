// One run of the catalog, kept so that it can be made smaller, shown and run again.
#pragma once

#include <optional>
#include <string>

#include "sim/report/timeline.h"
#include "sim/workloads/catalog/runner.h"

namespace growler::sim {

struct Recording {
  Subject subject;
  FaultPlan plan;
  Scenario scenario;
  Schedule schedule;
  std::string origin;  // The command that found it.
};

struct ReplayedRun {
  Recording recording;               // With the choices that the run truly made.
  std::optional<std::string> check;  // The one that it violates.
  Timeline timeline;
};

// In both, the runner must have the recording's subject.
Result<ReplayedRun> Replay(Runner& runner, Recording recording);
// A run with as few actors, operations, faults and switches as could be found. It violates the same
// check or, if that is linearizability, perhaps one that says more.
Recording Minimise(Runner& runner, Recording failing, const std::string& check);

}  // namespace growler::sim

#pragma once

#include <optional>
#include <string>

#include "sim/workloads/catalog/runner.h"

namespace growler::sim {

struct FailingScenario {
  Scenario scenario;
  Schedule schedule;
};

// One with fewer actors, operations or faults, if any is found. It violates the same check or, if
// that is linearizability, perhaps one that says more.
std::optional<FailingScenario> SmallerScenario(Runner& runner, FailingScenario failing,
                                               const FaultPlan& plan, const std::string& check);

}  // namespace growler::sim

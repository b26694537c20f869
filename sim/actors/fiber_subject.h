#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

#include "growler/simulator.h"
#include "sim/actors/world.h"
#include "sim/search/subject.h"

namespace growler::sim {

// A scenario that is written against growler/simulator.h.
struct FiberScenario {
  std::function<Status(Dynamo&, Files&)> set_up;  // May be empty. Each job calls it for itself.
  std::function<void(Race&)> race;
  std::size_t max_polls = PollBounds().max_polls;
  Store store = Store::kMemory;
  // Names the scenario in a trace, and may add to what is shown.
  std::function<void(Finding&, traced::Trace&)> describe;
};

Workload FiberWorkload(std::string_view name, FiberScenario scenario, Strategy strategy,
                       std::size_t jobs);

}  // namespace growler::sim

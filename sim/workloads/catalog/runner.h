#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "growler/result.h"
#include "sim/actors/simulation.h"
#include "sim/search/subject.h"
#include "sim/workloads/catalog/client.h"
#include "sim/workloads/catalog/inspector.h"
#include "sim/workloads/catalog/model.h"
#include "sim/workloads/catalog/scenario.h"

namespace growler::sim {

// Everything that happened in one run.
struct CatalogRun : RunResult {
  Protocol protocol = Protocol::kGrowler;
  CatalogState before;
  CatalogState after;
  Marks filed;                       // Of all files at the end, if an operation failed.
  std::vector<CatalogEvent> events;  // By OperationId.
  std::optional<Dangling> dangling;
  // Steps and operations beyond these counts are the probe's, and are kept only if it failed.
  std::size_t raced_steps = 0;
  std::size_t raced_operations = 0;
};

// Runs scenarios against one catalog.
class Runner {
 public:
  Runner(Store store, CatalogUnderTest catalog) : store_(store), catalog_(catalog) {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  // Fails only if the store or the set-up does. Whatever else goes wrong is for the checks to find.
  Result<CatalogRun> Run(const Scenario& scenario, const FaultPlan& plan, Scheduler& scheduler,
                         LogLevel level = LogLevel::kBrief, const PollBounds& bounds = {});

 private:
  struct Start {
    std::unique_ptr<World> world;
    CatalogState state;
  };

  Start& StartOf(const std::vector<Operation>& set_up);
  Result<CatalogState> SetUp(Backend backend, const Script& script);

  Store store_;
  CatalogUnderTest catalog_;
  StackPool stacks_;
  std::map<std::vector<Operation>, Start> starts_;  // By set-up.
};

}  // namespace growler::sim

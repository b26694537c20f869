#include "sim/workloads/catalog/runner.h"

#include <algorithm>
#include <span>
#include <utility>

#include "core/base/check.h"
#include "growler/catalog.h"
#include "sim/workloads/catalog/wording.h"

namespace growler::sim {
namespace {

// Enough for every operation to use up all its retries.
std::size_t StepsAllowed(std::size_t operations) {
  constexpr std::size_t kPerOperation = 250;
  return kPerOperation * (operations + 1);
}

bool LeftHalfDone(const CatalogEvent& event) { return !event.outcome || event.outcome->gave_up(); }

// Writes to every table and view, and into every namespace.
Script ProbeOf(const CatalogState& state) {
  Script script{.actor = std::string(kProbe)};
  for (const auto& [name, marks] : state.tables)
    script.operations.push_back({Verb::kCommitTable, name});
  for (const auto& [name, marks] : state.views)
    script.operations.push_back({Verb::kReplaceView, name});
  for (const auto& [name, marks] : state.namespaces) {
    script.operations.push_back({Verb::kCreateTable, fmt::format("{}.{}", name, kProbe)});
  }
  return script;
}

void ForgetProbe(CatalogRun& run) {
  run.events.resize(run.raced_operations);
  run.log.operations.resize(run.raced_operations);
  run.log.steps.resize(run.raced_steps);
  run.log.actors.pop_back();
  if (run.log.details) run.log.details->steps.resize(run.raced_steps);
}

}  // namespace

Result<CatalogRun> Runner::Run(const Scenario& scenario, const FaultPlan& plan,
                               Scheduler& scheduler, LogLevel level, const PollBounds& bounds) {
  const Start& start = StartOf(scenario.set_up);
  GROWLER_ASSIGN_OR_RETURN(const Backend backend, start.world->Reset());
  CatalogRun run{{}, catalog_.protocol, start.state};
  Script probe;
  Simulation simulation(backend, scheduler, plan, stacks_, level);
  simulation.Pace({bounds});
  WatchPointers(simulation, backend, run.dangling);
  for (const Script& script : scenario.scripts)
    SpawnClient(simulation, catalog_, script, run.events);
  simulation.Run(StepsAllowed(OperationsIn(scenario)));
  run.raced_steps = simulation.log().steps.size();
  run.raced_operations = run.events.size();
  GROWLER_ASSIGN_OR_RETURN(run.after, Inspect(backend));
  if (std::ranges::any_of(run.events, &CatalogEvent::failed)) {
    GROWLER_ASSIGN_OR_RETURN(run.filed, MarksInFiles(backend));
  }

  const bool probed =
      simulation.log().finished && !run.dangling && std::ranges::any_of(run.events, LeftHalfDone);
  if (probed) {
    probe = ProbeOf(run.after);
    SpawnClient(simulation, catalog_, probe, run.events);
    simulation.Run(StepsAllowed(probe.operations.size()));
  }
  run.log = simulation.End();
  run.schedule = scheduler.schedule();
  if (probed && !run.dangling &&
      std::ranges::all_of(std::span(run.events).subspan(run.raced_operations),
                          &CatalogEvent::succeeded)) {
    ForgetProbe(run);
  }
  return run;
}

Runner::Start& Runner::StartOf(const std::vector<Operation>& set_up) {
  Start& start = starts_[set_up];
  if (start.world) return start;
  const auto fill = [this, &start, script = Script{"setup", set_up}](Backend backend) -> Status {
    GROWLER_ASSIGN_OR_RETURN(start.state, SetUp(backend, script));
    return {};
  };
  start.world = World::On(store_, fill);
  return start;
}

Result<CatalogState> Runner::SetUp(Backend backend, const Script& script) {
  GROWLER_RETURN_IF_ERROR(
      Catalog(backend.engine, backend.files, backend.clock, SimulatedCatalogOptions())
          .Initialize());
  std::vector<CatalogEvent> events;
  ReplayScheduler plainest;
  Simulation simulation(backend, plainest, {}, stacks_);
  SpawnClient(simulation, catalog_, script, events);
  simulation.Run(StepsAllowed(script.operations.size()));

  CatalogState state;
  for (const CatalogEvent& event : events) {
    if (!event.succeeded() || Answer(state, event).error) {
      return Fail(ErrorCode::kInvalidArgument, "the scenario's set-up could not {}",
                  Describe(event.operation));
    }
    Apply(state, event);
  }
  return state;
}

}  // namespace growler::sim

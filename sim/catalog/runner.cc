#include "sim/catalog/runner.h"

#include <utility>

#include "core/model/check.h"
#include "growler/catalog.h"
#include "sim/catalog/client.h"
#include "sim/simulation.h"

namespace growler::sim {
namespace {

Catalog CatalogOn(Dynamo& dynamo, Files& files, Env& env) {
  return {dynamo, files, env, {.warehouse = "memory://warehouse"}};
}

// The mutant sits above the actor's port, so each request that it makes is a step of its own.
void Spawn(Simulation& simulation, const Script& script, const Mutant* mutant,
           std::vector<CatalogEvent>& events) {
  simulation.Spawn(script.actor, [script, mutant, &events](Actor& actor) {
    const std::unique_ptr<Dynamo> mutated =
        mutant != nullptr ? mutant->decorate(actor.dynamo()) : nullptr;
    Catalog catalog = CatalogOn(mutated ? *mutated : actor.dynamo(), actor.files(), actor.env());
    Perform(script, catalog, actor, events);
  });
}

}  // namespace

Result<CatalogRun> Runner::Run(const Scenario& scenario, Chooser& chooser) {
  if (set_up_ != scenario.set_up) {
    set_up_ = scenario.set_up;
    world_->StartFrom([this, script = Script{"setup", scenario.set_up}](Backend backend) {
      return SetUp(backend, script);
    });
  }
  GROWLER_ASSIGN_OR_RETURN(const Backend backend, world_->Reset());

  CatalogRun run{.before = after_set_up_};
  Simulation simulation(backend, chooser, stacks_);
  for (const Script& script : scenario.scripts) Spawn(simulation, script, mutant_, run.events);
  run.finished = simulation.Run(kMaxSteps);
  run.raced_steps = simulation.log().steps.size();
  run.raced_operations = run.events.size();
  if (run.finished) {
    Spawn(simulation, ReadBack(scenario), /*mutant=*/nullptr, run.events);
    run.finished = simulation.Run(kMaxSteps);
  }
  run.log = std::move(simulation).TakeLog();
  return run;
}

Status Runner::SetUp(Backend backend, const Script& script) {
  GROWLER_RETURN_IF_ERROR(CatalogOn(backend.dynamo, backend.files, backend.clock).Initialize());
  std::vector<CatalogEvent> events;
  ReplayChooser plainest({});
  Simulation simulation(backend, plainest, stacks_);
  Spawn(simulation, script, mutant_, events);
  const bool finished = simulation.Run(kMaxSteps);

  after_set_up_ = {};
  for (const CatalogEvent& event : events) {
    if (!event.outcome || event.outcome->error) {
      return Fail(ErrorCode::kInvalidArgument, "the scenario's set-up could not {} {}",
                  NameOf(event.operation.verb), event.operation.name);
    }
    CatalogModel::Apply(after_set_up_, event);
  }
  GROWLER_CHECK(finished);  // An operation that is cut off has no outcome.
  return {};
}

}  // namespace growler::sim

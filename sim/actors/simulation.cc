#include "sim/actors/simulation.h"

#include <utility>

#include "sim/services/dynamodb/item_rows.h"

namespace growler::sim {

Simulation::Simulation(Backend backend, Scheduler& scheduler, const FaultPlan& plan,
                       StackPool& stacks, LogLevel level)
    : context_(backend, scheduler, plan, level), stacks_(stacks) {
  if (std::optional<DetailedLog>& details = context_.loop.log().details)
    AddItems(backend.engine, *details);
  context_.dynamo.Watch([this](const engine::ItemChange& change) {
    if (item_changed_) item_changed_(change);
    LogChange(change, context_.loop);
  });
}

void Simulation::Watch(Hooks hooks) {
  item_changed_ = std::move(hooks.item_changed);
  context_.files.on_delete = std::move(hooks.file_deleted);
  if (!hooks.settled) return;
  context_.loop.OnChange([this, settled = std::move(hooks.settled)] {
    footprints().NoteWrite(Unstored("everything"));
    if (!context_.dynamo.half_applied()) settled();
  });
}

void Simulation::Pace(const Pacing& pacing) {
  context_.loop.set_bounds(pacing.bounds);
  context_.clock_reads_wait = pacing.clock_reads_wait;
}

void Simulation::Spawn(std::string name, Body body, Sdk sdk) {
  auto actor = MakeFiberActor(context_, stacks_, name, std::move(body), sdk);
  context_.loop.Add(std::move(name), log().owners, std::move(actor));
}

}  // namespace growler::sim

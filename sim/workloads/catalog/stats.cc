#include "sim/workloads/catalog/stats.h"

#include <optional>

#include "sim/workloads/catalog/wording.h"

namespace growler::sim {
namespace {

bool HasOverlap(const CatalogRun& run) {
  for (std::size_t i = 1; i < run.raced_steps; ++i) {
    const std::optional<OperationId> previous = run.log.steps[i - 1].operation;
    if (previous && previous != run.log.steps[i].operation &&
        run.log.operations[*previous].end > i) {
      return true;
    }
  }
  return false;
}

}  // namespace

void Stats::Add(const CatalogRun& run) {
  ++runs;
  overlapping_runs += HasOverlap(run) ? 1 : 0;
  held_back_runs += run.log.cutoffs.empty() ? 0 : 1;
  steps += run.raced_steps;
  faults.Add(run.log);
  for (OperationId id = 0; id < run.raced_operations; ++id) {
    const CatalogEvent& event = run.events[id];
    ++outcomes[event.operation.verb][run.log.operations[id].end ? KindOfOutcome(event) : "crashed"];
  }
}

void Stats::Add(const Stats& other) {
  runs += other.runs;
  overlapping_runs += other.overlapping_runs;
  failing_runs += other.failing_runs;
  held_back_runs += other.held_back_runs;
  steps += other.steps;
  faults.Add(other.faults);
  for (const auto& [verb, counts] : other.outcomes) {
    for (const auto& [kind, count] : counts) outcomes[verb][kind] += count;
  }
}

}  // namespace growler::sim

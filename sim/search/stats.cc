#include "sim/search/stats.h"

#include <vector>

namespace growler::sim {

void Stats::Add(const Log& log) {
  steps += log.steps.size();
  std::vector<bool> has_moved(log.actors.size());
  bool overlaps = false;
  for (std::size_t i = 0; i < log.steps.size(); ++i) {
    const Step& step = log.steps[i];
    overlaps |= has_moved[step.actor] && log.steps[i - 1].actor != step.actor;
    has_moved[step.actor] = true;
    if (step.wrote) ++outcomes[kRequests]["wrote"];
    if (step.error) ++outcomes[kRequests][NameOf(*step.error)];
  }
  overlapping_runs += overlaps ? 1 : 0;
}

void Stats::Add(const Stats& other) {
  runs += other.runs;
  overlapping_runs += other.overlapping_runs;
  failing_runs += other.failing_runs;
  held_back_runs += other.held_back_runs;
  steps += other.steps;
  faults.Add(other.faults);
  for (const auto& [operation, counts] : other.outcomes) {
    for (const auto& [kind, count] : counts) outcomes[operation][kind] += count;
  }
}

}  // namespace growler::sim

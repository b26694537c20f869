#include "sim/search/batches.h"

#include <algorithm>

namespace growler::sim {

Batches::Batches(std::span<const Workload> workloads, const SearchOptions& options)
    : workloads_(workloads), options_(options) {
  if (options.strategy != Strategy::kExhaustive) return;
  std::uint64_t place = 0;
  for (std::size_t workload = 0; workload < workloads.size(); ++workload) {
    for (const std::uint64_t scenario : workloads[workload].scenarios) {
      if (options.shard.Has(place++)) scenarios_.push_back({workload, scenario});
    }
  }
}

std::optional<Batch> Batches::Next() {
  if (options_.strategy == Strategy::kExhaustive) {
    if (position_ == scenarios_.size() * (options_.plan.max_faults + 1)) return std::nullopt;
    Batch batch = scenarios_[position_ % scenarios_.size()];
    batch.max_faults = position_++ / scenarios_.size();
    return batch;
  }
  // In each round every workload has a turn, and the shards take rounds in turn.
  while (runs_dealt_ < options_.runs) {
    const std::size_t workload = position_ % workloads_.size();
    const std::uint64_t round = position_++ / workloads_.size();
    const std::uint64_t share = options_.keep_first_runs ? 1 : options_.runs / workloads_.size();
    const auto turn = std::clamp<std::uint64_t>(share, 1, workloads_[workload].runs_per_turn);
    const std::uint64_t seeds = std::min(turn, options_.runs - runs_dealt_);
    runs_dealt_ += seeds;
    if (options_.shard.Has(round))
      return Batch{workload, options_.first_seed + round * turn, seeds, options_.plan.max_faults};
  }
  return std::nullopt;
}

}  // namespace growler::sim

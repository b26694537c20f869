// How a search is divided among shards and jobs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/search/driver.h"

namespace growler::sim {

// A piece of a search that one job does.
struct Batch {
  std::size_t workload = 0;
  std::uint64_t number = 0;    // The first seed, or the scenario.
  std::uint64_t seeds = 0;     // When sampling: a run for each.
  std::size_t max_faults = 0;  // Or else: every schedule with up to so many.
};

// The batches of one shard, in order. Both arguments must outlive it.
class Batches {
 public:
  Batches(std::span<const Workload> workloads, const SearchOptions& options);

  std::optional<Batch> Next();
  // Of the shard, in an exhaustive search.
  [[nodiscard]] std::size_t scenarios() const { return scenarios_.size(); }

 private:
  std::span<const Workload> workloads_;
  const SearchOptions& options_;
  std::vector<Batch> scenarios_;
  std::uint64_t position_ = 0;
  std::uint64_t runs_dealt_ = 0;  // To all shards.
};

}  // namespace growler::sim

#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/model/split_mix.h"
#include "sim/catalog/scenario.h"

namespace growler::sim {

// A family of scenarios: either few enough to list, or drawn at random.
struct Workload {
  std::string_view name;
  std::string_view summary;
  std::vector<Scenario> (*list)() = nullptr;
  Scenario (*draw)(SplitMix& random) = nullptr;
  std::uint64_t runs_per_turn = 25;  // When workloads share a campaign.
};

// The simplest first.
std::span<const Workload> Workloads();

}  // namespace growler::sim

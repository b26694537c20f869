#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/split_mix.h"
#include "sim/workloads/catalog/scenario.h"

namespace growler::sim {

// A family of scenarios: either few enough to list, or drawn at random.
struct CatalogWorkload {
  std::string_view name;
  std::string_view summary;
  std::vector<Scenario> (*list)() = nullptr;
  Scenario (*draw)(SplitMix& random) = nullptr;
  std::uint64_t runs_per_turn = 25;  // When workloads share a campaign.
  bool rest = false;                 // Whether it needs the REST protocol.
};

// The library's and then the REST protocol's, each with the simplest first.
std::span<const CatalogWorkload> CatalogWorkloads();

// Gives a number from 0 to bound - 1.
using Decide = std::function<std::size_t(std::size_t bound)>;

// A scenario of the workload `mix`.
Scenario MixOf(const Decide& below);
// The same, of `rest-mix`.
Scenario RestMixOf(const Decide& below);

}  // namespace growler::sim

#pragma once

#include <span>
#include <string_view>

#include "sim/catalog/scenario.h"
#include "sim/chooser.h"

namespace growler::sim {

// A family of scenarios, which all have one set-up.
struct Workload {
  std::string_view name;
  std::string_view summary;
  Scenario (*choose_scenario)(Chooser& chooser);
};

// The simplest first.
std::span<const Workload> Workloads();

}  // namespace growler::sim

#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "sim/runtime/fault_counts.h"
#include "sim/workloads/catalog/runner.h"

namespace growler::sim {

// What the racing actors of many runs did.
struct Stats {
  std::uint64_t runs = 0;
  std::uint64_t overlapping_runs = 0;  // In which one operation began while another was under way.
  std::uint64_t failing_runs = 0;
  std::uint64_t held_back_runs = 0;  // In which an actor was taken to be polling.
  std::uint64_t steps = 0;
  FaultCounts faults;
  // By KindOfOutcome, or "crashed".
  std::map<Verb, std::map<std::string_view, std::uint64_t>> outcomes;

  void Add(const CatalogRun& run);
  void Add(const Stats& other);
};

}  // namespace growler::sim

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>

#include "sim/report/fault_counts.h"

namespace growler::sim {

// What the racing actors of many runs did.
struct Stats {
  using Operation =
      std::pair<std::size_t, std::string_view>;  // Its place in reports, and its name.
  // The requests of actors that have no operations. Each is counted as "wrote", or by its error.
  static constexpr Operation kRequests{1000, "request"};

  std::uint64_t runs = 0;
  std::uint64_t overlapping_runs = 0;  // In which one actor moved while another was under way.
  std::uint64_t failing_runs = 0;
  std::uint64_t held_back_runs = 0;  // In which an actor was taken to be polling.
  std::uint64_t steps = 0;
  FaultCounts faults;
  std::map<Operation, std::map<std::string_view, std::uint64_t>> outcomes;

  // Counts the steps, their overlap and their requests.
  void Add(const Log& log);
  void Add(const Stats& other);
};

}  // namespace growler::sim

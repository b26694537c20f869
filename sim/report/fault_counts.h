#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "sim/runtime/log.h"

namespace growler::sim {

// How often each fault occurred in many runs.
class FaultCounts {
 public:
  void Add(const Log& log);
  void Add(const FaultCounts& other);

  [[nodiscard]] std::uint64_t of(Fault fault) const {
    return counts_[static_cast<std::size_t>(fault)];
  }
  // A line of counts, and another if any of the plan's faults never occurred.
  [[nodiscard]] std::string Text(const FaultPlan& plan) const;

 private:
  std::array<std::uint64_t, kFaultCount> counts_{};
};

// "no faults", "up to 2 faults of any kind", "up to 1 fault of crash,throttle".
std::string Describe(const FaultPlan& plan);

}  // namespace growler::sim

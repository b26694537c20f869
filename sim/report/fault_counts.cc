#include "sim/report/fault_counts.h"

#include <vector>

#include <fmt/format.h>

#include "sim/report/timeline.h"

namespace growler::sim {

void FaultCounts::Add(const Log& log) {
  for (const Step& step : log.steps) {
    for (const Anomaly anomaly : step.anomalies)
      ++counts_[static_cast<std::size_t>(FaultOf(anomaly))];
  }
}

void FaultCounts::Add(const FaultCounts& other) {
  for (std::size_t i = 0; i < kFaultCount; ++i) counts_[i] += other.counts_[i];
}

std::string FaultCounts::Text(const FaultPlan& plan) const {
  if (plan.max_faults == 0) return "";
  std::vector<std::string> occurred;
  std::vector<std::string_view> never;
  for (const Fault fault : plan.faults) {
    if (of(fault) > 0) {
      occurred.push_back(fmt::format("{} {}", of(fault), NameOf(fault)));
    } else if (fault != Fault::kOutage || of(Fault::kThrottle) == 0) {  // See FiberActor.
      never.push_back(NameOf(fault));
    }
  }
  std::string text;
  if (!occurred.empty()) text += fmt::format("Faults: {}\n", fmt::join(occurred, ", "));
  if (!never.empty()) text += fmt::format("Never occurred: {}\n", fmt::join(never, ", "));
  return text;
}

std::string Describe(const FaultPlan& plan) {
  if (plan.faults.empty() || plan.max_faults == 0) return "no faults";
  return fmt::format("up to {} of {}", Counted(plan.max_faults, "fault"),
                     plan.faults == AllFaults() ? "any kind" : Spell(plan.faults));
}

}  // namespace growler::sim

#include "sim/runtime/fault_injector.h"

#include <algorithm>
#include <array>

namespace growler::sim {

FaultInjector::FaultInjector(Scheduler& scheduler, const FaultPlan& plan)
    : scheduler_(&scheduler), budget_(plan.faults.empty() ? 0 : plan.max_faults) {
  for (const Fault fault : plan.faults) faults_[static_cast<std::size_t>(fault)] = budget_ > 0;
}

void FaultInjector::Stop() {
  scheduler_ = nullptr;
  budget_ = 0;
}

std::optional<Anomaly> FaultInjector::Inject(std::span<const Anomaly> possible) {
  if (!can_inject()) return std::nullopt;
  std::array<Anomaly, kAnomalyCount> offered{};
  std::size_t count = 0;
  for (const Anomaly anomaly : possible) {
    if (Has(FaultOf(anomaly))) offered.at(count++) = anomaly;
  }
  if (count == 0) return std::nullopt;
  const std::size_t option = scheduler_->Choose({.kind = ChoicePoint::Kind::kAnomaly,
                                                 .options = count + 1,
                                                 .anomalies = std::span(offered).first(count)});
  if (option == 0) return std::nullopt;
  // Two steps that spend the budget need not conflict: each is also tried without its fault.
  --budget_;
  return injected_.emplace_back(offered[option - 1]);
}

std::size_t FaultInjector::Ask(ChoicePoint::Kind kind, std::size_t options) {
  return stopped() || options < 2 ? 0 : scheduler_->Choose({.kind = kind, .options = options});
}

bool FaultInjector::Tick() {
  return !stopped() &&
         scheduler_->Choose(
             {.kind = ChoicePoint::Kind::kParameter, .options = 2, .is_tick = true}) == 1;
}

}  // namespace growler::sim

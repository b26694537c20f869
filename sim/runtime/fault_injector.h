#pragma once

#include <bitset>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "sim/runtime/scheduler.h"

namespace growler::sim {

// Asks the scheduler what goes wrong, within the budget.
class FaultInjector {
 public:
  FaultInjector(Scheduler& scheduler, const FaultPlan& plan);

  // From here on nothing goes wrong, and the scheduler is not asked.
  void Stop();

  // The fault is no longer offered.
  void Waive(Fault fault) { faults_.reset(static_cast<std::size_t>(fault)); }

  [[nodiscard]] bool stopped() const { return scheduler_ == nullptr; }
  // Whether the run has this fault at all, or any. The budget may be spent.
  [[nodiscard]] bool Has(Fault fault) const { return faults_[static_cast<std::size_t>(fault)]; }
  [[nodiscard]] bool has_faults() const { return faults_.any(); }
  [[nodiscard]] bool can_inject() const { return budget_ > 0; }

  // One of the anomalies, which then counts against the budget, or nothing.
  std::optional<Anomaly> Inject(std::span<const Anomaly> possible);
  std::optional<Anomaly> Inject(std::initializer_list<Anomaly> possible) {
    return Inject(std::span(possible));
  }
  std::size_t Detail(std::size_t options) { return Ask(ChoicePoint::Kind::kDetail, options); }
  std::size_t Parameter(std::size_t options) { return Ask(ChoicePoint::Kind::kParameter, options); }
  // Which of the expired items that a request meets are gone by then. 0 is for none.
  std::size_t Expiry(std::size_t options) { return Ask(ChoicePoint::Kind::kExpiry, options); }
  // Whether a program's timers run before its request is served.
  bool Timers() { return Ask(ChoicePoint::Kind::kTimers, 2) == 1; }
  // Whether the clock moves on by a millisecond.
  bool Tick();

  // Returns the anomalies of the step that this ends.
  std::vector<Anomaly> EndStep() { return std::exchange(injected_, {}); }

 private:
  std::size_t Ask(ChoicePoint::Kind kind, std::size_t options);

  Scheduler* scheduler_;
  std::bitset<kFaultCount> faults_;
  std::size_t budget_;
  std::vector<Anomaly> injected_;
};

}  // namespace growler::sim

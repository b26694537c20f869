#pragma once

#include <bitset>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/runtime/scheduler.h"
#include "sim/search/sampling.h"

namespace growler::sim {

// The fault model's line to the search: it asks the scheduler what goes wrong, within the budget,
// and notes what each step touches.
class FaultInjector {
 public:
  FaultInjector(Scheduler& scheduler, const FaultPlan& plan);

  void Use(Scheduler& scheduler);
  // From here on nothing goes wrong, and the scheduler is not asked.
  void Stop();

  [[nodiscard]] bool stopped() const { return scheduler_ == nullptr; }
  // Whether the run has this fault at all, or any. The budget may be spent.
  [[nodiscard]] bool Has(Fault fault) const { return faults_[static_cast<std::size_t>(fault)]; }
  [[nodiscard]] bool has_faults() const { return faults_.any(); }
  [[nodiscard]] bool can_inject() const { return budget_ > 0; }

  // The position of the candidate that takes the next step.
  std::size_t NextActor(std::span<const Candidate> candidates);
  // One of the anomalies, which then counts against the budget, or nothing.
  std::optional<Anomaly> Inject(std::span<const Anomaly> possible);
  std::optional<Anomaly> Inject(std::initializer_list<Anomaly> possible) {
    return Inject(std::span(possible));
  }
  std::size_t Detail(std::size_t options) { return Ask(ChoicePoint::Kind::kDetail, options); }
  std::size_t Parameter(std::size_t options) { return Ask(ChoicePoint::Kind::kParameter, options); }
  // Whether the clock moves on by a millisecond.
  bool Tick();

  // Of the step under way. Null unless the search wants to know.
  Footprint* footprint() { return footprint_ ? &*footprint_ : nullptr; }
  void NoteRead(std::string_view name);
  void NoteWrite(std::string_view name);

  // Returns the anomalies of the step that this ends.
  std::vector<Anomaly> EndStep();

 private:
  std::size_t Ask(ChoicePoint::Kind kind, std::size_t options);

  Scheduler* scheduler_ = nullptr;
  std::bitset<kFaultCount> faults_;
  std::size_t budget_;
  std::vector<Anomaly> injected_;
  std::optional<Footprint> footprint_;
};

// The name under which a Footprint lists something that is not a stored key.
inline std::string Unstored(std::string_view kind, std::string_view name = "") {
  return std::string("\xff").append(kind).append(name);
}

inline std::string FileName(std::string_view url) { return Unstored("file", url); }

}  // namespace growler::sim

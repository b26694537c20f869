#include "sim/runtime/fault_injector.h"

#include <algorithm>
#include <array>

namespace growler::sim {

Dice::Dice(Chooser& chooser, const FaultPlan& plan)
    : budget_(plan.faults.empty() ? 0 : plan.max_faults) {
  for (const Fault fault : plan.faults) faults_[static_cast<std::size_t>(fault)] = budget_ > 0;
  Use(chooser);
}

void Dice::Use(Chooser& chooser) {
  chooser_ = &chooser;
  if (chooser.observes()) effects_.emplace();
}

void Dice::Stop() {
  chooser_ = nullptr;
  budget_ = 0;
  effects_.reset();
}

std::size_t Dice::NextActor(std::span<const Candidate> candidates) {
  if (stopped())
    return std::ranges::find(candidates, false, &Candidate::polling) - candidates.begin();
  return chooser_->Choose(
      {.kind = Question::Kind::kNextActor, .options = candidates.size(), .candidates = candidates});
}

std::optional<Anomaly> Dice::Inject(std::span<const Anomaly> possible) {
  if (!can_inject()) return std::nullopt;
  std::array<Anomaly, kAnomalyCount> offered{};
  std::size_t count = 0;
  for (const Anomaly anomaly : possible) {
    if (Has(FaultOf(anomaly))) offered.at(count++) = anomaly;
  }
  if (count == 0) return std::nullopt;
  const std::size_t option = chooser_->Choose({.kind = Question::Kind::kAnomaly,
                                               .options = count + 1,
                                               .anomalies = std::span(offered).first(count)});
  if (option == 0) return std::nullopt;
  // Two steps that spend the budget need not conflict: each is also tried without its fault.
  --budget_;
  return injected_.emplace_back(offered[option - 1]);
}

std::size_t Dice::Ask(Question::Kind kind, std::size_t options) {
  return stopped() || options < 2 ? 0 : chooser_->Choose({.kind = kind, .options = options});
}

bool Dice::Tick() {
  return !stopped() &&
         chooser_->Choose({.kind = Question::Kind::kNuance, .options = 2, .is_tick = true}) == 1;
}

void Dice::NoteRead(std::string_view name) {
  if (effects_) effects_->reads.emplace_back(name);
}

void Dice::NoteWrite(std::string_view name) {
  if (effects_) effects_->writes.emplace_back(name);
}

std::vector<Anomaly> Dice::EndStep() {
  if (effects_) {
    chooser_->Observe(*effects_);
    effects_.emplace();
  }
  return std::exchange(injected_, {});
}

}  // namespace growler::sim

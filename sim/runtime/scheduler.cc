#include "sim/runtime/scheduler.h"

#include <algorithm>
#include <optional>

#include "core/base/check.h"

namespace growler::sim {
namespace {

using Kind = ChoicePoint::Kind;

// The option that a recorded choice stands for, if the choice point has it.
std::optional<std::size_t> OptionFor(const Choice& choice, const ChoicePoint& point) {
  if (choice.kind != point.kind) return std::nullopt;
  if (choice.kind != Kind::kAnomaly) return choice.value < point.options ? choice.value : 0;
  const auto found = std::ranges::find(point.anomalies, static_cast<Anomaly>(choice.value));
  if (found == point.anomalies.end()) return std::nullopt;
  return 1 + (found - point.anomalies.begin());
}

}  // namespace

std::size_t Scheduler::Choose(const ChoicePoint& point) {
  GROWLER_CHECK(point.options > 0);
  const std::size_t option = Answer(point);
  GROWLER_CHECK(option < point.options + point.held_back.size());
  if (point.kind == Kind::kNextActor) {
    last_actor_ = point.CandidateAt(option).id;
    schedule_.push_back({point.kind, point.CandidateAt(option).key});
  } else if (point.kind != Kind::kAnomaly) {
    if (option > 0 || point.kind == Kind::kDetail || point.kind == Kind::kParameter)
      schedule_.push_back({point.kind, static_cast<std::uint32_t>(option)});
  } else if (option > 0) {
    schedule_.push_back({point.kind, static_cast<std::uint32_t>(point.anomalies[option - 1])});
  }
  return option;
}

std::size_t Scheduler::PlainestActor(std::span<const Candidate> candidates) const {
  auto plainest = std::ranges::find(candidates, last_actor_, &Candidate::id);
  if (plainest == candidates.end() || plainest->polling) {
    plainest = std::ranges::find(candidates, false, &Candidate::polling);
  }
  return plainest - candidates.begin();
}

void Scheduler::Forget() {
  schedule_.clear();
  last_actor_ = 0;
}

std::size_t ReplayScheduler::Answer(const ChoicePoint& point) {
  if (point.kind == Kind::kNextActor) return NextActor(point);
  for (auto choice = step_.begin(); choice != step_.end(); ++choice) {
    if (const std::optional<std::size_t> option = OptionFor(*choice, point)) {
      step_.erase(choice);
      return *option;
    }
  }
  return 0;
}

std::size_t ReplayScheduler::NextActor(const ChoicePoint& point) {
  const std::size_t options =
      point.options + (kind_ == Script::kRecorded ? point.held_back.size() : 0);
  step_.clear();
  while (next_ < script_.size()) {
    const Choice choice = script_[next_++];
    if (choice.kind != Kind::kNextActor) continue;
    std::size_t option = 0;
    while (option < options && point.CandidateAt(option).key != choice.value) ++option;
    if (option == options) continue;
    for (; next_ < script_.size() && script_[next_].kind != Kind::kNextActor; ++next_) {
      step_.push_back(script_[next_]);
    }
    return option;
  }
  return PlainestActor(point.candidates);
}

}  // namespace growler::sim

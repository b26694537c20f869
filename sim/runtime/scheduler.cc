#include "sim/runtime/scheduler.h"

#include <algorithm>
#include <optional>

#include "core/base/check.h"

namespace growler::sim {
namespace {

using Kind = Question::Kind;

// The option that a recorded choice stands for, if the question has it.
std::optional<std::size_t> OptionFor(const Choice& choice, const Question& question) {
  if (choice.kind != question.kind) return std::nullopt;
  if (choice.kind != Kind::kAnomaly) return choice.value < question.options ? choice.value : 0;
  const auto found = std::ranges::find(question.anomalies, static_cast<Anomaly>(choice.value));
  if (found == question.anomalies.end()) return std::nullopt;
  return 1 + (found - question.anomalies.begin());
}

}  // namespace

std::size_t Chooser::Choose(const Question& question) {
  GROWLER_CHECK(question.options > 0);
  const std::size_t option = Answer(question);
  GROWLER_CHECK(option < question.options);
  if (question.kind == Kind::kNextActor) {
    last_actor_ = question.candidates[option].id;
    choices_.push_back({question.kind, question.candidates[option].key});
  } else if (question.kind != Kind::kAnomaly) {
    choices_.push_back({question.kind, static_cast<std::uint32_t>(option)});
  } else if (option > 0) {
    choices_.push_back({question.kind, static_cast<std::uint32_t>(question.anomalies[option - 1])});
  }
  return option;
}

std::size_t Chooser::PlainestActor(std::span<const Candidate> candidates) const {
  auto plainest = std::ranges::find(candidates, last_actor_, &Candidate::id);
  if (plainest == candidates.end() || plainest->polling) {
    plainest = std::ranges::find(candidates, false, &Candidate::polling);
  }
  return plainest - candidates.begin();
}

void Chooser::Forget() {
  choices_.clear();
  last_actor_ = 0;
}

std::size_t ReplayChooser::Answer(const Question& question) {
  if (question.kind == Kind::kNextActor) return NextActor(question.candidates);
  for (auto choice = step_.begin(); choice != step_.end(); ++choice) {
    if (const std::optional<std::size_t> option = OptionFor(*choice, question)) {
      step_.erase(choice);
      return *option;
    }
  }
  return 0;
}

std::size_t ReplayChooser::NextActor(std::span<const Candidate> candidates) {
  step_.clear();
  while (next_ < script_.size()) {
    const Choice choice = script_[next_++];
    if (choice.kind != Kind::kNextActor) continue;
    const auto actor = std::ranges::find(candidates, choice.value, &Candidate::key);
    if (actor == candidates.end()) continue;
    for (; next_ < script_.size() && script_[next_].kind != Kind::kNextActor; ++next_) {
      step_.push_back(script_[next_]);
    }
    return actor - candidates.begin();
  }
  return PlainestActor(candidates);
}

}  // namespace growler::sim

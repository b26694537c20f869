#include "sim/search/probe.h"

#include <algorithm>

namespace growler::sim {
namespace {

// Half of what a run may take, so that the others have room to finish.
constexpr std::size_t kMaxProbeSteps = 2500;
constexpr std::size_t kPollsOfAWait = 1000;

}  // namespace

std::size_t ProbeScheduler::Answer(const ChoicePoint& point) {
  const bool is_step = point.kind == ChoicePoint::Kind::kNextActor;
  if (is_step) ++steps_;
  if (steps_ <= cutoff_.step) return replay_.Choose(point);
  if (!is_step) return 0;
  const Candidate* actor = nullptr;
  for (const Candidate& candidate : point.candidates) {
    // A program with several requests in flight may go on under another id.
    if (candidate.owner == cutoff_.owner && (actor == nullptr || actor->id != cutoff_.actor))
      actor = &candidate;
  }
  if (!result_ && actor == nullptr &&
      std::ranges::count(point.held_back, cutoff_.owner, &Candidate::owner) > 0) {
    result_ = steps_needed_ > 0 ? Result::kGoesOn : Result::kWaits;
  }
  if (!result_) result_ = ResultAt(actor);
  return result_ ? PlainestActor(point.candidates) : actor - point.candidates.data();
}

std::optional<ProbeScheduler::Result> ProbeScheduler::ResultAt(const Candidate* actor) {
  if (actor == nullptr || actor->polls == 0) {
    polls_needed_ = most_polls_;
    steps_needed_ = steps_;
    polls_in_a_row_ = 0;
    if (actor == nullptr) return steps_ == cutoff_.step + 1 ? Result::kMissed : Result::kGoesOn;
  } else {
    most_polls_ = std::max(most_polls_, actor->polls);
    ++polls_in_a_row_;
  }
  const std::size_t steps_left = kMaxProbeSteps - std::min(steps_, kMaxProbeSteps);
  std::optional<Result> end = stop_rule_ ? stop_rule_(polls_in_a_row_, steps_left) : std::nullopt;
  if (!end && steps_left == 0)
    end = polls_in_a_row_ >= kPollsOfAWait ? Result::kWaits : Result::kEndless;
  return end == Result::kWaits && steps_needed_ > 0 ? Result::kGoesOn : end;
}

}  // namespace growler::sim

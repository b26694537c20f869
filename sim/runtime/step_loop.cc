#include "sim/runtime/step_loop.h"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "core/base/check.h"
#include "core/base/split_mix.h"

namespace growler::sim {
namespace {

// A little over a second, so that it outlasts a sleep of one.
constexpr Duration kFreeWait(1100);
// Room for a few steps, which then race with the other task's.
constexpr Duration kJustBefore(10);

class LateCall final : public Task {
 public:
  LateCall(StepLoop& loop, std::unique_ptr<PendingCall> call, std::optional<OperationId> operation)
      : loop_(loop), call_(std::move(call)), operation_(operation) {}

  bool TakeStep() override {
    loop_.log().steps.back().operation = operation_;
    loop_.Deliver(*call_);
    return call_->state() == PendingCall::State::kInFlight;
  }

 private:
  StepLoop& loop_;
  std::unique_ptr<PendingCall> call_;
  std::optional<OperationId> operation_;
};

// Whether `count` of the steps are at that place in the log or later.
bool HasSince(std::span<const std::size_t> steps, std::size_t count, std::size_t place) {
  return steps.size() >= count && steps[steps.size() - count] >= place;
}

}  // namespace

std::uint64_t HashOfName(std::string_view name) {
  std::uint64_t hash = 0;
  for (const char letter : name) hash = SplitMix(hash + static_cast<unsigned char>(letter)).Next();
  return hash;
}

StepLoop::StepLoop(Env& clock, Scheduler& scheduler, const FaultPlan& plan, LogLevel level)
    : clock_(clock), scheduler_(&scheduler), injector_(scheduler, plan) {
  if (scheduler.observes()) footprints_.BeginStep();
  if (level == LogLevel::kDetailed) log_.details.emplace();
}

void StepLoop::Add(std::string name, std::optional<std::size_t> owner, std::unique_ptr<Task> task) {
  GROWLER_CHECK(std::ranges::count(log_.actors, name) == 0);
  const ActorId id = log_.actors.size();
  candidates_.push_back(
      {.id = id, .key = static_cast<std::uint32_t>(HashOfName(name)), .owner = owner});
  activities_.push_back({owner, log_.steps.size()});
  if (owner) {
    owners_.resize(log_.owners = std::max(log_.owners, *owner + 1));
    if (owners_[*owner].name.empty()) owners_[*owner].name = name;
  }
  log_.actors.push_back(std::move(name));
  tasks_.push_back(std::move(task));
  Footprint* footprint = footprints_.current();
  if (stepping_ && footprint != nullptr) footprint->spawned.push_back(id);
}

void StepLoop::Run(std::size_t max_steps) {
  GROWLER_CHECK(!stepping_);
  for (std::size_t step = 0; step < max_steps && !candidates_.empty() && !halted_; ++step) {
    if (max_wait_) HoldBack();
    MarkPollers();
    TakeStep(NextActor());
  }
  log_.finished = candidates_.empty();
  scheduler_ = nullptr;
  injector_.Stop();
  footprints_.Stop();
}

Log StepLoop::End() {
  tasks_.clear();
  return std::move(log_);
}

void StepLoop::Deliver(PendingCall& call, bool resent) {
  using enum PendingCall::State;
  using Phase = PendingCall::Phase;
  GROWLER_CHECK(stepping_ && !late_);
  Phase phase = resent ? Phase::kResent : Phase::kSent;
  if (call.state() != kUnsent) phase = call.state() == kLate ? Phase::kLanded : Phase::kFinished;
  call.TakeStep(log_.steps.back().actor, injector_);
  log_.steps.back().wrote = call.wrote();
  log_.steps.back().error = call.error();
  finished_slow_call_ = phase == Phase::kFinished;
  if (call.state() == kLate) late_ = call.Clone();
  if (log_.details) log_.details->steps.back().call = LoggedCall{call.Clone(), phase};
}

Time StepLoop::EndOfPause(Time paused_at) const {
  Time end = paused_at + kLongPauseSpan;
  for (const Candidate& candidate : candidates_) {
    const std::optional<Task::Timing> timing = tasks_[candidate.id]->timing();
    if (timing && !timing->paused) end = std::min(end, timing->ready_at - kJustBefore);
    if (timing && timing->paused && timing->ready_at < paused_at)
      end = std::min(end, timing->ready_at + kLongPauseSpan - kJustBefore);
  }
  return std::max(end, clock_.Now());
}

Duration StepLoop::WaitLeftFor(const Candidate& candidate) const {
  const Duration stalled = candidate.owner ? owners_[*candidate.owner].stalled : Duration();
  return std::max(kFreeWait, max_wait_.value() - stalled);
}

void StepLoop::HoldBack() {
  Time first = Time::max();
  Time limit = Time::max();
  for (Candidate& candidate : candidates_) {
    const std::optional<Task::Timing> timing = tasks_[candidate.id]->timing();
    candidate.paused = timing && timing->paused;
    if (!timing) continue;
    const Time ready_at = timing->ready_at + (timing->paused ? kLongPauseSpan : Duration());
    first = std::min(first, ready_at);
    limit = std::min(limit, ready_at + WaitLeftFor(candidate));
  }
  const auto is_due = [&](const Candidate& candidate) {
    const std::optional<Task::Timing> timing = tasks_[candidate.id]->timing();
    if (!timing || !timing->paused) return !timing || timing->ready_at <= limit;
    return timing->ready_at + kLongPauseSpan == first ||
           (log_.steps.back().polls == 0 &&
            EndOfPause(timing->ready_at) > timing->ready_at + kFreeWait);
  };
  const auto rest = std::ranges::stable_partition(candidates_, is_due);
  held_back_.assign(rest.begin(), rest.end());
  candidates_.erase(rest.begin(), rest.end());
  GROWLER_CHECK(!candidates_.empty());
  // It could not have moved, so the others have not kept it waiting.
  for (const Candidate& candidate : held_back_)
    activities_[candidate.id].idle_since = log_.steps.size();
}

void StepLoop::MarkPollers() {
  const auto [max_polls, max_steps] = bounds_;
  const auto idle_since = [this](const Candidate& each) { return activities_[each.id].idle_since; };
  const Candidate idlest = std::ranges::min(candidates_, {}, idle_since);
  // One that is meant to be asleep does not stand still: others may poll until it is due.
  std::size_t still_since = log_.steps.size();
  for (const Candidate& candidate : candidates_) {
    if (!tasks_[candidate.id]->asleep()) still_since = std::min(still_since, idle_since(candidate));
  }
  for (Candidate& candidate : candidates_) {
    const PollTracker* tracker = tasks_[candidate.id]->polls();
    const auto polls = tracker != nullptr ? tracker->Polls(log_) : std::span<const std::size_t>();
    candidate.polls = polls.size();
    candidate.polling = candidate.id != idlest.id &&
                        (HasSince(polls, max_polls, still_since) ||
                         HasSince(activities_[candidate.id].steps, max_steps, idle_since(idlest)));
    if (candidate.polling) NoteCutoff(candidate);
  }
}

void StepLoop::NoteCutoff(const Candidate& candidate) {
  const Owner& owner = owners_[candidate.owner.value()];
  std::string place = fmt::format("{} {}", owner.name, owner.writes);
  // That it waits for as long as is left says nothing of a longer time.
  for (const Owner& each : owners_) {
    if (each.stalled > Duration())
      place += fmt::format(" {} {}", each.name, each.stalled / kFreeWait);
  }
  const PollTracker* tracker = candidate.polls > 0 ? tasks_[candidate.id]->polls() : nullptr;
  const std::uint64_t knowledge = tracker != nullptr ? tracker->knowledge() : 0;
  const auto is_known = [&](const Cutoff& known) {
    return known.knowledge == knowledge && known.place == place;
  };
  if (std::ranges::any_of(log_.cutoffs, is_known)) return;
  log_.cutoffs.push_back({log_.steps.size(), candidate.id, *candidate.owner, owner.name,
                          std::move(place), knowledge,
                          tracker != nullptr && tracker->watches_clock()});
}

ActorId StepLoop::NextActor() {
  const auto first_at_work = std::ranges::find(candidates_, false, &Candidate::polling);
  GROWLER_CHECK(first_at_work != candidates_.end());
  if (scheduler_ == nullptr) return first_at_work->id;
  const ChoicePoint point{
      ChoicePoint::Kind::kNextActor, candidates_.size(), candidates_, {}, held_back_};
  return point.CandidateAt(scheduler_->Choose(point)).id;
}

void StepLoop::TakeStep(ActorId id) {
  log_.steps.push_back({.actor = id, .at = clock_.Now()});
  if (log_.details) log_.details->steps.emplace_back();
  activities_[id].steps.push_back(log_.steps.size() - 1);
  activities_[id].idle_since = log_.steps.size();
  changed_row_ = changed_file_ = finished_slow_call_ = false;
  stepping_ = true;
  if (!held_back_.empty()) {
    candidates_.insert(candidates_.end(), held_back_.begin(), held_back_.end());
    held_back_.clear();
    std::ranges::sort(candidates_, {}, &Candidate::id);
  }
  const auto timing = max_wait_ ? tasks_[id]->timing() : std::nullopt;
  if (!tasks_[id]->TakeStep())
    candidates_.erase(std::ranges::find(candidates_, id, &Candidate::id));
  if (timing && !timing->paused && log_.steps.back().at - timing->ready_at > kFreeWait)
    owners_[activities_[id].owner.value()].stalled += log_.steps.back().at - timing->ready_at;
  if (late_) AddLateCall();
  if (on_last_step_ && candidates_.empty() && !halted_) std::exchange(on_last_step_, {})();
  if (on_change_ && (changed_row_ || finished_slow_call_)) on_change_();
  stepping_ = false;

  if (const Footprint* footprint = footprints_.current()) {
    scheduler_->Observe(*footprint);
    footprints_.BeginStep();
  }
  Step& step = log_.steps.back();
  step.anomalies = injector_.EndStep();
  const bool wrote = step.wrote || changed_file_;
  if (const auto owner = activities_[id].owner; owner && wrote) ++owners_[*owner].writes;
  if (wrote || changed_row_ || finished_slow_call_ || !step.anomalies.empty()) {
    ++log_.changes;
    step.polls = 0;
  }
}

void StepLoop::AddLateCall() {
  const Step& step = log_.steps.back();
  const std::string stem = log_.actors[step.actor] + " (late";
  std::string name = stem + ')';
  for (int number = 2; std::ranges::count(log_.actors, name) > 0; ++number)
    name = fmt::format("{} {})", stem, number);
  Add(std::move(name), std::nullopt,
      std::make_unique<LateCall>(*this, std::move(late_), step.operation));
}

}  // namespace growler::sim

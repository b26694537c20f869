#include "sim/search/sampling.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "core/base/check.h"

namespace growler::sim {
namespace {

// Probabilistic concurrency testing (Burckhardt et al., ASPLOS 2010): the actor with the highest
// priority always moves, and at a few random steps it drops to the lowest. That finds a race which
// needs few switches however long the run is.
class PctScheduler final : public RandomScheduler {
 public:
  PctScheduler(std::uint64_t seed, const Odds& odds, std::size_t steps)
      : RandomScheduler(seed, odds) {
    constexpr std::uint64_t kMaxChanges = 3;
    GROWLER_CHECK(steps > 0);
    changes_.resize(1 + random().Below(kMaxChanges));
    for (std::size_t& step : changes_) step = random().Below(steps);
  }

 private:
  std::size_t NextActor(std::span<const Candidate> candidates) override {
    GROWLER_CHECK(!candidates.empty());
    for (const Candidate& candidate : candidates) {
      while (priorities_.size() <= candidate.id) {
        priorities_.push_back(static_cast<std::int64_t>(random().Next() >> 1));
      }
      if (candidate.polling) priorities_[candidate.id] = --lowest_;
    }
    const auto highest = std::ranges::max_element(
        candidates, {}, [this](const Candidate& candidate) { return priorities_[candidate.id]; });
    if (std::ranges::count(changes_, step_++) > 0) priorities_[highest->id] = --lowest_;
    return highest - candidates.begin();
  }

  std::vector<std::size_t> changes_;
  std::vector<std::int64_t> priorities_;  // By ActorId.
  std::int64_t lowest_ = 0;
  std::size_t step_ = 0;
};

RandomScheduler::Odds DrawOdds(SplitMix& random, const FaultPlan& plan, std::size_t steps) {
  constexpr std::size_t kShortRun = 12;
  RandomScheduler::Odds odds{};
  if (plan.faults.empty() || plan.max_faults == 0) return odds;
  // In a long run the budget must not be gone after the first few steps.
  const std::uint64_t spread = std::max<std::size_t>(1, steps / kShortRun / plan.max_faults);
  const Fault certain = *std::next(plan.faults.begin(),
                                   static_cast<std::ptrdiff_t>(random.Below(plan.faults.size())));
  for (const Fault fault : plan.faults) {
    if (fault != certain && random.Below(3) > 0) continue;
    const bool fits_any_step = fault == Fault::kCrash || fault == Fault::kThrottle ||
                               fault == Fault::kServerError || fault == Fault::kClockSkew ||
                               fault == Fault::kLongPause || fault == Fault::kOutage;
    odds[static_cast<std::size_t>(fault)] = spread * ((fits_any_step ? 6 : 2) << random.Below(3));
  }
  return odds;
}

}  // namespace

std::size_t RandomScheduler::Answer(const ChoicePoint& point) {
  if (point.kind == ChoicePoint::Kind::kNextActor) return NextActor(point.candidates);
  if (point.kind == ChoicePoint::Kind::kTimers) return random_.Below(3) == 0 ? 1 : 0;
  if (point.kind != ChoicePoint::Kind::kAnomaly) return random_.Below(point.options);
  const std::size_t count = point.anomalies.size();
  GROWLER_CHECK(count > 0 && point.options == count + 1);
  const std::size_t first = random_.Below(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t at = (first + i) % count;
    const std::uint64_t odds = odds_[static_cast<std::size_t>(FaultOf(point.anomalies[at]))];
    if (odds > 0 && random_.Below(odds) == 0) return 1 + at;
  }
  return 0;
}

std::size_t RandomScheduler::NextActor(std::span<const Candidate> candidates) {
  return random_.Below(candidates.size());
}

std::unique_ptr<Scheduler> SamplingScheduler(Strategy strategy, std::uint64_t seed,
                                             const FaultPlan& plan, std::size_t steps) {
  SplitMix random(seed);
  const RandomScheduler::Odds odds = DrawOdds(random, plan, steps);
  if (strategy != Strategy::kPct) return std::make_unique<RandomScheduler>(random.Next(), odds);
  return std::make_unique<PctScheduler>(random.Next(), odds, std::max<std::size_t>(steps, 1));
}

}  // namespace growler::sim

// The schedulers that draw a run from a seed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/base/split_mix.h"
#include "sim/runtime/scheduler.h"

namespace growler::sim {

// Every actor is as likely to move as any other.
class RandomScheduler : public Scheduler {
 public:
  // For each Fault: it happens in one of so many chances, or for 0 never.
  using Odds = std::array<std::uint64_t, kFaultCount>;

  RandomScheduler(std::uint64_t seed, const Odds& odds) : random_(seed), odds_(odds) {}

 protected:
  SplitMix& random() { return random_; }

 private:
  std::size_t Answer(const ChoicePoint& point) final;
  virtual std::size_t NextActor(std::span<const Candidate> candidates);

  SplitMix random_;
  Odds odds_;
};

// A kRandom or kPct scheduler for a run of about `steps` steps. The seed also picks which of the
// faults this run has, and how often: a few at a time get further than all at once.
std::unique_ptr<Scheduler> SamplingScheduler(Strategy strategy, std::uint64_t seed,
                                             const FaultPlan& plan, std::size_t steps);

}  // namespace growler::sim

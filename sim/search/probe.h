// Finding out whether an actor that was cut off as a poller really was only waiting.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "sim/runtime/log.h"
#include "sim/runtime/scheduler.h"

namespace growler::sim {

// Repeats a run up to a cutoff, and there lets the actor go on alone, to see what it does. Then the
// run ends in the plainest way, so that it can be checked like any other.
class ProbeScheduler final : public Scheduler {
 public:
  enum class Result : std::uint8_t {
    kWaits,    // It only repeated itself, for as long as it was let.
    kGoesOn,   // It left its loop or ended, without any other actor's help.
    kEndless,  // It was still at work when the probe had to end.
    kMissed,   // The run did not come to the cutoff again.
  };

  // Is told how many polls in a row the actor has made in the probe, and how many steps it may
  // still take. Returns kWaits or kEndless to end the probe.
  using StopRule = std::function<std::optional<Result>(std::size_t polls, std::size_t steps_left)>;

  // `stop_rule` may be empty: the probe has a bound on its steps.
  ProbeScheduler(Schedule run, Cutoff cutoff, StopRule stop_rule)
      : replay_(std::move(run)), cutoff_(std::move(cutoff)), stop_rule_(std::move(stop_rule)) {}

  [[nodiscard]] const Cutoff& cutoff() const { return cutoff_; }
  // After the run.
  [[nodiscard]] Result result() const { return result_.value_or(Result::kMissed); }
  // For kGoesOn: the most repeats of one request, and the steps, after which it still got on.
  [[nodiscard]] std::size_t polls_needed() const { return polls_needed_; }
  [[nodiscard]] std::size_t steps_needed() const { return steps_needed_; }

  // Actors tell polls by their steps' footprints.
  [[nodiscard]] bool observes() const override { return true; }

 private:
  std::size_t Answer(const ChoicePoint& point) override;
  // `actor` is null if it has ended.
  std::optional<Result> ResultAt(const Candidate* actor);

  ReplayScheduler replay_;
  Cutoff cutoff_;
  StopRule stop_rule_;
  std::size_t steps_ = 0;  // Begun.
  std::size_t polls_in_a_row_ = 0;
  std::size_t most_polls_ = 0;
  std::size_t polls_needed_ = 0;
  std::size_t steps_needed_ = 0;
  std::optional<Result> result_;
};

}  // namespace growler::sim

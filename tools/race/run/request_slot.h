#pragma once

#include <cstddef>
#include <vector>

#include "sim/runtime/step_loop.h"
#include "tools/race/run/actor_group.h"

namespace growler::race {

// Makes the actors' requests the steps of one run. An actor has a slot for each request that it has
// in flight, and a slot takes one request after another.
class RequestSlots {
 public:
  // The arguments must outlive it, and it must outlive the loop's tasks.
  RequestSlots(ActorGroup& group, sim::StepLoop& loop, const Normalizer& normalizer,
               bool drops_idle_timers, Run& run)
      : group_(group),
        loop_(loop),
        normalizer_(normalizer),
        drops_idle_timers_(drops_idle_timers),
        run_(run),
        actors_(group.members().size()) {}

  // For each request that has none, and each actor that is due to start in a step.
  void AddMissing();

  [[nodiscard]] const Status& status() const { return status_; }
  // Whether, in its last step, all the actors only polled.
  [[nodiscard]] bool all_poll() const { return polls_in_a_row_ > 0; }

 private:
  class Slot;

  struct Actor {
    sim::PollTracker polls;
    int slots = 0;
    int steps = 0;
    int idle_timers = 0;  // How often its timers ran, and sent nothing.
  };

  ActorGroup::Held* Claim(ActorGroup::ActorState& member);
  bool ClaimSleep(ActorGroup::ActorState& member);
  void Add(std::size_t actor, ActorGroup::Held* held);
  bool GoesOn(Status status);
  bool NoteFiles(bool is_progress = true);
  void NotePolling();

  ActorGroup& group_;
  sim::StepLoop& loop_;
  const Normalizer& normalizer_;
  bool drops_idle_timers_;
  Run& run_;
  std::vector<Actor> actors_;
  Status status_;
  std::size_t polls_in_a_row_ = 0;
  Time progress_at_ = group_.worker().clock().Now();
};

}  // namespace growler::race

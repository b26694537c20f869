#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "sim/search/enumeration.h"
#include "sim/search/shard.h"

namespace growler::sim {

// Goes through the runs of one scenario, depth first: run it, call Advance, and run it again.
//
// Runs that differ only in the order of steps that do not conflict have the same outcome, so one of
// them is enough. The method is dynamic partial-order reduction with source sets and sleep sets
// (Abdulla et al., POPL 2014). Whenever an actor is tried at a point, so is each of its faults.
class ExhaustiveScheduler : public Enumeration {
 public:
  enum class Reduction : std::uint8_t { kPartialOrder, kNone };

  explicit ExhaustiveScheduler(Reduction reduction = Reduction::kPartialOrder)
      : reduction_(reduction) {}

  // Before the first run: leaves to the other shards their part of a search with so many faults.
  void RestrictTo(Shard shard, std::size_t max_faults);

  // The run was cut short on purpose, perhaps before it came to anything new.
  void NoteDropped() { redundant_ = true; }
  // Prepares the next run. False if none is left.
  [[nodiscard]] bool Advance();
  // Whether the scenario did different things after the same choices, which voids the search.
  [[nodiscard]] bool diverged() const { return diverged_; }

  [[nodiscard]] std::unique_ptr<Enumeration> Clone() const override {
    return std::make_unique<ExhaustiveScheduler>(*this);
  }
  [[nodiscard]] bool Skip() override;
  [[nodiscard]] Position position() const override;

  [[nodiscard]] bool observes() const override { return reduction_ != Reduction::kNone; }
  void Observe(const Footprint& footprint) override;

 private:
  // For each actor: how many of the run's first steps it takes to include the last of its steps
  // that happens before this one.
  using Clock = std::vector<std::size_t>;

  // A choice point within a step.
  struct Branch {
    std::size_t options;
    std::size_t taken = 0;
  };

  // An actor whose next step need not be tried until something conflicts with it.
  struct Sleeper {
    ActorId actor;
    std::shared_ptr<const Footprint> footprint;  // Of all the ways in which that step can go.
  };

  // A point at which an actor is picked, and the step that the present run takes from it.
  struct Node {
    std::vector<ActorId> eligible;
    std::vector<ActorId> wanted;  // Those tried so far, and those still to try.
    std::vector<Sleeper> sleepers;
    ActorId actor = 0;
    std::vector<Branch> branches;
    // It is asked first, and is no branch because it is not asked in every run.
    bool offers_timers = false;
    bool runs_timers = false;
    Footprint footprint;
    Footprint footprint_so_far;  // Of this actor's step from here, in every run.
    Clock clock;
    // For one that all shards have: how many ways there are to it and on from it. Or else 0.
    std::uint64_t width = 0;

    [[nodiscard]] bool Asleep(ActorId id) const;
  };

  std::size_t Answer(const ChoicePoint& point) override;
  std::size_t NextActor(const ChoicePoint& point);
  std::size_t NextBranch(std::size_t options);
  std::size_t NextFaultOfShard(const ChoicePoint& point);
  bool SharesOut(Node& node);
  void AddNode(std::span<const Candidate> candidates);
  void Reverse(std::size_t earlier, std::size_t later);
  bool Backtrack();
  static bool TakeNextBranch(Node& node);
  static bool TakeNextActor(Node& node);

  Reduction reduction_;
  std::vector<Node> path_;
  std::size_t settled_ = 0;  // This many nodes have the same step as in the last run.
  std::size_t depth_ = 0;    // Steps begun in this run.
  std::size_t branch_ = 0;   // Choice points asked in this step.
  bool redundant_ = false;   // Whatever follows in this run is covered by other runs.
  bool diverged_ = false;

  Shard shard_;
  std::size_t max_faults_ = 0;
  std::uint64_t subtrees_ = 0;  // Shared out so far.
  // These three are of this run.
  std::uint32_t actor_key_ = 0;
  std::size_t foreign_faults_ = 0;
  std::map<std::uint64_t, std::uint64_t> offers_;  // Of each anomaly to each actor.
};

}  // namespace growler::sim

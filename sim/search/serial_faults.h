#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "sim/search/enumeration.h"

namespace growler::sim {

// Goes through the runs in which the actors move one after another, with each fault that the plan
// allows: run the scenario, call Advance, and run it again. Many bugs need a fault and no race, and
// exhaustive search comes to those only after all its orders without faults.
//
// The orders are each rotation of the actors, forwards and backwards. For up to three actors those
// are all. After a fault it also tries letting the others go first, as they do while an SDK backs
// off. A late request lands last. A scenario that does not repeat only makes it miss some runs.
class SerialFaultScheduler final : public Enumeration {
 public:
  // How many owners the candidates have.
  explicit SerialFaultScheduler(std::size_t actors) : actors_(actors) {}

  // Prepares the next run. False if none is left.
  [[nodiscard]] bool Advance();

  [[nodiscard]] std::unique_ptr<Enumeration> Clone() const override {
    return std::make_unique<SerialFaultScheduler>(*this);
  }
  [[nodiscard]] bool Skip() override;
  [[nodiscard]] Position position() const override;

  // Actors tell polls by their steps' footprints.
  [[nodiscard]] bool observes() const override { return true; }

 private:
  struct Branch {
    std::size_t options;
    std::size_t taken = 0;
  };

  std::size_t Answer(const ChoicePoint& point) override;
  std::size_t NextActor(std::span<const Candidate> candidates);
  std::size_t Take(std::size_t options);
  [[nodiscard]] std::size_t RankOf(const Candidate& candidate) const;
  bool TakeNextBranch();

  std::size_t actors_;
  std::size_t order_ = 0;
  std::vector<Branch> branches_;
  std::size_t depth_ = 0;
  // These three are of the run under way.
  std::optional<std::size_t> moving_;  // An owner, as is the one that has yielded.
  std::optional<std::size_t> yielded_;
  bool had_fault_ = false;                 // In the last step.
  std::vector<Schedule> fault_free_runs_;  // Of the orders so far.
};

}  // namespace growler::sim

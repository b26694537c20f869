#include "sim/search/serial_faults.h"

#include <algorithm>
#include <utility>

namespace growler::sim {

bool SerialFaultScheduler::Advance() {
  branches_.resize(std::min(branches_.size(), depth_));
  if (std::ranges::all_of(branches_, [](const Branch& branch) { return branch.taken == 0; })) {
    // Actors that must wait for others make some orders the same.
    if (std::ranges::count(fault_free_runs_, schedule()) > 0) branches_.clear();
    fault_free_runs_.push_back(schedule());
  }
  Forget();
  depth_ = 0;
  yielded_.reset();
  had_fault_ = false;
  return Skip();
}

Enumeration::Position SerialFaultScheduler::position() const {
  Position position{order_};
  for (const Branch& branch : branches_) position.push_back(branch.taken);
  return position;
}

bool SerialFaultScheduler::Skip() {
  // With two actors, a rotation is also the reverse.
  return TakeNextBranch() || ++order_ < (actors_ > 2 ? 2 * actors_ : actors_);
}

std::size_t SerialFaultScheduler::Answer(const ChoicePoint& point) {
  if (point.kind == ChoicePoint::Kind::kNextActor) return NextActor(point.candidates);
  if (point.is_tick || point.kind == ChoicePoint::Kind::kTimers) return 0;
  const std::size_t option = Take(point.options);
  had_fault_ |= point.kind == ChoicePoint::Kind::kAnomaly && option > 0;
  return option;
}

std::size_t SerialFaultScheduler::NextActor(std::span<const Candidate> candidates) {
  const auto rank = [this](const Candidate& candidate) { return RankOf(candidate); };
  const auto is_rival = [this](const Candidate& each) {
    return each.owner != moving_ && RankOf(each) < actors_;
  };
  if (std::exchange(had_fault_, false) && moving_ &&
      std::ranges::count(candidates, moving_, &Candidate::owner) > 0 &&
      std::ranges::any_of(candidates, is_rival) && Take(2) == 1) {
    yielded_ = moving_;
  }
  const auto first = std::ranges::min_element(candidates, {}, rank);
  moving_ = first->owner;
  return first - candidates.begin();
}

std::size_t SerialFaultScheduler::Take(std::size_t options) {
  if (depth_ == branches_.size()) branches_.push_back({options});
  return std::min(branches_[depth_++].taken, options - 1);
}

std::size_t SerialFaultScheduler::RankOf(const Candidate& candidate) const {
  if (candidate.polling) return actors_ + 1;
  if (!candidate.owner || candidate.paused || candidate.owner == yielded_) return actors_;
  const std::size_t place = (*candidate.owner + order_) % actors_;
  return order_ < actors_ ? place : actors_ - 1 - place;
}

bool SerialFaultScheduler::TakeNextBranch() {
  for (; !branches_.empty(); branches_.pop_back()) {
    if (++branches_.back().taken < branches_.back().options) return true;
  }
  return false;
}

}  // namespace growler::sim

#include "sim/search/serial_faults.h"

#include <algorithm>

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
  if (point.kind == ChoicePoint::Kind::kNextActor) {
    const auto rank = [this](const Candidate& candidate) { return RankOf(candidate); };
    return std::ranges::min_element(point.candidates, {}, rank) - point.candidates.begin();
  }
  if (point.is_tick || point.kind == ChoicePoint::Kind::kTimers) return 0;
  if (depth_ == branches_.size()) branches_.push_back({point.options});
  return std::min(branches_[depth_++].taken, point.options - 1);
}

std::size_t SerialFaultScheduler::RankOf(const Candidate& candidate) const {
  if (candidate.polling) return actors_ + 1;
  if (!candidate.owner || candidate.paused) return actors_;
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

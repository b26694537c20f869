// Whether a concurrent history could have happened one operation at a time (Herlihy and Wing's
// linearizability). The search is Wing and Gong's, and remembers its dead ends.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "core/base/check.h"

namespace growler::sim {

// A sequential specification.
//   Allows    whether the event's result is possible in the state. For an unknown result: whether
//   the
//             event would change anything, since otherwise it may as well never have happened.
//   Observes  whether the event's result shows that it changed nothing.
//   After     the state that an allowed event leaves, if it does not only observe.
template <typename Model>
concept SequentialModel =
    std::totally_ordered<typename Model::State> &&
    requires(const typename Model::State& state, const typename Model::Event& event) {
      { Model::Allows(state, event) } -> std::same_as<bool>;
      { Model::Observes(event) } -> std::same_as<bool>;
      { Model::After(state, event) } -> std::same_as<typename Model::State>;
    };

// An event that took effect at one moment after `begin` and before `end`.
template <typename Event>
struct Timed {
  Event event;
  std::size_t begin = 0;
  // Empty if the outcome is unknown: the event took effect at any time after `begin`, or never.
  std::optional<std::size_t> end;
};

template <typename State>
struct Linearization {
  // Positions in the history: a legal order, or else the one that explains most of the history.
  std::vector<std::size_t> order;
  State state;  // What `order` leaves.
  // If the history is illegal: the event that is due after `order`, and is impossible in `state`.
  std::optional<std::size_t> stuck;

  [[nodiscard]] bool legal() const { return !stuck; }
};

template <SequentialModel Model>
class LinearizabilitySearch {
 public:
  using State = typename Model::State;
  using History = std::span<const Timed<typename Model::Event>>;

  LinearizabilitySearch(State initial, History history)
      : history_(history), placed_(history.size()) {
    for (const auto& timed : history) GROWLER_CHECK(!timed.end || timed.begin < timed.end);
    Enter(std::move(initial), 0);
  }

  Linearization<State> Run() && {
    std::optional<Linearization<State>> closest;
    std::size_t most_explained = 0;
    while (!path_.empty()) {
      Frame& frame = path_.back();
      if (!frame.due) return {std::move(order_), std::move(frame.state), std::nullopt};
      if (PlaceNext(frame)) continue;
      const std::size_t explained = std::ranges::count_if(
          order_, [this](std::size_t i) { return history_[i].end.has_value(); });
      if (!closest || explained > most_explained) {
        closest = {order_, frame.state, frame.due};
        most_explained = explained;
      }
      Retreat();
    }
    return std::move(closest).value();
  }

 private:
  // A state, with the event that led to it and all that could then observe it.
  struct Frame {
    State state;
    std::size_t first;               // Where those begin in the order.
    std::vector<bool> placed;        // Before the observers.
    std::optional<std::size_t> due;  // Of the events still to be placed, the first to end.
    std::size_t untried = 0;         // Events before this one have been tried as the next.
  };

  [[nodiscard]] std::optional<std::size_t> Due() const {
    std::optional<std::size_t> due;
    for (std::size_t i = 0; i < history_.size(); ++i) {
      if (!placed_[i] && history_[i].end && (!due || history_[i].end < history_[*due].end)) due = i;
    }
    return due;
  }

  [[nodiscard]] bool Fits(std::size_t i, const Frame& frame, bool observer) const {
    return !placed_[i] && history_[i].begin < history_[frame.due.value()].end &&
           Model::Observes(history_[i].event) == observer &&
           Model::Allows(frame.state, history_[i].event);
  }

  void Place(std::size_t i) {
    placed_[i] = true;
    order_.push_back(i);
  }

  // An observer that fits now spoils nothing, so there is no need to try it later too.
  void Enter(State state, std::size_t first) {
    Frame frame{std::move(state), first, placed_, Due()};
    for (std::size_t i = 0; frame.due && i < history_.size();) {
      if (!Fits(i++, frame, /*observer=*/true)) continue;
      Place(i - 1);
      if (frame.due != i - 1) continue;
      frame.due = Due();
      i = 0;
    }
    path_.push_back(std::move(frame));
  }

  // Extends the order by the next change that fits, if there is one. Invalidates `frame`.
  bool PlaceNext(Frame& frame) {
    while (frame.untried < history_.size()) {
      const std::size_t i = frame.untried++;
      if (!Fits(i, frame, /*observer=*/false)) continue;
      State after = Model::After(frame.state, history_[i].event);
      Place(i);
      const auto dead = dead_ends_.find(placed_);
      if (dead == dead_ends_.end() || !dead->second.contains(after)) {
        Enter(std::move(after), order_.size() - 1);
        return true;
      }
      Unplace(order_.size() - 1);
    }
    return false;
  }

  void Unplace(std::size_t first) {
    for (; order_.size() > first; order_.pop_back()) placed_[order_.back()] = false;
  }

  void Retreat() {
    Frame& frame = path_.back();
    dead_ends_[std::move(frame.placed)].insert(std::move(frame.state));
    Unplace(frame.first);
    path_.pop_back();
  }

  History history_;
  std::vector<bool> placed_;
  std::vector<std::size_t> order_;
  std::vector<Frame> path_;
  std::map<std::vector<bool>, std::set<State>> dead_ends_;  // By the events placed.
};

// Where several events could come next, the one that is first in `history` is tried first.
template <SequentialModel Model>
Linearization<typename Model::State> Linearize(
    typename Model::State initial, std::span<const Timed<typename Model::Event>> history) {
  return LinearizabilitySearch<Model>(std::move(initial), history).Run();
}

}  // namespace growler::sim

// Whether a concurrent history could have happened one operation at a time (Herlihy and Wing's
// linearizability). The search is Wing and Gong's, and remembers its dead ends.
#pragma once

#include <concepts>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "core/model/check.h"

namespace growler::sim {

// A sequential specification. After(state, event) is the state that the event leaves, or nothing if
// the event's result is impossible in `state`. An event whose result is unknown is always possible.
template <typename Model>
concept SequentialModel =
    std::totally_ordered<typename Model::State> &&
    requires(const typename Model::State& state, const typename Model::Event& event) {
      { Model::After(state, event) } -> std::same_as<std::optional<typename Model::State>>;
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
      if (!closest || frame.explained > most_explained) {
        closest = {order_, frame.state, frame.due};
        most_explained = frame.explained;
      }
      Retreat();
    }
    return std::move(closest).value();
  }

 private:
  struct Frame {
    State state;
    std::size_t explained = 0;       // How many placed events have a known outcome.
    std::optional<std::size_t> due;  // Of the events still to be placed, the first to end.
    std::size_t untried = 0;         // Events before this one have been tried in this place.
  };

  void Enter(State state, std::size_t explained) {
    Frame frame{.state = std::move(state), .explained = explained};
    for (std::size_t i = 0; i < history_.size(); ++i) {
      if (placed_[i] || !history_[i].end) continue;
      if (!frame.due || history_[i].end < history_[*frame.due].end) frame.due = i;
    }
    path_.push_back(std::move(frame));
  }

  // Extends the order by the next event that fits, if there is one. Invalidates `frame`.
  bool PlaceNext(Frame& frame) {
    const std::optional<std::size_t> deadline = history_[frame.due.value()].end;
    while (frame.untried < history_.size()) {
      const std::size_t i = frame.untried++;
      if (placed_[i] || history_[i].begin >= deadline) continue;
      std::optional<State> after = Model::After(frame.state, history_[i].event);
      if (!after) continue;
      placed_[i] = true;
      if (IsDeadEnd(*after)) {
        placed_[i] = false;
        continue;
      }
      order_.push_back(i);
      Enter(std::move(*after), frame.explained + (history_[i].end ? 1 : 0));
      return true;
    }
    return false;
  }

  [[nodiscard]] bool IsDeadEnd(const State& state) const {
    const auto states = dead_ends_.find(placed_);
    return states != dead_ends_.end() && states->second.contains(state);
  }

  void Retreat() {
    dead_ends_[placed_].insert(std::move(path_.back().state));
    path_.pop_back();
    if (order_.empty()) return;
    placed_[order_.back()] = false;
    order_.pop_back();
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

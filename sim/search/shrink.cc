#include "sim/search/shrink.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/base/check.h"

namespace growler::sim {
namespace {

using Kind = ChoicePoint::Kind;

// The work is bounded by steps replayed, so that a long run is shrunk less and not for longer.
constexpr std::size_t kMaxChoicesReplayed = 2'000'000;

bool IsUnusual(const Choice& choice) {
  return choice.kind != Kind::kNextActor && choice.kind != Kind::kAnomaly && choice.value != 0;
}

auto CostOf(const Schedule& schedule) {
  return std::tuple(FaultsIn(schedule), SwitchesIn(schedule),
                    std::ranges::count(schedule, Kind::kNextActor, &Choice::kind),
                    std::ranges::count_if(schedule, IsUnusual));
}

// The runs of steps that one actor takes in a row.
std::vector<Schedule> TurnsOf(const Schedule& schedule) {
  std::vector<Schedule> turns;
  for (const Choice& choice : schedule) {
    if (turns.empty() || (choice.kind == Kind::kNextActor && choice != turns.back().front())) {
      turns.emplace_back();
    }
    turns.back().push_back(choice);
  }
  return turns;
}

class Shrinker {
 public:
  Shrinker(Schedule failing, const Retrial& retry, const std::function<void()>& adopted)
      : best_(std::move(failing)), retry_(retry), adopted_(adopted) {}

  Schedule Run() && {
    while (DropAFault() || CutTheTail() || MergeTwoTurns() || DropATurn() || Straighten()) {
    }
    return std::move(best_);
  }

 private:
  bool Try(const Schedule& edited) {
    if (replayed_ > kMaxChoicesReplayed) return false;
    replayed_ += best_.size();
    std::optional<Schedule> made = retry_(edited);
    if (!made || CostOf(*made) >= CostOf(best_)) return false;
    best_ = std::move(*made);
    adopted_();
    return true;
  }

  // Without its fault an actor often needs a step less, for a resend or the end of a slow call.
  bool DropAFault() {
    const std::vector<Schedule> steps = StepsOf(best_);
    GROWLER_CHECK(Joined(steps) == best_);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      for (std::size_t at = 0; at < steps[i].size(); ++at) {
        if (steps[i][at].kind != Kind::kAnomaly) continue;
        std::vector<Schedule> edited = steps;
        edited[i].erase(edited[i].begin() + static_cast<std::ptrdiff_t>(at));
        if (Try(Joined(edited))) return true;
        edited.erase(edited.begin() + static_cast<std::ptrdiff_t>(i));
        if (Try(Joined(edited))) return true;
      }
    }
    return false;
  }

  bool CutTheTail() {
    Schedule head;
    for (const Schedule& turn : TurnsOf(best_)) {
      if (Try(head)) return true;
      head.insert(head.end(), turn.begin(), turn.end());
    }
    return false;
  }

  // Moves a turn next to the same actor's following one, or that one next to it.
  bool MergeTwoTurns() {
    const std::vector<Schedule> turns = TurnsOf(best_);
    const auto actor_of = [](const Schedule& turn) { return turn.front(); };
    for (std::ptrdiff_t i = 0; i < std::ssize(turns); ++i) {
      const auto first = turns.begin() + i;
      const auto next = std::ranges::find(first + 1, turns.end(), first->front(), actor_of);
      if (next == turns.end()) continue;
      const std::ptrdiff_t j = next - turns.begin();
      GROWLER_CHECK(j > i + 1);
      std::vector<Schedule> earlier = turns;
      std::rotate(earlier.begin() + i + 1, earlier.begin() + j, earlier.begin() + j + 1);
      std::vector<Schedule> later = turns;
      std::rotate(later.begin() + i, later.begin() + i + 1, later.begin() + j);
      if (Try(Joined(earlier)) || Try(Joined(later))) return true;
    }
    return false;
  }

  bool DropATurn() {
    const std::vector<Schedule> turns = TurnsOf(best_);
    for (std::ptrdiff_t i = 0; i < std::ssize(turns); ++i) {
      std::vector<Schedule> edited = turns;
      edited.erase(edited.begin() + i);
      if (Try(Joined(edited))) return true;
    }
    return false;
  }

  bool Straighten() {
    Schedule plain = best_;
    std::erase_if(plain, [](const Choice& choice) { return choice.kind == Kind::kParameter; });
    if (Try(plain)) return true;
    for (std::size_t i = 0; i < best_.size(); ++i) {
      if (!IsUnusual(best_[i])) continue;
      Schedule edited = best_;
      edited[i].value = 0;
      if (Try(edited)) return true;
    }
    return false;
  }

  Schedule best_;
  const Retrial& retry_;
  const std::function<void()>& adopted_;
  std::size_t replayed_ = 0;
};

}  // namespace

Schedule Shrink(Schedule failing, const Retrial& retry, const std::function<void()>& adopted) {
  return Shrinker(std::move(failing), retry, adopted).Run();
}

std::vector<Schedule> StepsOf(const Schedule& schedule) {
  std::vector<Schedule> steps;
  for (const Choice& choice : schedule) {
    if (steps.empty() || choice.kind == Kind::kNextActor) steps.emplace_back();
    steps.back().push_back(choice);
  }
  return steps;
}

Schedule Joined(const std::vector<Schedule>& steps) {
  Schedule schedule;
  for (const Schedule& step : steps) schedule.insert(schedule.end(), step.begin(), step.end());
  return schedule;
}

std::size_t FaultsIn(const Schedule& schedule) {
  return std::ranges::count(schedule, Kind::kAnomaly, &Choice::kind);
}

std::size_t SwitchesIn(const Schedule& schedule) {
  return std::max<std::size_t>(TurnsOf(schedule).size(), 1) - 1;
}

}  // namespace growler::sim

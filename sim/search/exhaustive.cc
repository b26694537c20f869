#include "sim/search/exhaustive.h"

#include <algorithm>
#include <utility>

#include "core/base/check.h"

namespace growler::sim {
namespace {

bool Has(const std::vector<ActorId>& actors, ActorId actor) {
  return std::ranges::find(actors, actor) != actors.end();
}

bool Includes(const std::vector<std::size_t>& clock, ActorId actor, std::size_t step) {
  return actor < clock.size() && clock[actor] > step;
}

bool FollowsNothingAfter(const std::vector<std::size_t>& clock, std::size_t step) {
  return std::ranges::all_of(clock, [step](std::size_t count) { return count <= step + 1; });
}

}  // namespace

bool ExhaustiveScheduler::Node::Asleep(ActorId id) const {
  return std::ranges::find(sleepers, id, &Sleeper::actor) != sleepers.end();
}

std::size_t ExhaustiveScheduler::Answer(const ChoicePoint& point) {
  if (point.kind == ChoicePoint::Kind::kNextActor) return NextActor(point.candidates);
  if (point.is_tick || redundant_) return 0;
  std::vector<Branch>& branches = path_.at(depth_ - 1).branches;
  GROWLER_CHECK(branch_ <= branches.size());
  if (branch_ == branches.size()) branches.push_back({point.options});
  const Branch branch = branches[branch_++];
  GROWLER_CHECK(branch.taken < branch.options);
  if (branch.options == point.options) return branch.taken;
  diverged_ = redundant_ = true;
  return 0;
}

std::size_t ExhaustiveScheduler::NextActor(std::span<const Candidate> candidates) {
  if (!redundant_ && depth_ == path_.size()) AddNode(candidates);
  if (redundant_) return PlainestActor(candidates);
  GROWLER_CHECK(depth_ < path_.size());
  branch_ = 0;
  const auto chosen = std::ranges::find(candidates, path_[depth_++].actor, &Candidate::id);
  if (chosen != candidates.end()) return chosen - candidates.begin();
  diverged_ = redundant_ = true;
  return 0;
}

void ExhaustiveScheduler::AddNode(std::span<const Candidate> candidates) {
  Node node;
  for (const Candidate& candidate : candidates) {
    if (!candidate.polling) node.eligible.push_back(candidate.id);
  }
  GROWLER_CHECK(!node.eligible.empty());
  if (!path_.empty() && observes()) {
    for (const Sleeper& sleeper : path_.back().sleepers) {
      if (!sleeper.footprint->ConflictsWith(path_.back().footprint))
        node.sleepers.push_back(sleeper);
    }
  }
  node.actor = candidates[PlainestActor(candidates)].id;
  if (node.Asleep(node.actor)) {
    const auto awake =
        std::ranges::find_if(node.eligible, [&node](ActorId id) { return !node.Asleep(id); });
    redundant_ = awake == node.eligible.end();
    if (redundant_) return;
    node.actor = *awake;
  }
  GROWLER_CHECK(Has(node.eligible, node.actor) && !node.Asleep(node.actor));
  node.wanted = observes() ? std::vector{node.actor} : node.eligible;
  path_.push_back(std::move(node));
}

void ExhaustiveScheduler::Observe(const Footprint& footprint) {
  if (redundant_ || depth_ <= settled_) return;
  GROWLER_CHECK(depth_ <= path_.size());
  const std::size_t step = depth_ - 1;
  Node& node = path_[step];
  node.footprint = footprint;
  node.footprint_so_far.Add(footprint);
  node.clock.clear();
  // Going backwards, a conflict that is not yet in the clock is a race: nothing else orders the
  // two.
  for (std::size_t earlier = step; earlier-- > 0;) {
    const Node& other = path_[earlier];
    if (Includes(node.clock, other.actor, earlier)) continue;
    if (other.actor != node.actor && !Has(other.footprint.spawned, node.actor)) {
      if (!other.footprint.ConflictsWith(footprint)) continue;
      Reverse(earlier, step);
    }
    node.clock.resize(std::max({node.clock.size(), other.clock.size(), other.actor + 1}));
    for (ActorId actor = 0; actor < other.clock.size(); ++actor) {
      GROWLER_CHECK(other.clock[actor] <= earlier);
      node.clock[actor] = std::max(node.clock[actor], other.clock[actor]);
    }
    node.clock[other.actor] = earlier + 1;
  }
}

// To put `later` first, take the steps since `earlier` that do not depend on it. Any actor that
// could begin that sequence will do.
void ExhaustiveScheduler::Reverse(std::size_t earlier, std::size_t later) {
  GROWLER_CHECK(earlier < later && path_[earlier].actor != path_[later].actor);
  Node& node = path_[earlier];
  std::vector<ActorId> starters;
  for (std::size_t step = earlier + 1; step <= later; ++step) {
    const Node& other = path_[step];
    if (Includes(other.clock, node.actor, earlier) || !FollowsNothingAfter(other.clock, earlier)) {
      continue;
    }
    if (Has(node.wanted, other.actor)) return;
    if (Has(node.eligible, other.actor)) starters.push_back(other.actor);
  }
  // With none eligible the race is with an actor that was polling, and any step may set it free.
  if (starters.empty()) {
    node.wanted = node.eligible;
  } else {
    node.wanted.push_back(starters.back());
  }
}

bool ExhaustiveScheduler::Advance() {
  diverged_ |= depth_ < path_.size() && !redundant_;
  Forget();
  depth_ = 0;
  redundant_ = false;
  for (; !diverged_ && !path_.empty(); path_.pop_back()) {
    settled_ = path_.size() - 1;
    if (TakeNextBranch(path_.back()) || TakeNextActor(path_.back())) return true;
  }
  return false;
}

bool ExhaustiveScheduler::TakeNextBranch(Node& node) {
  for (; !node.branches.empty(); node.branches.pop_back()) {
    if (++node.branches.back().taken < node.branches.back().options) return true;
  }
  return false;
}

bool ExhaustiveScheduler::TakeNextActor(Node& node) {
  GROWLER_CHECK(node.branches.empty() && !node.Asleep(node.actor));
  node.sleepers.push_back(
      {node.actor, std::make_shared<const Footprint>(std::exchange(node.footprint_so_far, {}))});
  const auto next =
      std::ranges::find_if(node.wanted, [&node](ActorId id) { return !node.Asleep(id); });
  if (next == node.wanted.end()) return false;
  GROWLER_CHECK(Has(node.eligible, *next));
  node.actor = *next;
  return true;
}

}  // namespace growler::sim

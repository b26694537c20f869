#include "sim/search/exhaustive.h"

#include <algorithm>
#include <utility>

#include "core/base/check.h"
#include "core/base/split_mix.h"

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
  if (point.kind == ChoicePoint::Kind::kNextActor) return NextActor(point);
  if (point.is_tick || redundant_) return 0;
  if (point.kind == ChoicePoint::Kind::kTimers) {
    path_.at(depth_ - 1).offers_timers = true;
    return path_[depth_ - 1].runs_timers ? 1 : 0;
  }
  const bool is_shared_out = shard_.count > 1 && point.kind == ChoicePoint::Kind::kAnomaly;
  return is_shared_out ? NextFaultOfShard(point) : NextBranch(point.options);
}

void ExhaustiveScheduler::RestrictTo(Shard shard, std::size_t max_faults) {
  GROWLER_CHECK(path_.empty() && shard.index < shard.count);
  shard_ = shard;
  max_faults_ = max_faults;
}

// Each fault belongs to one shard, by its place in its actor's own steps, which no reordering
// changes. A run with as many faults as it may have is left to the shards that own one of them.
std::size_t ExhaustiveScheduler::NextFaultOfShard(const ChoicePoint& point) {
  std::vector<std::pair<std::size_t, bool>> allowed{{0, false}};  // And whether it is foreign.
  for (std::size_t i = 0; i < point.anomalies.size(); ++i) {
    const auto anomaly = static_cast<std::uint64_t>(point.anomalies[i]);
    const std::uint64_t kind = SplitMix((std::uint64_t{actor_key_} << 8U) + anomaly).Next();
    const bool is_foreign = !shard_.Has(kind + offers_[kind]++);
    if (!is_foreign || foreign_faults_ + 1 < max_faults_) allowed.emplace_back(i + 1, is_foreign);
  }
  const auto [option, is_foreign] = allowed[NextBranch(allowed.size())];
  foreign_faults_ += is_foreign ? 1 : 0;
  return option;
}

// Without faults, the shards all try every actor at the first points, so that no race further on
// can ask for more there. They share out the subtrees below. False if this one is another's.
bool ExhaustiveScheduler::SharesOut(Node& node) {
  constexpr std::uint64_t kSubtreesForEachShard = 4;
  const std::uint64_t above = path_.empty() ? 1 : path_.back().width;
  if (shard_.count == 1 || max_faults_ > 0 || above == 0) return true;
  if (above >= kSubtreesForEachShard * shard_.count) return shard_.Has(subtrees_++);
  node.wanted = node.eligible;
  node.width =
      above * std::ranges::count_if(node.eligible, [&](ActorId id) { return !node.Asleep(id); });
  return true;
}

std::size_t ExhaustiveScheduler::NextBranch(std::size_t options) {
  std::vector<Branch>& branches = path_.at(depth_ - 1).branches;
  GROWLER_CHECK(branch_ <= branches.size());
  if (branch_ == branches.size()) branches.push_back({options});
  const Branch branch = branches[branch_++];
  GROWLER_CHECK(branch.taken < branch.options);
  if (branch.options == options) return branch.taken;
  diverged_ = redundant_ = true;
  return 0;
}

std::size_t ExhaustiveScheduler::NextActor(const ChoicePoint& point) {
  if (!redundant_ && depth_ == path_.size()) AddNode(point.candidates);
  if (redundant_) return PlainestActor(point.candidates);
  GROWLER_CHECK(depth_ < path_.size());
  branch_ = 0;
  const ActorId chosen = path_[depth_++].actor;
  for (std::size_t option = 0; option < point.options + point.held_back.size(); ++option) {
    if (point.CandidateAt(option).id != chosen) continue;
    actor_key_ = point.CandidateAt(option).key;
    return option;
  }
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
  redundant_ = !SharesOut(node);
  if (!redundant_) path_.push_back(std::move(node));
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
  foreign_faults_ = 0;
  offers_.clear();
  return !diverged_ && Backtrack();
}

// A step that has not been taken may conflict with anything.
bool ExhaustiveScheduler::Skip() {
  if (!path_.empty() && path_.back().branches.empty())
    path_.back().footprint_so_far.moves_clock = true;
  return Backtrack();
}

Enumeration::Position ExhaustiveScheduler::position() const {
  Position position;
  for (const Node& node : path_) {
    position.insert(position.end(), {node.actor, node.runs_timers ? 1U : 0U, node.branches.size()});
    for (const Branch& branch : node.branches) position.push_back(branch.taken);
  }
  return position;
}

bool ExhaustiveScheduler::Backtrack() {
  for (; !path_.empty(); path_.pop_back()) {
    settled_ = path_.size() - 1;
    if (TakeNextBranch(path_.back()) || TakeNextActor(path_.back())) return true;
  }
  return false;
}

bool ExhaustiveScheduler::TakeNextBranch(Node& node) {
  for (; !node.branches.empty(); node.branches.pop_back()) {
    if (++node.branches.back().taken < node.branches.back().options) return true;
  }
  return node.offers_timers && !std::exchange(node.runs_timers, true);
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
  node.offers_timers = node.runs_timers = false;
  return true;
}

}  // namespace growler::sim

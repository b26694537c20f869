#include "tools/race/check/chance.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include <fmt/core.h>

#include "tools/race/run/stable_keys.h"
#include "tools/race/run/steps.h"

namespace growler::race {
namespace {

// What the actors of a run did, short of the values that they sent.
struct Conduct {
  std::vector<std::string> outlines;  // Of the steps other than polls, and of the exits.
  std::set<std::string> keys;         // As the footprints have them.
  Duration length{};
};

// Once time passes, it is by chance how many heartbeats there are, and between which requests.
Conduct ConductOf(const Run& run, const sim::Footprint& touched, const Scenario& scenario) {
  Conduct conduct{.keys = {touched.reads.begin(), touched.reads.end()},
                  .length = run.ended - run.began};
  conduct.keys.insert(touched.writes.begin(), touched.writes.end());
  for (const KeyRange& range : touched.ranges) conduct.keys.insert(range.begin);
  for (std::size_t actor = 0; actor < run.results.size(); ++actor) {
    std::vector<std::string> own = OutlinesOf(run, scenario, actor);
    std::ranges::sort(own);
    if (conduct.length > std::chrono::seconds(1))
      own.erase(std::ranges::unique(own).begin(), own.end());
    conduct.outlines.insert(conduct.outlines.end(), own.begin(), own.end());
  }
  return conduct;
}

// Two ids differ in more letters than this.
bool AreNearlyEqual(std::string_view one, std::string_view other) {
  constexpr std::size_t kMostLetters = 5;
  const auto front = std::ranges::mismatch(one, other).in1 - one.begin();
  one.remove_prefix(front);
  other.remove_prefix(front);
  const auto back =
      std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend()).first - one.rbegin();
  return std::max(one.size(), other.size()) - back <= kMostLetters;
}

// An id is new in every run. A key that is in only some runs was picked, if it is in two, if the
// set-up made it, or if another run has nearly the same.
std::set<std::string> PickedKeys(const Fixture& fixture, std::span<const Conduct> runs) {
  constexpr std::size_t kMostCompared = 1000;
  std::map<std::string, std::size_t, std::less<>> counts;
  for (const Conduct& run : runs) {
    for (const std::string& key : run.keys) ++counts[key];
  }
  std::erase_if(counts, [&runs](const auto& each) { return each.second == runs.size(); });
  std::set<std::string> picked;
  if (counts.empty()) return picked;
  for (const MemoryStorage::State& state : fixture.first_states()) {
    ForEachRecord(state, [&](std::string_view key, std::string_view /*record*/) {
      if (counts.contains(key)) picked.emplace(key);
    });
  }
  std::vector<std::string> firsts;
  for (const Conduct& run : runs) {
    for (const std::string& key : run.keys) {
      if (!counts.contains(key)) continue;
      const std::string name(NameInKey(key));
      const auto is_near = [&name](const std::string& each) { return AreNearlyEqual(each, name); };
      const bool is_plain = !name.empty() && fixture.normalizer().Normalized(name) == name;
      const bool is_first = &run == &runs.front();
      if (is_first && is_plain && firsts.size() < kMostCompared) firsts.push_back(name);
      if (counts.at(key) > 1 || (!is_first && is_plain && std::ranges::any_of(firsts, is_near)))
        picked.insert(key);
    }
  }
  return picked;
}

std::string DifferenceOf(const Conduct& one, const Conduct& other,
                         const std::set<std::string>& picked, const Scenario& scenario) {
  const auto [mine, theirs] = std::ranges::mismatch(one.outlines, other.outlines);
  if (mine != one.outlines.end() || theirs != other.outlines.end()) {
    const bool lacks_mine =
        theirs == other.outlines.end() || (mine != one.outlines.end() && *mine < *theirs);
    return fmt::format("\"{}\" comes more or less often", lacks_mine ? *mine : *theirs);
  }
  const auto is_in_only_one = [&](const std::string& key) {
    return one.keys.contains(key) != other.keys.contains(key);
  };
  if (std::ranges::any_of(picked, is_in_only_one)) return "they take other items";
  // A shorter pause keeps no two requests apart.
  if (std::chrono::abs(one.length - other.length) > std::chrono::seconds(1) &&
      std::max(one.length, other.length) > scenario.max_wait()) {
    return "they sleep for other times, and for longer than --max-wait";
  }
  return "";
}

}  // namespace

Chance LookForChance(const Fixture& fixture, Checker& checker, Gating gating,
                     const Run* contended) {
  const Scenario& scenario = fixture.scenario();
  const sim::FaultPlan plan = scenario.plan();
  gating.timers = Timers::kSending;
  std::array<Conduct, 1 + kOtherSeedsTried> plainest;
  std::array<bool, 1 + kOtherSeedsTried> goes_wrong{};
  fixture.Share(plainest.size(), [&](std::size_t offset, Worker& worker) {
    // An error counts, so that the search reports it.
    const auto execute = [&](sim::Scheduler& scheduler, Gating own) {
      own.seed_offset = static_cast<std::uint32_t>(offset);
      Result<Run> run = Execute(worker, fixture.normalizer(), scheduler,
                                {plan, {.max_polls = scenario.max_polls.value()}}, own);
      goes_wrong.at(offset) |=
          !run || (offset > 0 && (!checker.Check(*run, worker) || run->violation));
      return run;
    };
    RecordingScheduler recorder;
    if (const Result<Run> run = execute(recorder, gating); run && !run->dropped)
      plainest.at(offset) = ConductOf(*run, recorder.touched(), scenario);
    if (contended == nullptr || offset == 0) return;
    sim::ReplayScheduler replay(contended->schedule);
    std::ignore = execute(replay, contended->gating);
  });
  const std::set<std::string> picked = PickedKeys(fixture, plainest);
  Chance chance;
  for (std::uint32_t offset = 1; offset <= kOtherSeedsTried; ++offset) {
    const std::string sign =
        goes_wrong.at(offset)
            ? "a run goes wrong"
            : DifferenceOf(plainest.front(), plainest.at(offset), picked, scenario);
    if (sign.empty()) continue;
    chance.seed_offsets.insert(offset);
    if (chance.sign.empty()) chance.sign = sign;
  }
  return chance;
}

}  // namespace growler::race

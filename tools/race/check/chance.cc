#include "tools/race/check/chance.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <string>

namespace growler::race {
namespace {

// An id is new in every run. A key that is in only some runs was picked, if it is in two or if the
// set-up made it.
std::set<std::string> PickedKeys(const Fixture& fixture, std::span<const Conduct> runs) {
  std::map<std::string, std::size_t, std::less<>> counts;
  for (const Conduct& run : runs) {
    for (const std::string& key : run.keys) ++counts[key];
  }
  std::erase_if(counts, [&runs](const auto& each) { return each.second == runs.size(); });
  std::set<std::string> picked;
  if (counts.empty()) return picked;
  for (const auto& [key, count] : counts) {
    if (count > 1) picked.insert(key);
  }
  for (const MemoryStorage::State& state : fixture.first_states()) {
    ForEachRecord(state, [&](std::string_view key, std::string_view /*record*/) {
      if (counts.contains(key)) picked.emplace(key);
    });
  }
  return picked;
}

bool Differ(const Conduct& one, const Conduct& other, const std::set<std::string>& picked) {
  const auto is_in_only_one = [&](const std::string& key) {
    return one.keys.contains(key) != other.keys.contains(key);
  };
  return one.outlines != other.outlines || one.keys.size() != other.keys.size() ||
         std::ranges::any_of(picked, is_in_only_one);
}

// An error counts, so that the search reports it.
bool GoesWrong(const Run& original, std::uint32_t seed_offset, const Fixture& fixture,
               Checker& checker, Worker& worker) {
  sim::ReplayScheduler scheduler(original.schedule);
  Gating gating = original.gating;
  gating.seed_offset = seed_offset;
  const sim::FaultPlan plan = fixture.scenario().plan();
  Result<Run> run = Execute(worker, fixture.normalizer(), scheduler,
                            {plan, {.max_polls = fixture.scenario().max_polls.value()}}, gating);
  return !run || !checker.Check(*run, worker) || run->violation;
}

}  // namespace

std::set<std::uint32_t> SeedOffsetsThatMatter(const Fixture& fixture, Checker& checker,
                                              const SerialBaseline& baseline,
                                              const Run* contended) {
  std::array<Conduct, 1 + kOtherSeedsTried> serial{baseline.first_conduct};
  std::array<bool, 1 + kOtherSeedsTried> goes_wrong{};
  fixture.Share(kOtherSeedsTried, [&](std::size_t number, Worker& worker) {
    const auto offset = static_cast<std::uint32_t>(number + 1);
    RecordingScheduler scheduler;
    Result<Run> run = ExecuteWhole(worker, fixture.normalizer(), scheduler, {},
                                   {.order = baseline.first_order, .seed_offset = offset});
    if (run) serial.at(offset) = ConductOf(*run, scheduler.touched());
    goes_wrong.at(offset) =
        !run || !checker.Check(*run, worker) || (run->violation && run->log.finished) ||
        (contended != nullptr && GoesWrong(*contended, offset, fixture, checker, worker));
  });
  const std::set<std::string> picked = PickedKeys(fixture, serial);
  std::set<std::uint32_t> offsets;
  for (std::uint32_t offset = 1; offset <= kOtherSeedsTried; ++offset) {
    if (goes_wrong.at(offset) || Differ(serial.front(), serial.at(offset), picked))
      offsets.insert(offset);
  }
  return offsets;
}

}  // namespace growler::race

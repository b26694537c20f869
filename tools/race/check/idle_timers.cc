#include "tools/race/check/idle_timers.h"

#include <atomic>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "tools/race/run/steps.h"

namespace growler::race {
namespace {

// Any duration that a program measures is another once its request has been slow.
std::string WithoutNumbers(std::string text) {
  std::erase_if(text, [](char letter) {
    return std::string_view("0123456789.e-").find(letter) != std::string_view::npos;
  });
  return text;
}

// Its requests other than polls, and how it ended.
std::vector<std::string> DeedsOf(const Run& run, std::size_t actor, const Fixture& fixture) {
  const std::string& name = fixture.scenario().actors[actor].name;
  const std::vector<StepWords> steps = WordsOfSteps(run, fixture.normalizer());
  std::vector<std::string> deeds;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    const std::string& sender = run.log.actors[run.log.steps[step].actor];
    if (run.log.steps[step].polls == 0 && (sender == name || sender.starts_with(name + " #")))
      deeds.push_back(WithoutNumbers(steps[step].request));
  }
  const ExitInfo end = run.results[actor].exit_info.value_or(ExitInfo());
  deeds.push_back(fmt::format("{} {}", end.status,
                              WithoutNumbers(fixture.normalizer().Normalized(end.output))));
  return deeds;
}

}  // namespace

// The shortest, so that it does not matter which job comes first.
void DroppedRuns::Add(const Run& run) {
  const std::lock_guard lock(mutex_);
  const auto [kept, is_new] =
      starts_.try_emplace(run.idle_timers.value(), Start{run.gating, run.schedule});
  if (run.schedule.size() < kept->second.schedule.size()) kept->second = {run.gating, run.schedule};
}

bool DroppedRuns::TimersMatter(const Fixture& fixture, Checker& checker) {
  const std::lock_guard lock(mutex_);
  const std::vector<std::pair<IdleTimers, Start>> starts(starts_.begin(), starts_.end());
  const sim::FaultPlan plan = fixture.scenario().plan();
  const sim::RunSettings settings{plan, {.max_polls = fixture.scenario().max_polls.value()}};
  std::atomic<bool> matter = false;
  fixture.Share(starts.size(), [&](std::size_t number, Worker& worker) {
    if (matter) return;
    const std::size_t actor = starts[number].first.actor;
    const Start& start = starts[number].second;
    const auto replay = [&](const sim::Schedule& schedule) {
      sim::ReplayScheduler scheduler(schedule);
      return Execute(worker, fixture.normalizer(), scheduler, settings, start.gating);
    };
    // An error counts, so that the search reports it.
    const Result<Run> without = replay({start.schedule.begin(), start.schedule.end() - 1});
    Result<Run> with = replay(start.schedule);
    if (with && without && (with->dropped || without->dropped)) return;
    if (!with || !without || DeedsOf(*with, actor, fixture) != DeedsOf(*without, actor, fixture) ||
        !checker.Check(*with, worker) || with->violation) {
      matter = true;
    }
  });
  return matter;
}

}  // namespace growler::race

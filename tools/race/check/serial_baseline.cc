#include "tools/race/check/serial_baseline.h"

#include <algorithm>
#include <array>
#include <future>

#include "tools/race/run/quoting.h"

namespace growler::race {
namespace {

// As they are listed, or as near to the reverse as their starts allow.
SerialOrder OrderOf(const Scenario& scenario, bool reversed) {
  const std::size_t count = scenario.actors.size();
  std::vector<std::size_t> order;
  const auto is_placed = [&order](std::size_t actor) {
    return std::ranges::count(order, actor) > 0;
  };
  for (std::size_t tried = 0; order.size() < count;) {
    const std::size_t actor = reversed ? count - 1 - tried : tried;
    const bool is_due =
        !is_placed(actor) && std::ranges::all_of(scenario.Predecessors(actor), is_placed);
    if (is_due) order.push_back(actor);
    tried = is_due ? 0 : tried + 1;
  }
  return {.actors = order, .watchful = true};
}

Status CheckEachCalls(const Scenario& scenario, const Run& first, const Run& second) {
  for (std::size_t actor = 0; actor < scenario.actors.size(); ++actor) {
    const std::optional<ExitInfo>& one = first.results[actor].exit_info;
    const std::optional<ExitInfo>& other = second.results[actor].exit_info;
    if ((!one && !other) || (one && one->calls > 0) || (other && other->calls > 0)) continue;
    const ExitInfo& exit_info = one ? *one : *other;
    return BlameWithOutput(
        fmt::format("{} exited with {} and never called its endpoint, which is in "
                    "$AWS_ENDPOINT_URL",
                    scenario.actors[actor].name, exit_info.status),
        exit_info);
  }
  return {};
}

// One that only polls may be waiting for an actor that comes later.
bool IsViolation(const Run& run) { return run.violation && run.log.finished; }

}  // namespace

Result<SerialBaseline> RunSerialBaseline(const Fixture& fixture, Checker& checker) {
  std::array<RecordingScheduler, 2> schedulers;
  const auto execute = [&](bool reversed) -> Result<Run> {
    Worker& worker = reversed ? *fixture.workers().back() : *fixture.workers().front();
    GROWLER_ASSIGN_OR_RETURN(
        Run run, ExecuteWhole(worker, fixture.normalizer(), schedulers.at(reversed ? 1 : 0), {},
                              {OrderOf(fixture.scenario(), reversed)}));
    GROWLER_RETURN_IF_ERROR(checker.Check(run, worker));
    return run;
  };
  std::future<Result<Run>> under_way = std::async(
      fixture.workers().size() > 1 ? std::launch::async : std::launch::deferred, execute, true);
  GROWLER_ASSIGN_OR_RETURN(Run first, execute(false));
  if (IsViolation(first) && first.trouble) return SerialBaseline{{std::move(first)}};
  Result<Run> second = under_way.get();
  if (!second)
    return IsViolation(first) ? Result<SerialBaseline>({{first}}) : Failure(second.error());
  if (!IsViolation(*second) || !second->trouble)
    GROWLER_RETURN_IF_ERROR(CheckEachCalls(fixture.scenario(), first, *second));

  SerialBaseline baseline{.keys = StableKeys(schedulers[0].touched(), schedulers[1].touched()),
                          .bounds = {.max_polls = fixture.scenario().max_polls.value()}};
  for (Run* each : {&first, &*second}) {
    Run& run = *each;
    run.Widen(baseline.gating);
    if (!run.log.finished) continue;
    baseline.steps = std::max(baseline.steps, run.log.steps.size());
    baseline.bounds.AllowSerialRun(run.log);
    baseline.runs.push_back(std::move(run));
  }
  return baseline;
}

}  // namespace growler::race

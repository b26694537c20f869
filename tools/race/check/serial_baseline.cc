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
    const std::optional<Ending>& one = first.parts[actor].ending;
    const std::optional<Ending>& other = second.parts[actor].ending;
    if ((!one && !other) || (one && one->calls > 0) || (other && other->calls > 0)) continue;
    const Ending& ending = one ? *one : *other;
    return BlameWithOutput(
        fmt::format("{} exited with {} and never called its endpoint, which is in "
                    "$AWS_ENDPOINT_URL",
                    scenario.actors[actor].name, ending.status),
        ending);
  }
  return {};
}

// One that only polls may be waiting for an actor that comes later.
bool IsViolation(const Finding& finding) { return finding.violation && finding.run.log.finished; }

}  // namespace

Result<Rehearsal> Rehearse(const Grounds& grounds, Judge& judge) {
  std::array<SurveyingChooser, 2> choosers;
  const auto perform = [&](bool reversed) -> Result<Finding> {
    Venue& venue = reversed ? *grounds.venues().back() : *grounds.venues().front();
    GROWLER_ASSIGN_OR_RETURN(Run run, Perform(venue, grounds.ids(), choosers.at(reversed ? 1 : 0),
                                              {}, {OrderOf(grounds.scenario(), reversed)}));
    return judge.Assess(std::move(run), venue);
  };
  std::future<Result<Finding>> under_way = std::async(
      grounds.venues().size() > 1 ? std::launch::async : std::launch::deferred, perform, true);
  GROWLER_ASSIGN_OR_RETURN(Finding first, perform(false));
  if (IsViolation(first) && first.run.trouble) return Rehearsal{{std::move(first)}};
  Result<Finding> second = under_way.get();
  if (!second) return IsViolation(first) ? Result<Rehearsal>({{first}}) : Failure(second.error());
  if (!IsViolation(*second) || !second->run.trouble)
    GROWLER_RETURN_IF_ERROR(CheckEachCalls(grounds.scenario(), first.run, second->run));

  Rehearsal rehearsal{.keys = StableKeys(choosers[0].touched(), choosers[1].touched()),
                      .bounds = {.max_polls = grounds.scenario().max_polls.value()}};
  for (Finding* finding : {&first, &*second}) {
    const Run& run = finding->run;
    run.Widen(rehearsal.gating);
    if (!run.log.finished) continue;
    rehearsal.steps = std::max(rehearsal.steps, run.log.steps.size());
    rehearsal.bounds.AllowSerialRun(run.log);
    rehearsal.findings.push_back(std::move(*finding));
  }
  return rehearsal;
}

}  // namespace growler::race

#include "tools/race/verdict.h"

#include <algorithm>

#include "sim/search/shrink.h"
#include "tools/race/report/timeline.h"
#include "tools/race/summary.h"

namespace growler::race {
namespace {

Finding Shrunk(Finding found, const Fixture& fixture, Checker& checker) {
  Worker& worker = *fixture.workers().front();
  const Gating gating = found.run.gating;
  std::uint64_t runs_left = worker.scenario().shrink_runs.value();
  const std::string check = found.violation->check;
  std::vector<sim::Schedule> tried{found.run.schedule};
  std::vector<Finding> failing{std::move(found)};
  const auto retry = [&](const sim::Schedule& edited) -> std::optional<sim::Schedule> {
    if (runs_left == 0 || fixture.out_of_time() || std::ranges::count(tried, edited) > 0)
      return std::nullopt;
    --runs_left;
    tried.push_back(edited);
    Result<Finding> again = checker.Replay(edited, gating, worker);
    if (!again || again->run.took_a_timeout) runs_left /= 2;
    if (!again || !again->violation || again->violation->check != check ||
        again->run.gating != gating)
      return std::nullopt;
    return failing.emplace_back(std::move(*again)).run.schedule;
  };
  const sim::Schedule least = sim::Shrink(tried.front(), retry);
  return std::move(
      *std::ranges::find(failing, least, [](const Finding& each) { return each.run.schedule; }));
}

Verdict VerdictOn(const Finding& finding, const Fixture& fixture) {
  return {.kind = finding.violation ? Verdict::Kind::kViolation : Verdict::Kind::kClean,
          .schedules = 1,
          .check = finding.violation ? finding.violation->check : "",
          .by_oracle = finding.by_oracle,
          .timeline = TimelineOf(finding, fixture.scenario(), fixture.normalizer())};
}

// A second run shows whether it repeats, and which requests hold nothing random. A run that took a
// whole time-out is too dear for that, or for shrinking.
Verdict Violated(Finding finding, const Fixture& fixture, Checker& checker) {
  Worker& worker = *fixture.workers().front();
  const bool dear = finding.run.took_a_timeout;
  if (!dear && !finding.run.gating.order) finding = Shrunk(std::move(finding), fixture, checker);
  const Run& run = finding.run;
  Verdict verdict = VerdictOn(finding, fixture);
  Trace& trace =
      verdict.trace.emplace(Trace{fixture.scenario(), run.gating, run.schedule,
                                  WordsOfSteps(run, fixture.normalizer()), !run.log.finished});
  std::vector<StepWords> again;
  bool repeats = dear;
  if (!dear) {
    if (const Result<Finding> second = checker.Replay(run.schedule, run.gating, worker)) {
      again = WordsOfSteps(second->run, fixture.normalizer());
      repeats = second->violation && second->violation->check == verdict.check;
    }
  }
  for (std::size_t i = 0; i < trace.steps.size(); ++i) {
    if (i >= again.size() || again[i].request != trace.steps[i].request)
      trace.steps[i].request.clear();
  }
  if (!repeats && fixture.out_of_time()) {
    verdict.timeline->notes.emplace_back(
        "--time ran out before it could be made as small as possible, and run a second time.");
  } else if (!repeats) {
    verdict.timeline->notes.emplace_back(
        "It did not happen again in a second run. The programs leave something to chance, or one "
        "has several requests in flight and needs --settle.");
  }
  return verdict;
}

Result<Verdict> SearchAndShrink(const Scenario& scenario, const Listener& listener) {
  GROWLER_ASSIGN_OR_RETURN(const auto fixture, Fixture::Open(scenario, scenario.jobs.value()));
  if (!fixture->shortfall().empty()) listener.notice(fixture->shortfall());
  Checker checker(*fixture);
  GROWLER_ASSIGN_OR_RETURN(SearchResult result, Search(*fixture, checker, listener.progress));
  Verdict verdict = ShowsABug(result) ? Violated(std::move(*result.finding), *fixture, checker)
                                      : Summarise(scenario, result);
  verdict.schedules = result.stats.schedules;
  verdict.search_seconds = result.seconds;
  verdict.own_seconds = result.own_seconds;
  return verdict;
}

Result<Verdict> Retrace(const Trace& trace) {
  GROWLER_ASSIGN_OR_RETURN(const auto fixture, Fixture::Open(trace.scenario, 1));
  Checker checker(*fixture);
  Worker& worker = *fixture->workers().front();
  sim::ReplayScheduler scheduler(trace.schedule);
  GROWLER_ASSIGN_OR_RETURN(Run run, Execute(worker, fixture->normalizer(), scheduler,
                                            trace.scenario.plan(), trace.gating));
  if (const std::optional<std::string> how = Divergence(trace, run, fixture->normalizer()))
    return FailWith(ErrorCode::kInvalidArgument, *how);
  GROWLER_ASSIGN_OR_RETURN(const Finding finding, checker.Check(std::move(run), worker));
  std::vector<std::string> causes = CausesIn(finding.refusals);
  if (finding.doubt) causes.push_back(*finding.doubt);
  if (finding.violation || causes.empty()) return VerdictOn(finding, *fixture);
  return Inconclusive("no violation in this schedule", std::move(causes));
}

Result<Verdict> Caught(const std::function<Result<Verdict>()>& work) {
  try {
    return work();
  } catch (const std::runtime_error& error) {
    return FailWith(ErrorCode::kInvalidArgument, error.what());
  }
}

Verdict VerdictOrError(const std::function<Result<Verdict>()>& work) {
  const Clock::time_point start = Clock::now();
  Result<Verdict> verdict = Caught(work);
  if (!verdict) {
    const Error& error = verdict.error();
    verdict = error.code == kBoundMet ? Inconclusive("the search did not begin", {error.message})
                                      : Verdict{.summary = {error.message}};
  }
  verdict->seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return std::move(*verdict);
}

}  // namespace

Verdict Race(const Scenario& scenario, const Listener& listener) {
  return VerdictOrError([&] { return SearchAndShrink(scenario, listener); });
}

Verdict Replay(const Trace& trace) {
  return VerdictOrError([&] { return Retrace(trace); });
}

}  // namespace growler::race

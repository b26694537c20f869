#include "tools/race/verdict.h"

#include <algorithm>

#include "sim/search/shrink.h"
#include "tools/race/report/timeline.h"
#include "tools/race/summary.h"

namespace growler::race {
namespace {

Finding Shrunk(Finding found, const Grounds& grounds, Judge& judge) {
  Venue& venue = *grounds.venues().front();
  const Gating gating = found.run.gating;
  std::uint64_t runs_left = venue.scenario().shrink_runs.value();
  const std::string check = found.violation->check;
  std::vector<sim::Choices> tried{found.run.choices};
  std::vector<Finding> failing{std::move(found)};
  const auto retry = [&](const sim::Choices& edited) -> std::optional<sim::Choices> {
    if (runs_left == 0 || grounds.out_of_time() || std::ranges::count(tried, edited) > 0)
      return std::nullopt;
    --runs_left;
    tried.push_back(edited);
    Result<Finding> again = judge.Replay(edited, gating, venue);
    if (!again || again->run.took_a_timeout) runs_left /= 2;
    if (!again || !again->violation || again->violation->check != check ||
        again->run.gating != gating)
      return std::nullopt;
    return failing.emplace_back(std::move(*again)).run.choices;
  };
  const sim::Choices least = sim::Shrink(tried.front(), retry);
  return std::move(
      *std::ranges::find(failing, least, [](const Finding& each) { return each.run.choices; }));
}

Verdict VerdictOn(const Finding& finding, const Grounds& grounds) {
  return {.kind = finding.violation ? Verdict::Kind::kViolation : Verdict::Kind::kClean,
          .schedules = 1,
          .check = finding.violation ? finding.violation->check : "",
          .by_oracle = finding.by_oracle,
          .timeline = TimelineOf(finding, grounds.scenario(), grounds.ids())};
}

// A second run shows whether it repeats, and which requests hold nothing random. A run that took a
// whole time-out is too dear for that, or for shrinking.
Verdict Violated(Finding finding, const Grounds& grounds, Judge& judge) {
  Venue& venue = *grounds.venues().front();
  const bool dear = finding.run.took_a_timeout;
  if (!dear && !finding.run.gating.order) finding = Shrunk(std::move(finding), grounds, judge);
  const Run& run = finding.run;
  Verdict verdict = VerdictOn(finding, grounds);
  Trace& trace = verdict.trace.emplace(Trace{grounds.scenario(), run.gating, run.choices,
                                             WordsOfSteps(run, grounds.ids()), !run.log.finished});
  std::vector<StepWords> again;
  bool repeats = dear;
  if (!dear) {
    if (const Result<Finding> second = judge.Replay(run.choices, run.gating, venue)) {
      again = WordsOfSteps(second->run, grounds.ids());
      repeats = second->violation && second->violation->check == verdict.check;
    }
  }
  for (std::size_t i = 0; i < trace.steps.size(); ++i) {
    if (i >= again.size() || again[i].request != trace.steps[i].request)
      trace.steps[i].request.clear();
  }
  if (!repeats && grounds.out_of_time()) {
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
  GROWLER_ASSIGN_OR_RETURN(const auto grounds, Grounds::Open(scenario, scenario.jobs.value()));
  if (!grounds->shortfall().empty()) listener.notice(grounds->shortfall());
  Judge judge(*grounds);
  GROWLER_ASSIGN_OR_RETURN(SearchResult result, Search(*grounds, judge, listener.progress));
  Verdict verdict = ShowsABug(result) ? Violated(std::move(*result.finding), *grounds, judge)
                                      : Summarise(scenario, result);
  verdict.schedules = result.tally.schedules;
  verdict.search_seconds = result.seconds;
  verdict.own_seconds = result.own_seconds;
  return verdict;
}

Result<Verdict> Retrace(const Trace& trace) {
  GROWLER_ASSIGN_OR_RETURN(const auto grounds, Grounds::Open(trace.scenario, 1));
  Judge judge(*grounds);
  Venue& venue = *grounds->venues().front();
  sim::ReplayChooser chooser(trace.choices);
  GROWLER_ASSIGN_OR_RETURN(
      Run run, Perform(venue, grounds->ids(), chooser, trace.scenario.plan(), trace.gating));
  if (const std::optional<std::string> how = Divergence(trace, run, grounds->ids()))
    return FailWith(ErrorCode::kInvalidArgument, *how);
  GROWLER_ASSIGN_OR_RETURN(const Finding finding, judge.Assess(std::move(run), venue));
  std::vector<std::string> causes = CausesIn(finding.refusals);
  if (finding.doubt) causes.push_back(*finding.doubt);
  if (finding.violation || causes.empty()) return VerdictOn(finding, *grounds);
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

#include "tools/race/race.h"

#include <algorithm>
#include <ctime>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

#include "core/base/check.h"
#include "sim/search/driver.h"
#include "tools/race/process_subject.h"
#include "tools/race/report/summary.h"
#include "tools/race/report/timeline.h"

namespace growler::race {
namespace {

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

sim::SearchOptions OptionsOf(const Scenario& scenario, std::size_t jobs) {
  return {
      .strategy = scenario.search(),
      .plan = scenario.plan(),
      .first_seed = scenario.seed.value(),
      .runs = scenario.runs.value_or(std::numeric_limits<std::uint64_t>::max()),
      .shard = scenario.part(),
      .jobs = jobs,
      .one_scenario = true,
      .open_ended = scenario.search() != sim::Strategy::kExhaustive && !scenario.runs,
      .keep_going = scenario.keep_going,
      .advice = {fmt::format("--time stopped it after {} s. Give it more time.",
                             scenario.seconds.value_or(0)),
                 "--runs stopped it. Raise that, or take a sample with --strategy random or pct.",
                 "Take a sample with --strategy random."}};
}

Result<Verdict> Violated(const Fixture& fixture, const sim::SearchResult& result,
                         std::vector<sim::Recording> bugs) {
  const Scenario& scenario = fixture.scenario();
  Verdict verdict{.kind = Verdict::Kind::kViolation, .causes = result.gaps};
  GROWLER_ASSIGN_OR_RETURN(verdict.findings,
                           Explain(std::move(bugs), {scenario.shrink_runs.value(),
                                                     [&] { return !fixture.out_of_time(); }}));
  verdict.by_oracle = std::ranges::count(verdict.findings.front().timeline.notes, kOracleNote) > 0;
  if (!scenario.keep_going) return verdict;
  verdict.summary = {fmt::format("{} of {} in {}{}.",
                                 sim::Counted(result.total.failing_runs, "violation"),
                                 sim::Counted(verdict.findings.size(), "kind"),
                                 sim::Counted(result.total.runs, "schedule"), ShardText(scenario))};
  for (const std::string& gap : result.gaps) verdict.summary.push_back("  " + gap);
  return verdict;
}

// Only this shard may know that the search is to be wider, so it takes all of that.
Result<sim::SearchResult> SearchAndWiden(sim::Workload workload, sim::SearchOptions options,
                                         const sim::Callbacks& callbacks,
                                         const std::function<bool()>& widen) {
  for (sim::SearchResult before;; workload.begin = nullptr, options.shard = {}) {
    GROWLER_ASSIGN_OR_RETURN(sim::SearchResult result, Search({&workload, 1}, options, callbacks));
    result.total.Add(before.total);
    result.waiters.merge(before.waiters);
    if (options.strategy != sim::Strategy::kExhaustive || !result.violations.empty() ||
        !result.gaps.empty() || !widen()) {
      return result;
    }
    before = std::move(result);
  }
}

Result<Verdict> SearchAndShrink(const Scenario& scenario, const Listener& listener) {
  GROWLER_ASSIGN_OR_RETURN(const auto fixture, Fixture::Open(scenario, scenario.jobs.value()));
  if (!fixture->shortfall().empty()) listener.notice(fixture->shortfall());
  Observations seen{std::vector<Observations::Actor>(scenario.actors.size())};
  for (const std::string& what : fixture->set_up_refusals())
    seen.refusals.emplace("the set-up", what);

  auto subject = std::make_shared<ProcessSubject>(*fixture);
  Clock::time_point start;  // These two leave out the serial runs, and the first the trials too.
  std::clock_t processor_start = 0;
  const auto begin = [&] {
    Result<sim::Workload::Runs> runs = subject->RunSerially();
    start = Clock::now();
    processor_start = std::clock();
    return runs;
  };
  const sim::Workload workload{.name = "programs",
                               .subject = [&subject](std::uint64_t /*number*/) { return subject; },
                               .begin = begin};
  const auto widen = [&] {
    const Clock::time_point before = Clock::now();
    const bool widens = subject->Widen();
    start += Clock::now() - before;
    return widens;
  };
  const sim::Callbacks callbacks{
      .go_on = [&fixture] { return !fixture->out_of_time(); },
      .progress = [&listener](std::uint64_t done,
                              std::uint64_t /*total*/) { listener.progress(done); },
      .checked =
          [&](const sim::Workload& /*workload*/, const sim::RunResult& run) {
            seen.Add(RunOf(run));
            subject->NoteChecked(RunOf(run));
          }};
  GROWLER_ASSIGN_OR_RETURN(
      const sim::SearchResult result,
      SearchAndWiden(workload, OptionsOf(scenario, fixture->workers().size()), callbacks, widen));
  const double search_seconds = SecondsSince(start);
  const double own_seconds = static_cast<double>(std::clock() - processor_start) / CLOCKS_PER_SEC;
  if (!result.stopped) seen.chance = subject->chance().sign;
  seen.raced_all_timers = subject->races_all_timers();
  seen.had_timeouts = subject->had_timeouts();
  seen.tolerance = subject->checker().tolerance();

  std::vector<sim::Recording> bugs = result.violations;
  std::erase_if(bugs,
                [&seen](const sim::Recording& each) { return !seen.ShowsABug(RunOf(*each.run)); });
  const Run* suspect = result.violations.empty() ? nullptr : &RunOf(*result.violations.front().run);
  Result<Verdict> verdict = bugs.empty() ? Summarise(scenario, result, seen, suspect)
                                         : Violated(*fixture, result, std::move(bugs));
  if (!verdict) return verdict;
  verdict->schedules = result.total.runs;
  if (suspect == nullptr || !suspect->gating.order) {
    verdict->search_seconds = search_seconds;
    verdict->own_seconds = own_seconds;
  }
  return verdict;
}

Result<Verdict> Retrace(const Trace& trace) {
  if (const auto obstacle = trace.scenario.is_traced() ? ObstacleToTracing() : std::nullopt) {
    return Fail(ErrorCode::kInvalidArgument,
                "this trace needs the virtual clock, and this system cannot trace programs ({})",
                *obstacle);
  }
  GROWLER_ASSIGN_OR_RETURN(const auto fixture, Fixture::Open(trace.scenario, 1));
  Checker checker(*fixture);
  Worker& worker = *fixture->workers().front();
  sim::ReplayScheduler scheduler(trace.schedule);
  GROWLER_ASSIGN_OR_RETURN(Run run, ExecuteWhole(worker, fixture->normalizer(), scheduler,
                                                 trace.scenario.plan(), trace.gating));
  if (const std::optional<std::string> how = Divergence(trace, run, fixture->normalizer()))
    return FailWith(ErrorCode::kInvalidArgument, *how);
  GROWLER_RETURN_IF_ERROR(checker.Check(run, worker));
  std::vector<std::string> causes = CausesIn(run.refusals);
  if (run.doubt) causes.push_back(*run.doubt);
  if (!run.violation && !causes.empty())
    return Inconclusive("no violation in this schedule", std::move(causes));
  return Verdict{.kind = run.violation ? Verdict::Kind::kViolation : Verdict::Kind::kClean,
                 .schedules = 1,
                 .findings = {FindingOf(run, *fixture)},
                 .by_oracle = run.by_oracle};
}

Verdict VerdictOrError(const std::function<Result<Verdict>()>& work) {
  const Clock::time_point start = Clock::now();
  Result<Verdict> verdict = Caught(work);
  if (!verdict) {
    const Error& error = verdict.error();
    verdict = error.code == sim::kBoundMet
                  ? Inconclusive("the search did not begin", {error.message})
                  : Verdict{.summary = {error.message}};
  }
  verdict->seconds = SecondsSince(start);
  return std::move(*verdict);
}

}  // namespace

Verdict Race(const Scenario& scenario, const Listener& listener) {
  return VerdictOrError([&] {
    const auto obstacle = scenario.is_traced() ? ObstacleToTracing() : std::nullopt;
    if (!obstacle) return SearchAndShrink(scenario, listener);
    const Scenario untraced = WithRealClock(scenario, *obstacle);
    listener.notice(FallbackText(untraced));
    return SearchAndShrink(untraced, listener);
  });
}

Verdict Replay(const Trace& trace) {
  return VerdictOrError([&] { return Retrace(trace); });
}

}  // namespace growler::race

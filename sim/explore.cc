// The public face of the simulator: a user's scenario, searched, shrunk and shown.
#include <array>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/check.h"
#include "growler/simulator.h"
#include "sim/actors/fiber_subject.h"
#include "sim/search/report.h"
#include "sim/search/trace.pb.h"

namespace growler::sim {
namespace {

using UsersScenario = std::function<void(Race&)>;

Workload WorkloadOf(const Options& options, const UsersScenario& scenario, std::size_t jobs) {
  const auto mark = [](Finding& /*finding*/, traced::Trace& trace) { trace.set_is_users(true); };
  Workload workload = FiberWorkload(
      "scenario", {options.set_up, std::cref(scenario), options.max_polls, Store::kMemory, mark},
      options.strategy, jobs);
  workload.runs_per_turn = 25;
  return workload;
}

SearchOptions SearchOptionsOf(const Options& options) {
  return {.strategy = options.strategy,
          .plan = {options.faults, options.faults.empty() ? 0 : options.max_faults},
          .first_seed = options.seed,
          .runs = options.max_runs,
          .jobs = options.strategy == Strategy::kExhaustive ? 1 : options.jobs,
          .one_scenario = true,
          .advice = {.out_of_runs = "max_runs stopped the search. Raise it, lower max_faults, or "
                                    "use another strategy.",
                     .sample = "Sample with kRandom or kPct."}};
}

std::string CleanReport(const SearchOptions& options, const SearchResult& result) {
  const bool exhaustive = options.strategy == Strategy::kExhaustive;
  std::string report = fmt::format("No violation in {} with {} ({}).\n",
                                   exhaustive ? "any schedule" : "a sample of schedules",
                                   Describe(options.plan), Counted(result.total.runs, "run"));
  for (const std::string& waiter : result.waiters)
    report += waiter + " was waiting for another: it polled a thousand times or more alone.\n";
  auto requests = decltype(result.total.outcomes)(result.total.outcomes)[Stats::kRequests];
  std::vector<std::string> parts{fmt::format("{} wrote", requests["wrote"])};
  requests.erase("wrote");
  for (const auto& [error, count] : requests) parts.push_back(fmt::format("{} {}", count, error));
  return report + fmt::format("Requests: {}\n{}", fmt::join(parts, ", "),
                              result.total.faults.Text(options.plan));
}

std::string InconclusiveReport(const SearchOptions& options, const SearchResult& result,
                               std::size_t max_polls) {
  std::string report = fmt::format(
      "Inconclusive: no violation in {}, but not every schedule with {} was run.\n{}\n",
      Counted(result.total.runs, "run"), Describe(options.plan), fmt::join(result.gaps, "\n"));
  if (result.max_polls > max_polls) {
    report += fmt::format(
        "An actor gives up waiting after {} polls, and each adds schedules: shorten its wait.\n",
        result.max_polls - 1);
  }
  if (const std::optional<std::size_t> covered = result.faults_covered())
    report += fmt::format("All with {} are clean.\n", Describe({options.plan.faults, *covered}));
  return report;
}

Verdict Showing(const Finding& finding) {
  return {.kind = finding.check ? Verdict::Kind::kViolation : Verdict::Kind::kClean,
          .claim = finding.check.value_or(""),
          .runs = 1,
          .report = ToText(finding.timeline),
          .html = ToPage(finding.timeline),
          .trace = finding.trace,
          .json = JsonText(JsonOf(finding))};
}

Result<Verdict> SearchAndShrink(const Options& options, const UsersScenario& scenario) {
  if (options.max_runs == 0 || options.max_polls == 0 || options.jobs == 0)
    return Fail(ErrorCode::kInvalidArgument, "max_runs, max_polls and jobs must be at least 1.");
  const SearchOptions search = SearchOptionsOf(options);
  const std::array workloads{WorkloadOf(options, scenario, search.jobs)};
  GROWLER_ASSIGN_OR_RETURN(const SearchResult result, Search(workloads, search));
  GROWLER_ASSIGN_OR_RETURN(const std::vector<Finding> findings, Explain(result.violations));
  Verdict verdict{result.kind()};
  if (!findings.empty()) {
    verdict = Showing(findings.front());
  } else if (verdict.kind == Verdict::Kind::kClean) {
    verdict.report = CleanReport(search, result);
  } else {
    verdict.report = InconclusiveReport(search, result, options.max_polls);
  }
  verdict.runs = result.total.runs;
  verdict.json = SearchReport{workloads, search, result, findings}.Json();
  return verdict;
}

Result<Verdict> ReplayUsersTrace(const Options& options, std::string_view bytes,
                                 const UsersScenario& scenario) {
  GROWLER_ASSIGN_OR_RETURN(const traced::Trace message, MessageInTraceFile(bytes));
  if (!message.is_users())
    return Fail(ErrorCode::kInvalidArgument, "it is a trace for `growler replay`");
  GROWLER_ASSIGN_OR_RETURN(const Trace trace, TraceIn(message));
  return ReplayTrace(trace, WorkloadOf(options, scenario, 1).subject(0)).map(Showing);
}

Verdict ErrorVerdict(const std::string& message) {
  return {.kind = Verdict::Kind::kError,
          .report = message + '\n',
          .json = JsonText({{"verdict", NameOf(Verdict::Kind::kError)}, {"message", message}})};
}

}  // namespace

Verdict Explore(const Options& options, const UsersScenario& scenario) {
  Result<Verdict> verdict = SearchAndShrink(options, scenario);
  return verdict ? std::move(*verdict) : ErrorVerdict(verdict.error().message);
}

Verdict Replay(const Options& options, std::string_view trace, const UsersScenario& scenario) {
  Result<Verdict> verdict = ReplayUsersTrace(options, trace, scenario);
  if (verdict) return std::move(*verdict);
  return ErrorVerdict("The trace cannot be replayed: " + verdict.error().message);
}

}  // namespace growler::sim

#include "tools/race/summary.h"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "tools/race/report/timeline.h"
#include "tools/race/run/quoting.h"

namespace growler::race {
namespace {

bool OnlyFails(const Stats::Actor& actor) { return !actor.ever_succeeded && actor.failure; }

std::vector<std::string> RefusalsIn(const SearchResult& result) {
  RefusalsByProgram refusals = result.stats.refusals;
  if (result.finding) refusals.merge(RefusalsByProgram(result.finding->refusals));
  return CausesIn(refusals);
}

std::vector<std::string> CausesOf(const Scenario& scenario, const SearchResult& result) {
  std::vector<std::string> causes = RefusalsIn(result);
  if (result.finding) return causes;
  causes.insert(causes.end(), result.gaps.begin(), result.gaps.end());
  if (result.stats.doubt) causes.push_back(*result.stats.doubt);
  if (result.stats.had_twins && scenario.search() == sim::Strategy::kExhaustive)
    causes.push_back(fmt::format("{} Take a sample with --strategy random.", kTwinsNote));
  for (std::size_t actor = 0; actor < scenario.actors.size(); ++actor) {
    if (scenario.has_check() || !result.stats.actors[actor].truncated) continue;
    causes.push_back(fmt::format(
        "Only the last {} MB of {}'s output were compared. Have it print less, or give a check.",
        Child::kKeptBytes / kMiB, scenario.actors[actor].name));
  }
  return causes;
}

Verdict NeverSucceeded(const Scenario& scenario, const Stats& stats) {
  Verdict verdict;
  for (std::size_t actor = 0; actor < scenario.actors.size(); ++actor) {
    if (OnlyFails(stats.actors[actor]))
      verdict.never_succeeded.push_back(scenario.actors[actor].name);
  }
  const ExitInfo& failure = *std::ranges::find_if(stats.actors, OnlyFails)->failure;
  const std::string& name = verdict.never_succeeded.front();
  const std::string cause =
      verdict.never_succeeded.size() == scenario.actors.size()
          ? fmt::format("no actor ever succeeded, so nothing was tested. {}", name)
          : fmt::format("{} never succeeded, so it was not tested. It", name);
  verdict.summary = {
      BlameWithOutput(fmt::format("{} exited with {}", cause, failure.status), failure)
          .value()
          .message};
  return verdict;
}

// What the schedules had in them, and what the verdict takes for granted.
void AddScope(const Scenario& scenario, const SearchResult& result,
              std::vector<std::string>& lines) {
  const Stats& stats = result.stats;
  if (stats.schedules == 0) return;
  if (scenario.has_check()) {
    lines.emplace_back("The check passed after each.");
  } else if (!stats.doubt) {
    lines.emplace_back("Each had the outcome of some serial order.");
  }
  for (std::size_t actor = 0; actor < scenario.actors.size(); ++actor) {
    lines.push_back(fmt::format("{} succeeded in {}.", scenario.actors[actor].name,
                                stats.actors[actor].successes));
  }
  std::istringstream counts(stats.faults.Text(scenario.plan()));
  for (std::string line; std::getline(counts, line);) lines.push_back(line);
  if (!result.waiters.empty()) {
    lines.push_back(fmt::format(
        "{} polled without giving up, and so only waited. No schedule stalls an actor for longer "
        "than {} s (--max-wait) or 2,500 requests while another polls.",
        fmt::join(result.waiters, " and "), scenario.max_wait_seconds.value()));
  }
  if (result.tolerance > Duration::zero()) {
    lines.push_back(fmt::format(
        "It assumes that times which follow the clock are equal if within {:.1f} s. If less "
        "matters, give a check.",
        std::chrono::duration<double>(result.tolerance).count()));
  }
  if (stats.changed_files) {
    lines.emplace_back(
        "All that an actor does in the warehouse between two of its requests is one step.");
  }
  const std::vector<std::string> assumptions = AssumptionsOf(scenario);
  lines.insert(lines.end(), assumptions.begin(), assumptions.end());
  if (assumptions.empty())
    lines.emplace_back("It assumes that each actor sends one request at a time.");
  if (!scenario.all_orders && scenario.search() == sim::Strategy::kExhaustive)
    lines.emplace_back("It assumes that the actors meet only in DynamoDB and the warehouse.");
  if (scenario.plan().faults.empty()) lines.emplace_back("To add faults, try --faults all.");
}

}  // namespace

bool ShowsABug(const SearchResult& result) {
  if (!result.finding) return false;
  const Finding& finding = *result.finding;
  // A refusal that good runs have too is not what makes this one bad.
  if (!std::ranges::includes(result.stats.refusals, finding.refusals)) return false;
  if (finding.run.trouble) return true;
  const std::vector<Stats::Actor>& actors = result.stats.actors;
  return finding.run.gating.order ? std::ranges::none_of(actors, OnlyFails)
                                  : !std::ranges::all_of(actors, OnlyFails);
}

Verdict Summarise(const Scenario& scenario, const SearchResult& result) {
  const Stats& stats = result.stats;
  if (RefusalsIn(result).empty() && std::ranges::any_of(stats.actors, OnlyFails))
    return NeverSucceeded(scenario, stats);
  std::vector<std::string> causes = CausesOf(scenario, result);
  if (result.finding) {
    const sim::Violation& violation = result.finding->violation.value();
    Verdict verdict =
        Inconclusive("a run went wrong, but a refused request may be to blame", causes);
    verdict.summary.push_back("What did not hold: " + violation.check);
    for (const std::string& line : violation.explanation)
      verdict.summary.push_back("  " + Printable(line));
    return verdict;
  }
  const std::string count = sim::Counted(stats.schedules, "schedule");
  const std::string faults = Describe(scenario.plan());
  Verdict verdict{Verdict::Kind::kClean};
  if (!causes.empty()) {
    const bool has_only_gaps = causes == result.gaps;
    verdict = Inconclusive(fmt::format("no violation in {} with {}", count, faults), causes);
    if (has_only_gaps && result.faults_covered) {
      verdict.summary.push_back(
          fmt::format("All with {} are clean.",
                      sim::Describe({scenario.plan().faults, *result.faults_covered})));
    }
  } else if (scenario.search() == sim::Strategy::kExhaustive) {
    verdict.summary = {fmt::format("No violation in any schedule with {} ({}).", faults, count)};
  } else {
    verdict.summary = {fmt::format("No violation in a sample of {} with {}.", count, faults)};
  }
  AddScope(scenario, result, verdict.summary);
  return verdict;
}

std::vector<std::string> CausesIn(const RefusalsByProgram& refusals) {
  std::vector<std::string> causes;
  causes.reserve(refusals.size());
  for (const auto& [program, what] : refusals) {
    causes.push_back(RefusalText(program, what) +
                     " Leave that call out, or send it to a server of its own.");
  }
  return causes;
}

Verdict Inconclusive(const std::string& state, std::vector<std::string> causes) {
  Verdict verdict{.kind = Verdict::Kind::kInconclusive,
                  .causes = std::move(causes),
                  .summary = {fmt::format("Inconclusive: {}.", state)}};
  for (const std::string& cause : verdict.causes) verdict.summary.push_back("  " + cause);
  return verdict;
}

}  // namespace growler::race

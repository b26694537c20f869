#include "tools/race/check/checker.h"

#include <fstream>

#include <nlohmann/json.hpp>

#include "tools/race/run/quoting.h"

namespace growler::race {
namespace {

Status WriteResults(const Run& run, const Venue& venue) {
  nlohmann::ordered_json results;
  for (std::size_t actor = 0; actor < run.parts.size(); ++actor) {
    const Ending& ending = run.parts[actor].ending.value();
    results[venue.scenario().actors[actor].name] = {{"status", ending.status},
                                                    {"output", ending.output}};
  }
  // A file that is cut short and written again makes ext4 wait for the disk.
  std::error_code ignored;
  std::filesystem::remove(venue.results_file(), ignored);
  std::ofstream file(venue.results_file());
  file << results.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << std::flush;
  return file ? Status() : SystemFailure("write $GROWLER_RESULTS");
}

}  // namespace

Judge::Judge(const Grounds& grounds) : grounds_(grounds) {
  if (!grounds.scenario().has_check()) oracle_.emplace(grounds);
}

Result<Finding> Judge::Assess(Run run, Venue& venue, Confirm confirm) {
  Finding finding{.run = std::move(run)};
  finding.violation = finding.run.trouble;
  for (std::size_t actor = 0; actor < finding.run.parts.size(); ++actor) {
    if (const std::optional<Ending>& ending = finding.run.parts[actor].ending) {
      for (const std::string& what : ending->refusals)
        finding.refusals.emplace(grounds_.scenario().actors[actor].name, what);
    }
  }
  if (oracle_ && finding.run.gating.order) {
    oracle_->Remember(finding.run, venue);
  } else if (!finding.violation) {
    GROWLER_RETURN_IF_ERROR(oracle_ ? AskTheOracle(finding, venue, confirm)
                                    : AskTheCheck(finding, venue));
  }
  return finding;
}

Result<Finding> Judge::Replay(const sim::Choices& choices, const Gating& gating, Venue& venue) {
  sim::ReplayChooser chooser(choices);
  GROWLER_ASSIGN_OR_RETURN(
      Run run, Perform(venue, grounds_.ids(), chooser, grounds_.scenario().plan(), gating));
  return Assess(std::move(run), venue, Confirm::kNo);
}

Status Judge::AskTheCheck(Finding& finding, Venue& venue) const {
  constexpr int kNotExecutable = 126;
  constexpr int kNotFound = 127;
  GROWLER_RETURN_IF_ERROR(WriteResults(finding.run, venue));
  GROWLER_ASSIGN_OR_RETURN(const Ending ending, venue.RunCheck());
  for (const std::string& what : ending.refusals)
    finding.refusals.emplace(grounds_.scenario().check.name, what);
  if (ending.status == 0) return {};
  if (ending.status == kNotExecutable || ending.status == kNotFound || ending.signal != 0)
    return BlameWithOutput(fmt::format("the check did not run: status {}", ending.status), ending);
  std::vector<std::string> lines = Quoted(ending);
  lines.insert(lines.begin(), fmt::format("It exited with {}.", ending.status));
  finding.violation = {"the check passes", std::move(lines)};
  return {};
}

Status Judge::AskTheOracle(Finding& finding, Venue& venue, Confirm confirm) {
  constexpr int kConfirmations = 2;
  GROWLER_ASSIGN_OR_RETURN(auto objection, oracle_->Assess(finding.run, venue));
  // Two readings of a clock within one step differ now and then, and so do whole minutes.
  for (int i = 0; confirm == Confirm::kYes && i < kConfirmations; ++i) {
    if (!objection || objection->kind == Mismatch::Kind::kFacts) break;
    if (objection->kind != Mismatch::Kind::kTies) oracle_->ForgetTimes();
    sim::ReplayChooser chooser(finding.run.choices);
    GROWLER_ASSIGN_OR_RETURN(Run again, Perform(venue, grounds_.ids(), chooser,
                                                grounds_.scenario().plan(), finding.run.gating));
    if (again.trouble) {
      finding.violation = again.trouble;
      finding.run = std::move(again);
      return {};
    }
    GROWLER_ASSIGN_OR_RETURN(objection, oracle_->Assess(again, venue));
    if (objection) finding.run = std::move(again);
  }
  if (objection) finding.doubt = objection->doubt;
  if (!objection || finding.doubt) return {};
  if (objection->kind == Mismatch::Kind::kRandomTimes)
    return FailWith(ErrorCode::kInvalidArgument, objection->violation.check);
  finding.violation = std::move(objection->violation);
  finding.by_oracle = !objection->serial_run;
  if (objection->serial_run) finding.run = std::move(*objection->serial_run);
  return {};
}

}  // namespace growler::race

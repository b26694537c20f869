#include "tools/race/check/checker.h"

#include <algorithm>
#include <fstream>

#include <nlohmann/json.hpp>

#include "core/base/digest.h"
#include "tools/race/run/quoting.h"

namespace growler::race {
namespace {

std::string ResultsOf(const Run& run, const Worker& worker) {
  nlohmann::ordered_json results;
  for (std::size_t actor = 0; actor < run.results.size(); ++actor) {
    const ExitInfo& exit_info = run.results[actor].exit_info.value();
    results[worker.scenario().actors[actor].name] = {{"status", exit_info.status},
                                                     {"output", exit_info.output}};
  }
  return results.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Status WriteResults(const std::string& results, const Worker& worker) {
  // A file that is cut short and written again makes ext4 wait for the disk.
  std::error_code ignored;
  std::filesystem::remove(worker.results_file(), ignored);
  std::ofstream file(worker.results_file());
  file << results << std::flush;
  return file ? Status() : SystemFailure("write $GROWLER_RESULTS");
}

}  // namespace

Checker::Checker(const Fixture& fixture) : fixture_(fixture) {
  if (fixture.scenario().has_check()) return;
  for (const Fact& fact : OutcomeOf(*fixture.workers().front(), {}, fixture.normalizer(), {}).facts)
    constants_.insert(fact.ids.begin(), fact.ids.end());
}

Duration Checker::tolerance() {
  const std::lock_guard lock(mutex_);
  return tolerance_;
}

// A sample may have another offset for each run.
std::shared_ptr<SerialOracle> Checker::OracleFor(const Run& run) {
  constexpr std::size_t kMostKept = 64;
  const std::lock_guard lock(mutex_);
  if (oracles_.size() > kMostKept) oracles_.erase(oracles_.begin());
  std::shared_ptr<SerialOracle>& oracle = oracles_[run.gating.seed_offset];
  if (!oracle)
    oracle = std::make_shared<SerialOracle>(fixture_, constants_, run.gating.seed_offset);
  return oracle;
}

Status Checker::Check(Run& run, Worker& worker, Confirm confirm) {
  if (run.dropped) return {};
  if (fixture_.scenario().has_check()) {
    if (!run.violation) GROWLER_RETURN_IF_ERROR(AskTheCheck(run, worker));
  } else if (const std::shared_ptr<SerialOracle> oracle = OracleFor(run); run.gating.order) {
    oracle->Remember(run, worker);
  } else if (!run.violation) {
    GROWLER_RETURN_IF_ERROR(AskTheOracle(*oracle, run, worker, confirm));
    const std::lock_guard lock(mutex_);
    tolerance_ = std::max(tolerance_, oracle->tolerance());
  }
  for (std::size_t actor = 0; actor < run.results.size(); ++actor) {
    if (const std::optional<ExitInfo>& exit_info = run.results[actor].exit_info) {
      for (const std::string& what : exit_info->refusals)
        run.refusals.emplace(fixture_.scenario().actors[actor].name, what);
    }
  }
  return {};
}

// A traced check is known to see nothing but the services, unless some program has changed more.
Result<ExitInfo> Checker::RecallOrRunCheck(const Run& run, Worker& worker) {
  constexpr std::size_t kMostKept = 100'000;
  const std::string results = ResultsOf(run, worker);
  const auto sees_more = [&] {
    return run.changed_files ||
           (worker.Effects() & (SharedPage::kOutside | SharedPage::kInTemporaryFile)) != 0;
  };
  const std::string state =
      sees_more() ? ""
                  : DigestOf(fmt::format("{} {} {}", worker.State(),
                                         run.check_time().time_since_epoch().count(), results));
  if (const std::lock_guard lock(mutex_); judged_.contains(state)) return judged_.at(state);
  GROWLER_RETURN_IF_ERROR(WriteResults(results, worker));
  GROWLER_ASSIGN_OR_RETURN(ExitInfo exit_info, worker.RunCheck(run.check_time()));
  const std::lock_guard lock(mutex_);
  if (exit_info.status == 0 && !sees_more() && judged_.size() < kMostKept)
    judged_.emplace(state, ExitInfo{.refusals = exit_info.refusals});
  return exit_info;
}

Status Checker::AskTheCheck(Run& run, Worker& worker) {
  constexpr int kNotExecutable = 126;
  constexpr int kNotFound = 127;
  GROWLER_ASSIGN_OR_RETURN(const ExitInfo exit_info, RecallOrRunCheck(run, worker));
  for (const std::string& what : exit_info.refusals)
    run.refusals.emplace(fixture_.scenario().check.name, what);
  if (exit_info.status == 0) return {};
  if (exit_info.status == kNotExecutable || exit_info.status == kNotFound || exit_info.signal != 0)
    return BlameWithOutput(fmt::format("the check did not run: status {}", exit_info.status),
                           exit_info);
  std::vector<std::string> lines = Quoted(exit_info);
  lines.insert(lines.begin(), fmt::format("It exited with {}.", exit_info.status));
  run.violation = {"the check passes", std::move(lines)};
  return {};
}

Status Checker::AskTheOracle(SerialOracle& oracle, Run& run, Worker& worker, Confirm confirm) {
  constexpr int kConfirmations = 2;
  GROWLER_ASSIGN_OR_RETURN(auto objection, oracle.Check(run, worker));
  // Two readings of a clock within one step differ now and then, and so do whole minutes.
  for (int i = 0; confirm == Confirm::kYes && i < kConfirmations; ++i) {
    if (!objection || objection->kind == Mismatch::Kind::kFacts) break;
    if (objection->kind != Mismatch::Kind::kTies) oracle.ForgetTimes();
    sim::ReplayScheduler scheduler(run.schedule);
    GROWLER_ASSIGN_OR_RETURN(Run again, ExecuteWhole(worker, fixture_.normalizer(), scheduler,
                                                     fixture_.scenario().plan(), run.gating));
    if (again.trouble) {
      run = std::move(again);
      return {};
    }
    GROWLER_ASSIGN_OR_RETURN(objection, oracle.Check(again, worker));
    if (objection) run = std::move(again);
  }
  if (objection) run.doubt = objection->doubt;
  if (!objection || run.doubt) return {};
  if (objection->kind == Mismatch::Kind::kRandomTimes)
    return FailWith(ErrorCode::kInvalidArgument, objection->violation.check);
  if (objection->serial_run) {
    run = std::move(*objection->serial_run);
  } else {
    run.violation = std::move(objection->violation);
    run.by_oracle = true;
  }
  return {};
}

}  // namespace growler::race

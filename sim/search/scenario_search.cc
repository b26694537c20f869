#include "sim/search/scenario_search.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/base/check.h"
#include "sim/search/shrink.h"

namespace growler::sim {
namespace {

ExhaustiveSearch::Settings SettingsFor(const Subject& subject, const FaultPlan& plan,
                                       std::size_t first_pass, Shard shard) {
  ExhaustiveSearch::Settings settings = subject.exhaustive_settings();
  settings.plan = plan;
  settings.first_pass = first_pass;
  settings.shard = shard;
  return settings;
}

std::size_t StepsInCommon(const Schedule& one, const Schedule& other) {
  const std::vector<Schedule> steps = StepsOf(one);
  return std::ranges::mismatch(steps, StepsOf(other)).in1 - steps.begin();
}

}  // namespace

ScenarioSearch::ScenarioSearch(Subject& subject, const FaultPlan& plan, std::size_t first_pass,
                               Shard shard)
    : subject_(subject), search_(SettingsFor(subject, plan, first_pass, shard)) {}

Result<ScenarioSearch::Executed> ScenarioSearch::ExecuteNext(std::size_t job) {
  GROWLER_CHECK(!search_.finished());
  return Accept(subject_.Execute(search_.scheduler(), {search_.plan(), search_.bounds(), job}));
}

Result<ScenarioSearch::Executed> ScenarioSearch::Accept(Result<std::shared_ptr<RunResult>> run) {
  const bool is_probe = search_.phase() == ExhaustiveSearch::Phase::kProbe;
  Executed executed{.bounds = search_.bounds()};
  if (!run) {
    if (!is_probe || run.error().code != ErrorCode::kInvalidArgument) return Failure(run.error());
    search_.ProbeFailed(run.error().message);
    return executed;
  }
  executed.run = std::move(*run);
  if (is_probe) ExcuseProbe(*executed.run);
  const bool violation = executed.run->violation.has_value();
  if (executed.run->dropped) search_.NoteDropped();
  const Status advanced = Advance(*executed.run);
  if (executed.run->dropped) executed.run.reset();
  if (advanced) return executed;
  if (!violation) return Failure(advanced.error());
  search_.Abandon("A violation cut a run short, and the search could not go on from there.");
  return executed;
}

void ExcuseProbe(RunResult& run) {
  if (run.violation && run.violation->check == kProgressCheck) run.violation.reset();
}

Status ScenarioSearch::Advance(const RunResult& run) {
  if (run.changes_steps && run.changes_steps()) {
    last_outlines_.clear();
    search_.RestartPass();
    return {};
  }
  if (search_.phase() != ExhaustiveSearch::Phase::kPass) {
    GROWLER_CHECK(search_.Advance(run.log));
    return {};
  }
  if (!last_outlines_.empty() && !run.dropped) {
    const auto [then, now] = std::ranges::mismatch(last_outlines_, run.outlines);
    const std::size_t step = now - run.outlines.begin();
    if (then != last_outlines_.end() && now != run.outlines.end() &&
        step < StepsInCommon(last_schedule_, run.schedule)) {
      const std::string where =
          fmt::format(R"(Step {} was "{}", and then "{}".)", step + 1, *then, *now);
      last_outlines_.clear();
      return search_.Diverged() ? Status() : subject_.Diverged(where);
    }
  }
  if (!search_.Advance(run.log)) {
    return subject_.Diverged(
        fmt::format("After step {}, the requests held were not those of before.",
                    StepsInCommon(last_schedule_, run.schedule)));
  }
  last_schedule_ = run.schedule;
  last_outlines_ = run.outlines;
  if (run.dropped && !last_outlines_.empty()) last_outlines_.pop_back();  // It was not taken.
  return {};
}

}  // namespace growler::sim

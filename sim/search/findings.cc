#include "sim/search/findings.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <tuple>

#include "core/base/check.h"
#include "sim/search/shrink.h"
#include "sim/search/trace.pb.h"

namespace growler::sim {
namespace {

// Of runs that look different before they are shrunk.
constexpr std::size_t kMaxDistinctViolations = 300;

// Follows the schedule as far as it fits, and checks that run.
Result<std::shared_ptr<RunResult>> Vary(const Recording& recording, const Schedule& schedule,
                                        LogLevel level = LogLevel::kBrief) {
  using enum ReplayScheduler::Script;
  ReplayScheduler scheduler(schedule, schedule == recording.run->schedule ? kRecorded : kEdited);
  const RunSettings settings{recording.plan, recording.bounds, 0, level, recording.run.get()};
  GROWLER_ASSIGN_OR_RETURN(auto run, recording.subject->Execute(scheduler, settings));
  GROWLER_RETURN_IF_ERROR(recording.subject->Check(*run, settings));
  return run;
}

void ShrinkSchedule(Recording& recording, std::uint64_t& runs_left, const ShrinkLimits& limits) {
  std::set<Schedule> tried{recording.run->schedule};
  std::shared_ptr<const RunResult> last;
  std::shared_ptr<const RunResult> best = recording.run;
  const auto retry = [&](const Schedule& edited) -> std::optional<Schedule> {
    if (runs_left == 0 || !limits.go_on() || !tried.insert(edited).second) return std::nullopt;
    --runs_left;
    last = Vary(recording, edited).value_or(nullptr);
    if (!last || last->took_a_timeout) runs_left /= 2;
    if (!last || !last->violation || !recording.subject->IsSameViolation(*recording.run, *last))
      return std::nullopt;
    return last->schedule;
  };
  const Schedule least = Shrink(recording.run->schedule, retry, [&] { best = last; });
  GROWLER_CHECK(best->schedule == least);
  recording.run = std::move(best);
}

void Minimise(Recording& recording, const ShrinkLimits& limits) {
  if (!recording.subject->CanShrink(*recording.run)) return;
  const auto simplify = [&recording] {
    std::optional<Recording> simpler = recording.subject->Simplify(recording);
    if (simpler) recording = std::move(*simpler);
    return simpler.has_value();
  };
  std::uint64_t runs_left = limits.runs;
  simplify();
  do {
    ShrinkSchedule(recording, runs_left, limits);
  } while (simplify());
}

}  // namespace

void DistinctViolations::Add(Recording recording) {
  if (all_.size() == kMaxDistinctViolations) return;
  const RunResult& run = *recording.run;
  Ingredients ingredients = recording.subject->IngredientsOf(run);
  for (std::size_t i = 0; i < all_.size(); ++i) {
    const RunResult& known = *all_[i].run;
    if (known.violation.value().check == run.violation.value().check &&
        FaultsIn(known.schedule) <= FaultsIn(run.schedule) &&
        ingredients_[i].actors <= ingredients.actors &&
        std::ranges::includes(ingredients.parts, ingredients_[i].parts)) {
      return;
    }
  }
  ingredients_.push_back(std::move(ingredients));
  all_.push_back(std::move(recording));
}

Result<std::vector<Finding>> Explain(std::vector<Recording> violations,
                                     const ShrinkLimits& limits) {
  for (Recording& recording : violations) Minimise(recording, limits);
  std::ranges::stable_sort(violations, {}, [](const Recording& recording) {
    const Ingredients ingredients = recording.subject->IngredientsOf(*recording.run);
    return std::tuple(FaultsIn(recording.run->schedule), ingredients.parts.size(),
                      ingredients.actors);
  });
  DistinctViolations distinct;
  for (Recording& recording : violations) distinct.Add(std::move(recording));
  std::vector<Finding> findings;
  for (Recording& recording : distinct.Take()) {
    GROWLER_ASSIGN_OR_RETURN(findings.emplace_back(), Present(std::move(recording)));
  }
  return findings;
}

Result<Finding> Present(Recording recording) {
  if (!recording.run->log.details) {
    GROWLER_ASSIGN_OR_RETURN(auto again,
                             Vary(recording, recording.run->schedule, LogLevel::kDetailed));
    if (recording.run->violation && !again->violation)
      return recording.subject->Diverged("A violation did not come again.");
    recording.run = std::move(again);
  }
  const RunResult& run = *recording.run;
  Finding finding{.schedule = run.schedule, .origin = recording.origin};
  if (run.violation) finding.check = run.violation->check;
  traced::Trace trace = NewTraceMessage(recording.plan, run.schedule);
  trace.set_origin(recording.origin);
  recording.subject->Describe(recording, finding, trace);
  if (!recording.origin.empty()) finding.timeline.notes.push_back("Run again: " + recording.origin);
  if (trace.steps().empty()) {
    for (const std::string& step : StepTextsOf(finding.timeline)) trace.add_steps(step);
  }
  finding.trace = TraceFileOf(trace);
  return finding;
}

Result<Finding> FollowTrace(const Trace& trace, const std::shared_ptr<Subject>& subject) {
  const auto stored = std::make_shared<RunResult>();
  stored->schedule = trace.schedule;
  return Present({subject, trace.plan, {}, stored, trace.origin});
}

Result<Finding> ReplayTrace(const Trace& trace, const std::shared_ptr<Subject>& subject) {
  GROWLER_ASSIGN_OR_RETURN(Finding again, FollowTrace(trace, subject));
  const std::vector<std::string> steps = StepTextsOf(again.timeline);
  const auto [then, now] = std::ranges::mismatch(trace.steps, steps);
  if (then == trace.steps.end() && now == steps.end()) return again;
  constexpr std::string_view kNone = "no such step";
  return Fail(ErrorCode::kInvalidArgument,
              "it goes another way from step {}.\nRelease {} recorded: {}\nRelease {} gives: {}",
              now - steps.begin() + 1, trace.release, then != trace.steps.end() ? *then : kNone,
              GROWLER_VERSION, now != steps.end() ? *now : kNone);
}

}  // namespace growler::sim

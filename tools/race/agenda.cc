#include "tools/race/agenda.h"

#include <algorithm>
#include <thread>

#include "sim/search/shrink.h"
#include "tools/race/run/steps.h"

namespace growler::race {
namespace {

using Probe = sim::ProbeScheduler;
using SearchPhase = sim::ExhaustiveSearch::Phase;

constexpr std::size_t kMaxPollsFollowed = 100;

Failure Diverged(const std::string& where) {
  return Fail(
      ErrorCode::kInvalidArgument,
      "the actors diverged: they did different things after the same choices. {}\n"
      "  Exhaustive search needs actors that take no decision by chance, by the clock or by "
      "what an earlier schedule left outside the tables. One with several requests in "
      "flight needs --settle. Otherwise use --strategy random",
      where);
}

std::size_t StepsInCommon(const Run& one, const Run& other) {
  const std::vector<sim::Schedule> steps = sim::StepsOf(one.schedule);
  return std::ranges::mismatch(steps, sim::StepsOf(other.schedule)).in1 - steps.begin();
}

// An actor is waiting once it has polled for --max-wait, and more often than most loops try. One
// that backs off gets fewer polls, or its next pause would look like a hang.
Probe::Patience PatienceFor(const Scenario& scenario) {
  constexpr std::size_t kUsualTries = 10;
  const std::chrono::seconds max_wait(scenario.max_wait_seconds.value());
  const Clock::duration longest = std::max<Clock::duration>(max_wait, scenario.timeout());
  return [=, start = std::optional<Clock::time_point>(), progress_at = Clock::time_point()](
             std::size_t polls, std::size_t steps_left) mutable -> std::optional<Probe::Result> {
    const Clock::time_point now = Clock::now();
    if (!start || polls == 0) progress_at = now;
    if (!start) start = now;
    const Clock::duration waited = now - progress_at;
    if (waited >= max_wait && (polls > kUsualTries || waited > longest / 3))
      return Probe::Result::kWaits;
    if (polls == 0 && now - *start > longest) return Probe::Result::kEndless;
    // One that polls without a pause must not use up the steps before the time.
    if (polls > kUsualTries) std::this_thread::sleep_for((max_wait - waited) / (steps_left + 1));
    return std::nullopt;
  };
}

sim::ExhaustiveSearch::Subject SubjectOf(const Scenario& scenario, const SerialBaseline& baseline) {
  using Reduction = sim::ExhaustiveScheduler::Reduction;
  const Reduction reduction = scenario.all_orders ? Reduction::kNone : Reduction::kPartialOrder;
  // Repeats are left to the probes, which can tell if the clock decides how many there are.
  return {scenario.plan(),
          {scenario.max_polls.value(), baseline.bounds.max_steps},
          [&keys = baseline.keys, reduction] {
            return std::make_unique<BlurringScheduler>(keys, reduction);
          },
          [&scenario] { return PatienceFor(scenario); },
          kMaxPollsFollowed};
}

}  // namespace

Agenda::Agenda(const Scenario& scenario, const SerialBaseline& baseline)
    : search_(SubjectOf(scenario, baseline)), gating_(baseline.gating) {}

Result<std::optional<Run>> Agenda::PlayNext(Execution& execution) {
  Result<Run> run = execution.Play(search_.scheduler(), search_.plan(), search_.bounds());
  if (!run) {
    const Error& error = run.error();
    if (search_.phase() != SearchPhase::kProbe || error.code != ErrorCode::kInvalidArgument)
      return Failure(error);
    search_.ProbeFailed(error.message);
    return std::optional<Run>();
  }
  // One with trouble was cut short, which the search would take for a divergence.
  if (!run->trouble) GROWLER_RETURN_IF_ERROR(Advance(*run));
  return std::optional(std::move(*run));
}

Status Agenda::Advance(const Run& run) {
  run.Widen(gating_);
  if (gating_ != run.gating) {
    last_.reset();
    search_.RestartPass();
    return {};
  }
  if (search_.phase() != SearchPhase::kPass) {
    GROWLER_CHECK(search_.Advance(run.log));
    return {};
  }
  const std::optional<Run> last = std::exchange(last_, run);
  if (const auto parting = last ? PartingOf(*last, run) : std::nullopt) {
    last_.reset();
    return search_.Diverged() ? Status() : Diverged(*parting);
  }
  if (search_.Advance(run.log)) return {};
  return Diverged(fmt::format("After step {}, the requests held were not those of before.",
                              StepsInCommon(last.value(), run)));
}

}  // namespace growler::race

#include "tools/race/search.h"

#include <algorithm>
#include <ctime>
#include <map>
#include <mutex>
#include <thread>

#include "tools/race/agenda.h"
#include "tools/race/check/serial_baseline.h"

namespace growler::race {
namespace {

// Notes all but the counts.
void TakeIn(Finding finding, SearchResult& result) {
  Stats& stats = result.stats;
  const Run& run = finding.run;
  if (!stats.doubt) stats.doubt = finding.doubt;
  stats.had_twins |= run.had_twins;
  stats.changed_files |= run.changed_files;
  for (std::size_t i = 0; i < run.results.size(); ++i) {
    const ActorResult& own = run.results[i];
    Stats::Actor& actor = stats.actors[i];
    actor.ever_succeeded |= own.succeeded();
    actor.truncated |= own.exit_info && own.exit_info->truncated;
    if (own.exit_info && !own.succeeded() && !own.killed) actor.failure = own.exit_info;
  }
  if (!finding.violation) {
    stats.refusals.merge(finding.refusals);
  } else if (!result.finding) {
    result.finding = std::move(finding);
  }
}

// Each worker starts its actors, takes the next schedule's number, plays it, and judges it.
// Outcomes are counted in the order of those numbers, so the result does not depend on how many
// workers there are. In exhaustive search the workers take turns to play, while the others start
// actors and judge.
class Searcher {
 public:
  Searcher(const Fixture& fixture, Checker& checker, const SerialBaseline& baseline,
           SearchResult so_far, const std::function<void(std::uint64_t)>& progress)
      : fixture_(fixture),
        scenario_(fixture.scenario()),
        checker_(checker),
        baseline_(baseline),
        progress_(progress),
        gating_(baseline.gating),
        result_(std::move(so_far)) {
    if (scenario_.search() == sim::Strategy::kExhaustive) agenda_.emplace(scenario_, baseline);
  }

  Result<SearchResult> Run() && {
    const Clock::time_point start = Clock::now();
    const std::clock_t processor_start = std::clock();
    {
      std::vector<std::jthread> workers;
      workers.reserve(fixture_.workers().size());
      for (const auto& worker : fixture_.workers())
        workers.emplace_back([this, &worker] { Work(*worker); });
    }
    if (error_) return Failure(*error_);
    result_.seconds = std::chrono::duration<double>(Clock::now() - start).count();
    result_.own_seconds = static_cast<double>(std::clock() - processor_start) / CLOCKS_PER_SEC;
    result_.tolerance = checker_.tolerance();
    NoteGaps();
    return std::move(result_);
  }

 private:
  // Empty for a schedule that could not be played, and need not be.
  using Assessed = Result<std::optional<Finding>>;

  void Work(Worker& worker) {
    try {
      while (PlayOne(worker)) {
      }
    } catch (const std::runtime_error& error) {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
      error_ = {ErrorCode::kInvalidArgument, error.what()};
    }
  }

  // Returns whether there may be more.
  bool PlayOne(Worker& worker) {
    const std::optional<Gating> expected = NextGating();
    if (!expected) return false;
    auto execution = Execution::Start(worker, fixture_.normalizer(), *expected);
    std::unique_lock turn(turn_);
    const std::optional<Gating> gating = NextGating();
    if (!gating) return false;
    const std::uint64_t number = TakeNumber();
    // A client may have run out of patience meanwhile.
    if (execution && (gating != expected || !(*execution)->IsFresh())) {
      execution->reset();
      execution = Execution::Start(worker, fixture_.normalizer(), *gating);
    }
    if (!agenda_) turn.unlock();
    Result<std::optional<race::Run>> run =
        execution ? Play(**execution, number) : Failure(execution.error());
    if (agenda_) {
      const std::lock_guard lock(mutex_);
      stopping_ |= !run || (*run && (*run)->trouble) || agenda_->search().finished();
      gating_ = agenda_->gating();
      turn.unlock();
    }
    Record(number, Check(std::move(run), worker));
    return true;
  }

  Result<std::optional<race::Run>> Play(Execution& execution, std::uint64_t number) {
    if (agenda_) return agenda_->PlayNext(execution);
    const auto scheduler = SamplingScheduler(scenario_.search(), scenario_.seed.value() + number,
                                             scenario_.plan(), baseline_.steps);
    GROWLER_ASSIGN_OR_RETURN(race::Run run,
                             execution.Play(*scheduler, scenario_.plan(), baseline_.bounds));
    return std::optional(std::move(run));
  }

  Assessed Check(Result<std::optional<race::Run>> played, Worker& worker) {
    GROWLER_ASSIGN_OR_RETURN(std::optional<race::Run> run, std::move(played));
    if (!run) return std::optional<Finding>();
    GROWLER_ASSIGN_OR_RETURN(Finding finding, checker_.Check(std::move(*run), worker));
    return std::optional(std::move(finding));
  }

  // Empty if no schedule is to follow.
  std::optional<Gating> NextGating() {
    const std::lock_guard lock(mutex_);
    if (stopping_ || taken_ == scenario_.runs) return std::nullopt;
    return gating_;
  }

  // Under the turn.
  std::uint64_t TakeNumber() {
    const std::lock_guard lock(mutex_);
    return taken_++;
  }

  // A schedule that met a bound does not hide the violation of a later one.
  void Record(std::uint64_t number, Assessed assessed) {
    const std::lock_guard lock(mutex_);
    stopping_ |= !assessed || (*assessed && (*assessed)->violation);
    early_.emplace(number, std::move(assessed));
    while (!error_ && !result_.finding && early_.contains(recorded_)) {
      Assessed next = std::move(early_.extract(recorded_++).mapped());
      if (!next) {
        std::optional<Error>& first = next.error().code == kBoundMet ? bound_met_ : error_;
        if (!first) first = next.error();
      } else if (*next) {
        Count((*next)->run);
        TakeIn(std::move(**next), result_);
        progress_(result_.stats.schedules);
      }
    }
  }

  void Count(const race::Run& run) {
    Stats& stats = result_.stats;
    ++stats.schedules;
    stats.faults.Add(run.log);
    for (std::size_t actor = 0; actor < run.results.size(); ++actor)
      stats.actors[actor].successes += run.results[actor].succeeded() ? 1 : 0;
  }

  void NoteGaps() {
    std::vector<std::string>& gaps = result_.gaps;
    const bool time_is_the_goal = !agenda_ && !scenario_.runs && result_.stats.schedules > 0;
    if (bound_met_ && !(time_is_the_goal && fixture_.out_of_time()))
      gaps.push_back(bound_met_->message);
    if (!agenda_) return;
    const sim::ExhaustiveSearch& search = agenda_->search();
    if (!search.finished() && taken_ == scenario_.runs && !bound_met_) {
      gaps.emplace_back(
          "--runs stopped it. Raise that, or take a sample with --strategy random or pct.");
    }
    if (search.gap()) gaps.push_back(*search.gap() + " Take a sample with --strategy random.");
    // The last schedules of a pass may have been played and not checked.
    if (!bound_met_) result_.faults_covered = search.faults_covered();
    result_.waiters = search.waiters();
  }

  const Fixture& fixture_;
  const Scenario& scenario_;
  Checker& checker_;
  const SerialBaseline& baseline_;
  const std::function<void(std::uint64_t)>& progress_;

  std::mutex turn_;  // Taken before the other.
  std::optional<Agenda> agenda_;

  std::mutex mutex_;
  Gating gating_;
  std::uint64_t taken_ = 0;
  std::uint64_t recorded_ = 0;
  bool stopping_ = false;
  std::map<std::uint64_t, Assessed> early_;  // Those that wait for a lower number.
  std::optional<Error> error_;
  std::optional<Error> bound_met_;
  SearchResult result_;
};

}  // namespace

Result<SearchResult> Search(const Fixture& fixture, Checker& checker,
                            const std::function<void(std::uint64_t)>& progress) {
  SearchResult result;
  result.stats.actors.resize(fixture.scenario().actors.size());
  for (const std::string& what : fixture.set_up_refusals())
    result.stats.refusals.emplace("the set-up", what);
  GROWLER_ASSIGN_OR_RETURN(SerialBaseline baseline, RunSerialBaseline(fixture, checker));
  for (Finding& finding : baseline.findings) TakeIn(std::move(finding), result);
  if (!result.finding)
    return Searcher(fixture, checker, baseline, std::move(result), progress).Run();
  result.stats.schedules = baseline.findings.size();
  return result;
}

}  // namespace growler::race

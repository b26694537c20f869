// The public face of the simulator: a user's scenario, searched, shrunk and told.
#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "core/base/check.h"
#include "core/engine/planning/access.h"
#include "growler/simulator.h"
#include "sim/actors/simulation.h"
#include "sim/report/timeline.h"
#include "sim/runtime/fault_counts.h"
#include "sim/search/exhaustive_search.h"
#include "sim/search/shrink.h"

namespace growler::sim {
namespace {

using Scenario = std::function<void(Race&)>;

constexpr std::size_t kMaxSteps = 5000;
constexpr const char* kNotRepeatable =
    "The scenario did different things after the same choices. Its actors must take time and "
    "randomness from env() alone, and it must keep nothing from one run to the next.";

struct Trial {
  Log log;
  std::optional<Violation> violation;
};

// What the set-up is given. An actor that kept it would go round the simulator.
class SetUpAccess final : private Dynamo, private Files {
 public:
  Status Run(const Options& options, Backend backend) {
    if (!options.set_up) return {};
    backend_.emplace(backend);
    const Status status = options.set_up(*this, *this);
    done_ = true;
    if (status) return {};
    return Fail(status.error().code, "The set-up failed: {}", status.error().message);
  }

  [[nodiscard]] bool used_later() const { return used_later_; }

 private:
  Result<Response> Call(const Request& request) override { return Use().engine.Call(request); }
  Result<std::string> Read(std::string_view url) override { return Use().files.Read(url); }
  Status Create(std::string_view url, std::string_view contents) override {
    return Use().files.Create(url, contents);
  }
  Result<std::vector<std::string>> List(std::string_view folder) override {
    return Use().files.List(folder);
  }
  Status Delete(std::string_view url) override { return Use().files.Delete(url); }

  Backend Use() {
    used_later_ |= done_;
    return backend_.value();
  }

  std::optional<Backend> backend_;
  bool done_ = false;
  bool used_later_ = false;
};

// One run, as the scenario sees it. To invariants it is the database, which they cannot change.
class OneRace final : public Race, private Dynamo {
 public:
  OneRace(Simulation& simulation, Dynamo& database)
      : simulation_(simulation), database_(database) {}

  void Spawn(std::string name, std::function<void(Actor&)> body) override {
    if (phase_ != Phase::kPreparing) return Misused("Spawn must come before Run.");
    if (std::ranges::count(simulation_.log().actors, name) > 0) {
      return Misused(fmt::format("Two actors are called \"{}\".", name));
    }
    simulation_.Spawn(std::move(name), std::move(body));
  }

  void Always(std::string claim, std::function<bool(Dynamo&)> holds) override {
    if (phase_ != Phase::kPreparing) return Misused("Always must come before Run.");
    invariants_.emplace_back(std::move(claim), std::move(holds));
  }

  void Run(const std::function<void(Dynamo&)>& check) override {
    if (phase_ != Phase::kPreparing) return Misused("The scenario called Run twice.");
    if (simulation_.log().actors.empty()) return Misused("The scenario spawned no actor.");
    // The actors use the scenario's variables, so they must be gone when this returns or throws.
    try {
      RunAndCheck(check);
    } catch (...) {
      End();
      throw;
    }
    End();
  }

  void Require(bool holds, std::string claim) override {
    if (phase_ == Phase::kOver)
      return Misused("Require must not come after Run: put it in Run's check.");
    if (holds || trial_.violation || phase_ == Phase::kLettingGo) return;
    const Log& log = simulation_.log();
    if (log.steps.empty()) {
      trial_.violation = {std::move(claim), {"It was false from the start."}};
      return;
    }
    const std::string when = phase_ == Phase::kChecking
                                 ? "at the end"
                                 : fmt::format("after step {}, by {}", log.steps.size(),
                                               log.actors[log.steps.back().actor]);
    trial_.violation = {
        std::move(claim), {fmt::format("It was false {}.", when)}, log.steps.size() - 1};
  }

  Result<Trial> Finish() && {
    if (phase_ == Phase::kPreparing) Misused("The scenario did not call Run.");
    if (trial_.log.misused)
      Misused("An actor's dynamo(), files() or env() was used outside its body.");
    if (misuse_) return FailWith(ErrorCode::kInvalidArgument, *misuse_);
    return std::move(trial_);
  }

 private:
  enum class Phase : std::uint8_t { kPreparing, kRacing, kChecking, kLettingGo, kOver };

  Result<Response> Call(const Request& request) override {
    if (engine::AccessOf(request).kind == engine::Access::Kind::kRead)
      return database_.Call(request);
    Misused(fmt::format("An invariant called {}, but may only read.", OperationOf(request)));
    return Invalid("An invariant may only read");
  }

  void RunAndCheck(const std::function<void(Dynamo&)>& check) {
    phase_ = Phase::kRacing;
    const auto test_invariants = [this] {
      for (const auto& [claim, holds] : invariants_) Require(holds(*this), claim);
    };
    test_invariants();
    if (!invariants_.empty()) simulation_.Watch({.settled = test_invariants});
    simulation_.Run(kMaxSteps);
    phase_ = Phase::kChecking;
    if (!trial_.violation) trial_.violation = CheckEnding(simulation_.log());
    if (!trial_.violation && check) check(database_);
  }

  void End() {
    phase_ = Phase::kLettingGo;
    trial_.log = simulation_.End();
    phase_ = Phase::kOver;
  }

  void Misused(std::string how) {
    if (!misuse_) misuse_ = std::move(how);
  }

  Simulation& simulation_;
  Dynamo& database_;
  Phase phase_ = Phase::kPreparing;
  std::vector<std::pair<std::string, std::function<bool(Dynamo&)>>> invariants_;
  std::optional<std::string> misuse_;
  Trial trial_;
};

class Explorer {
 public:
  Explorer(const Options& options, const Scenario& scenario)
      : options_(options),
        scenario_(scenario),
        plan_{options.faults, options.faults.empty() ? 0 : options.max_faults},
        bounds_{.max_polls = options.max_polls},
        world_(World::On(Store::kMemory,
                         [this](Backend backend) { return access_.Run(options_, backend); })) {}

  Result<Verdict> Run() {
    if (options_.max_runs == 0 || options_.max_polls == 0) {
      return FailWith(ErrorCode::kInvalidArgument, "max_runs and max_polls must be at least 1.");
    }
    return options_.strategy == Strategy::kExhaustive ? Exhaust() : Sample();
  }

 private:
  Result<Trial> RunOnce(Scheduler& scheduler, const FaultPlan& plan,
                        LogLevel level = LogLevel::kNone) {
    GROWLER_ASSIGN_OR_RETURN(const Backend backend, world_->Reset());
    Simulation simulation(backend, scheduler, plan, stacks_, level);
    OneRace race(simulation, backend.engine);
    simulation.Pace({.bounds = bounds_, .clock_reads_wait = true});
    scenario_(race);
    if (access_.used_later()) {
      return FailWith(ErrorCode::kInvalidArgument,
                      "The set-up's Dynamo or Files was used in a run. Use each actor's own.");
    }
    return std::move(race).Finish();
  }

  Result<Trial> RunCounted(Scheduler& scheduler, const FaultPlan& plan) {
    GROWLER_ASSIGN_OR_RETURN(Trial trial, RunOnce(scheduler, plan));
    ++runs_;
    counts_.Add(trial.log);
    for (const Step& step : trial.log.steps) {
      writes_ += step.wrote ? 1 : 0;
      if (step.error) ++errors_[*step.error];
    }
    return trial;
  }

  Result<Verdict> Exhaust() {
    ExhaustiveSearch search({plan_, bounds_});
    while (!search.finished() && runs_ < options_.max_runs) {
      bounds_ = search.bounds();
      Scheduler& scheduler = search.scheduler();
      GROWLER_ASSIGN_OR_RETURN(const Trial trial, RunCounted(scheduler, search.plan()));
      // A probe spends on one actor the steps that the others may need.
      const bool ran_out = search.phase() == ExhaustiveSearch::Phase::kProbe && trial.violation &&
                           trial.violation->check == kProgressCheck;
      if (trial.violation && !ran_out)
        return Violated(scheduler.schedule(), trial.violation->check);
      if (!search.Advance(trial.log)) return FailWith(ErrorCode::kInvalidArgument, kNotRepeatable);
    }
    if (!search.finished() || search.gap()) return Inconclusive(search);
    std::string waits;
    for (const std::string& waiter : search.waiters()) {
      waits += fmt::format(
          "{} was waiting for another: it polled a thousand times or more alone.\n", waiter);
    }
    return Clean("any schedule", waits);
  }

  Result<Verdict> Sample() {
    ReplayScheduler plainest;
    GROWLER_ASSIGN_OR_RETURN(const Trial plain, RunOnce(plainest, plan_));
    if (plain.violation) {
      runs_ = 1;
      return Violated(plainest.schedule(), plain.violation->check);
    }
    bounds_.Allow(0, plain.log.steps.size());
    while (runs_ < options_.max_runs) {
      const std::unique_ptr<Scheduler> scheduler = SamplingScheduler(
          options_.strategy, options_.seed + runs_, plan_, plain.log.steps.size());
      GROWLER_ASSIGN_OR_RETURN(const Trial trial, RunCounted(*scheduler, plan_));
      if (trial.violation) return Violated(scheduler->schedule(), trial.violation->check);
    }
    return Clean("a sample of schedules");
  }

  [[nodiscard]] Verdict Clean(std::string_view scope, std::string_view notes = "") const {
    std::string report = fmt::format("No violation in {} with {} ({}).\n{}", scope, Describe(plan_),
                                     Counted(runs_, "run"), notes);
    std::vector<std::string> parts{fmt::format("{} wrote", writes_)};
    for (const auto& [code, count] : errors_)
      parts.push_back(fmt::format("{} {}", count, NameOf(code)));
    report += fmt::format("Requests: {}\n{}", fmt::join(parts, ", "), counts_.Text(plan_));
    return {.kind = Verdict::Kind::kClean, .runs = runs_, .report = std::move(report)};
  }

  [[nodiscard]] Verdict Inconclusive(const ExhaustiveSearch& search) const {
    std::string report =
        fmt::format("Inconclusive: no violation in {}, but not every schedule with {} was run.\n",
                    Counted(runs_, "run"), Describe(plan_));
    if (search.gap()) report += *search.gap() + " Sample with kRandom or kPct.\n";
    if (!search.finished()) {
      report +=
          "max_runs stopped the search. Raise it, lower max_faults, or use another strategy.\n";
      if (search.bounds().max_polls > options_.max_polls) {
        report += fmt::format(
            "An actor gives up waiting after {} polls, and each adds schedules: shorten its "
            "wait.\n",
            search.bounds().max_polls - 1);
      }
    }
    if (const std::optional<std::size_t> covered = search.faults_covered())
      report += fmt::format("All with {} are clean.\n", Describe({plan_.faults, *covered}));
    return {.kind = Verdict::Kind::kInconclusive, .runs = runs_, .report = std::move(report)};
  }

  Result<Verdict> Violated(const Schedule& schedule, const std::string& claim) {
    ReplayScheduler smallest(
        Shrink(schedule, [&](const Schedule& edited) -> std::optional<Schedule> {
          ReplayScheduler scheduler(edited);
          const Result<Trial> trial = RunOnce(scheduler, plan_);
          if (!trial || !trial->violation || trial->violation->check != claim) return std::nullopt;
          return scheduler.schedule();
        }));
    GROWLER_ASSIGN_OR_RETURN(const Trial trial, RunOnce(smallest, plan_, LogLevel::kFull));
    if (!trial.violation) return FailWith(ErrorCode::kInvalidArgument, kNotRepeatable);
    const Timeline timeline =
        TimelineOf(trial.log, trial.violation, PlainVocabulary(trial.log.details.value()));
    return Verdict{Verdict::Kind::kViolation, claim, runs_, ToText(timeline), ToPage(timeline)};
  }

  const Options& options_;
  const Scenario& scenario_;
  FaultPlan plan_;
  PollBounds bounds_;
  StackPool stacks_;
  SetUpAccess access_;
  std::unique_ptr<World> world_;
  FaultCounts counts_;
  std::map<ErrorCode, std::uint64_t> errors_;
  std::uint64_t writes_ = 0;
  std::uint64_t runs_ = 0;
};

}  // namespace

Verdict Explore(const Options& options, const Scenario& scenario) {
  Result<Verdict> verdict = Explorer(options, scenario).Run();
  if (verdict) return std::move(*verdict);
  return {.kind = Verdict::Kind::kError, .report = verdict.error().message + '\n'};
}

}  // namespace growler::sim

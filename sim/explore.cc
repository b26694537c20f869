// The public face of the simulator: a user's scenario, searched, shrunk and told.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "core/engine/access.h"
#include "core/model/check.h"
#include "growler/simulator.h"
#include "sim/fault_counts.h"
#include "sim/search/exhaustive.h"
#include "sim/search/shrink.h"
#include "sim/show/timeline.h"
#include "sim/simulation.h"

namespace growler::sim {
namespace {

using Scenario = std::function<void(Race&)>;
using Kind = Verdict::Kind;

constexpr std::size_t kMaxSteps = 5000;
constexpr const char* kNotRepeatable =
    "The scenario did different things after the same choices. Its actors must take time and "
    "randomness from env() alone, and it must keep nothing from one run to the next.";

struct Trial {
  Log log;
  std::optional<Violation> violation;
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
    if (holds || trial_.violation || phase_ == Phase::kLettingGo) return;
    const Log& log = phase_ == Phase::kOver ? trial_.log : simulation_.log();
    trial_.violation = {std::move(claim), {"It was false at the end."}};
    if (log.steps.empty()) return;
    trial_.violation->step = log.steps.size() - 1;
    if (phase_ != Phase::kRacing) return;
    trial_.violation->explanation = {fmt::format("It was false after step {}, by {}.",
                                                 log.steps.size(),
                                                 log.actors[log.steps.back().actor])};
  }

  Result<Trial> Finish() && {
    if (phase_ == Phase::kPreparing) Misused("The scenario did not call Run.");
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
    if (!invariants_.empty()) {
      simulation_.Watch({.settled = [this] {
        for (const auto& [claim, holds] : invariants_) Require(holds(*this), claim);
      }});
    }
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
        world_(World::On(Store::kMemory, [&options](Backend backend) -> Status {
          if (!options.set_up) return {};
          const Status status = options.set_up(backend.engine, backend.files);
          if (status) return {};
          return Fail(status.error().code, "The set-up failed: {}", status.error().message);
        })) {}

  Result<Verdict> Run() {
    if (options_.max_runs == 0) return FailWith(ErrorCode::kInvalidArgument, "max_runs is 0.");
    return options_.strategy == Strategy::kExhaustive ? Exhaust() : Sample();
  }

 private:
  Result<Trial> RunOnce(Chooser& chooser, Narration narration = Narration::kNone) {
    GROWLER_ASSIGN_OR_RETURN(const Backend backend, world_->Reset());
    Simulation simulation(backend, chooser, plan_, stacks_, narration);
    OneRace race(simulation, backend.engine);
    scenario_(race);
    return std::move(race).Finish();
  }

  Result<Trial> RunCounted(Chooser& chooser) {
    GROWLER_ASSIGN_OR_RETURN(Trial trial, RunOnce(chooser));
    ++runs_;
    counts_.Add(trial.log);
    return trial;
  }

  // One more fault in each pass, so that the violation found is one with the fewest.
  Result<Verdict> Exhaust() {
    const std::size_t max_faults = plan_.max_faults;
    for (plan_.max_faults = 0;; ++plan_.max_faults) {
      ExhaustiveChooser chooser;
      do {
        if (runs_ == options_.max_runs) return Unfinished();
        GROWLER_ASSIGN_OR_RETURN(const Trial trial, RunCounted(chooser));
        if (trial.violation) return Violated(chooser.choices(), trial.violation->check);
      } while (chooser.Advance());
      if (chooser.diverged()) return FailWith(ErrorCode::kInvalidArgument, kNotRepeatable);
      if (plan_.max_faults == max_faults) return Clean("any schedule");
    }
  }

  Result<Verdict> Sample() {
    ReplayChooser plainest;
    GROWLER_ASSIGN_OR_RETURN(const Trial plain, RunOnce(plainest));
    while (runs_ < options_.max_runs) {
      const std::unique_ptr<Chooser> chooser =
          SamplingChooser(options_.strategy, options_.seed + runs_, plan_, plain.log.steps.size());
      GROWLER_ASSIGN_OR_RETURN(const Trial trial, RunCounted(*chooser));
      if (trial.violation) return Violated(chooser->choices(), trial.violation->check);
    }
    return Clean("a sample of schedules");
  }

  [[nodiscard]] Verdict Clean(std::string_view scope) const {
    return {.kind = Kind::kClean,
            .runs = runs_,
            .report = fmt::format("No violation in {} with {} ({}).\n{}", scope, Describe(plan_),
                                  Counted(runs_, "run"), counts_.Text(plan_))};
  }

  [[nodiscard]] Verdict Unfinished() const {
    std::string report = fmt::format("Not finished: {} were too few for every schedule with {}.\n",
                                     Counted(runs_, "run"), Describe(plan_));
    if (plan_.max_faults > 0) report += "With fewer faults there is no violation.\n";
    report += "Raise max_runs, lower max_faults, or use another strategy.\n";
    return {.kind = Kind::kUnfinished, .runs = runs_, .report = std::move(report)};
  }

  Result<Verdict> Violated(const Choices& choices, const std::string& claim) {
    ReplayChooser smallest(Shrink(choices, [&](const Choices& edited) -> std::optional<Choices> {
      ReplayChooser chooser(edited);
      const Result<Trial> trial = RunOnce(chooser);
      if (!trial || !trial->violation || trial->violation->check != claim) return std::nullopt;
      return chooser.choices();
    }));
    GROWLER_ASSIGN_OR_RETURN(const Trial trial, RunOnce(smallest, Narration::kFull));
    if (!trial.violation) return FailWith(ErrorCode::kInvalidArgument, kNotRepeatable);
    const Timeline timeline =
        TimelineOf(trial.log, trial.violation, PlainVocabulary(trial.log.story.value()));
    return Verdict{Kind::kViolation, claim, runs_, ToText(timeline), ToPage(timeline)};
  }

  const Options& options_;
  const Scenario& scenario_;
  FaultPlan plan_;
  StackPool stacks_;
  std::unique_ptr<World> world_;
  FaultCounts counts_;
  std::uint64_t runs_ = 0;
};

}  // namespace

Verdict Explore(const Options& options, const Scenario& scenario) {
  Result<Verdict> verdict = Explorer(options, scenario).Run();
  if (verdict) return std::move(*verdict);
  return {.kind = Kind::kError, .report = verdict.error().message + '\n'};
}

}  // namespace growler::sim

#include "sim/workloads/catalog/minimise.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "core/base/check.h"
#include "sim/search/exhaustive.h"
#include "sim/search/shrink.h"
#include "sim/workloads/catalog/checks.h"

namespace growler::sim {
namespace {

class Minimiser {
 public:
  Minimiser(Runner& runner, FailingScenario failing, const FaultPlan& plan,
            const std::string& check)
      : runner_(runner), best_(std::move(failing)), plan_(plan), check_(check) {}

  std::optional<FailingScenario> Run() && {
    return DropWhatIsNotNeeded() ? std::optional(std::move(best_)) : std::nullopt;
  }

 private:
  // Up to this many operations, a smaller scenario that does not fail in the same schedule is
  // searched for one in which it does.
  static constexpr std::size_t kMaxSearched = 5;
  static constexpr int kMaxSearchRuns = 2000;

  bool Fails(const Scenario& scenario, const FaultPlan& plan, Scheduler& scheduler) {
    const Result<CatalogRun> run = runner_.Run(scenario, plan, scheduler);
    const std::optional<Violation> violation = run ? Check(*run) : std::nullopt;
    return violation && (violation->check == check_ || check_ == kLinearizability);
  }

  std::optional<Schedule> Retry(const Scenario& scenario, const Schedule& schedule) {
    ReplayScheduler scheduler(schedule);
    if (!Fails(scenario, plan_, scheduler)) return std::nullopt;
    return scheduler.schedule();
  }

  std::optional<Schedule> Search(const Scenario& scenario, std::size_t max_faults) {
    FaultPlan plan{.max_faults = max_faults};
    for (const Choice& choice : best_.schedule) {
      if (choice.kind == ChoicePoint::Kind::kAnomaly)
        plan.faults.insert(FaultOf(static_cast<Anomaly>(choice.value)));
    }
    ExhaustiveScheduler scheduler;
    for (int runs = 0; runs < kMaxSearchRuns; ++runs) {
      if (Fails(scenario, plan, scheduler)) return Retry(scenario, scheduler.schedule());
      if (!scheduler.Advance()) break;
    }
    return std::nullopt;
  }

  // The choices, less the steps of some operations of one actor.
  Schedule ChoicesWithout(ActorId actor, std::size_t begin, std::size_t end) {
    ReplayScheduler scheduler(best_.schedule);
    const Result<CatalogRun> run = runner_.Run(best_.scenario, plan_, scheduler);
    if (!run) return best_.schedule;
    std::vector<Schedule> steps = StepsOf(scheduler.schedule());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const std::optional<OperationId> id = run->log.steps[i].operation;
      if (!id || run->log.operations[*id].actor != actor) continue;
      if (begin <= run->events[*id].position && run->events[*id].position < end) steps[i].clear();
    }
    return Joined(steps);
  }

  // Adopts the scenario if it fails in that schedule, or in another that a short search finds.
  bool Adopt(Scenario smaller, const Schedule& first) {
    std::erase_if(smaller.scripts, [](const Script& script) { return script.operations.empty(); });
    if (smaller.scripts.empty()) return false;
    std::optional<Schedule> schedule = Retry(smaller, first);
    const std::size_t faults = FaultsIn(best_.schedule);
    if (!schedule && OperationsIn(smaller) <= kMaxSearched) schedule = Search(smaller, faults);
    if (!schedule) return false;
    best_.scenario = std::move(smaller);
    best_.schedule = std::move(*schedule);
    return true;
  }

  bool Drop(Scenario smaller, ActorId actor, std::size_t begin, std::size_t end) {
    std::vector<Operation>& operations = smaller.scripts[actor].operations;
    operations.erase(operations.begin() + static_cast<std::ptrdiff_t>(begin),
                     operations.begin() + static_cast<std::ptrdiff_t>(end));
    return Adopt(std::move(smaller), ChoicesWithout(actor, begin, end));
  }

  // An operation that only provides a table or a namespace need not race.
  bool MoveToSetUp(ActorId actor) {
    Scenario smaller = best_.scenario;
    const Operation& first = best_.scenario.scripts[actor].operations.front();
    if (first.verb == Verb::kDropNamespace || smaller.set_up.size() == kMaxScriptLength) {
      return false;
    }
    smaller.set_up.push_back(first);
    return Drop(std::move(smaller), actor, 0, 1);
  }

  bool Merge(ActorId first, ActorId second) {
    Scenario smaller = best_.scenario;
    std::ranges::move(std::exchange(smaller.scripts[second].operations, {}),
                      std::back_inserter(smaller.scripts[first].operations));
    return Adopt(std::move(smaller), best_.schedule);
  }

  bool Rearrange() {
    const std::size_t actors = best_.scenario.scripts.size();
    for (ActorId actor = 0; actor < actors; ++actor) {
      if (MoveToSetUp(actor)) return true;
      for (ActorId other = 0; other < actors && OperationsIn(best_.scenario) <= kMaxSearched;
           ++other) {
        if (other != actor && Merge(actor, other)) return true;
      }
    }
    return false;
  }

  // A fault may only have served to bring about an order that can also come about without it.
  bool DropFaults() {
    if (OperationsIn(best_.scenario) > kMaxSearched) return false;
    for (std::size_t faults = 0; faults < FaultsIn(best_.schedule); ++faults) {
      if (std::optional<Schedule> schedule = Search(best_.scenario, faults)) {
        best_.schedule = std::move(*schedule);
        return true;
      }
    }
    return false;
  }

  bool DropWhatIsNotNeeded() {
    const std::vector<Script>& scripts = best_.scenario.scripts;
    bool dropped = false;
    for (ActorId actor = scripts.size(); actor-- > 0;) {
      dropped |= Drop(best_.scenario, actor, 0, scripts[actor].operations.size());
    }
    for (ActorId actor = scripts.size(); actor-- > 0;) {
      for (std::size_t at = scripts[actor].operations.size(); at-- > 0;) {
        if (scripts[actor].operations.size() > 1) {
          dropped |= Drop(best_.scenario, actor, at, at + 1);
        }
      }
    }
    return DropFaults() || dropped || Rearrange();
  }

  Runner& runner_;
  FailingScenario best_;
  const FaultPlan& plan_;
  const std::string& check_;
};

}  // namespace

std::optional<FailingScenario> SmallerScenario(Runner& runner, FailingScenario failing,
                                               const FaultPlan& plan, const std::string& check) {
  return Minimiser(runner, std::move(failing), plan, check).Run();
}

}  // namespace growler::sim

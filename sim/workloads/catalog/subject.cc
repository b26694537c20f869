#include "sim/workloads/catalog/subject.h"

#include <string>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "sim/search/trace.pb.h"
#include "sim/workloads/catalog/checks.h"
#include "sim/workloads/catalog/minimise.h"
#include "sim/workloads/catalog/trace.h"
#include "sim/workloads/catalog/wording.h"

namespace growler::sim {
namespace {

bool HasOverlap(const CatalogRun& run) {
  for (std::size_t i = 1; i < run.raced_steps; ++i) {
    const std::optional<OperationId> previous = run.log.steps[i - 1].operation;
    if (previous && previous != run.log.steps[i].operation &&
        run.log.operations[*previous].end > i) {
      return true;
    }
  }
  return false;
}

std::vector<std::string> NotesOn(const CatalogUnderTest& catalog, const Log& log) {
  std::vector<std::string> notes{
      "v1 stands for a UUID, f1 for a file, and {bob1} for what holds Bob's first write."};
  if (log.actors.back() == kProbe) {
    notes.emplace_back("The probe comes after the race, to see that the catalog still works.");
  }
  if (const Mutant* mutant = catalog.mutant) {
    notes.push_back(fmt::format("Mutant {}: {}.", mutant->name, mutant->summary));
  }
  if (catalog.protocol == Protocol::kIcebergJava) {
    notes.emplace_back("The calls are those of Iceberg's DynamoDbCatalog for Java.");
  }
  return notes;
}

class CatalogScenario final : public Subject {
 public:
  CatalogScenario(std::shared_ptr<CatalogRunners> runners, Scenario scenario)
      : runners_(std::move(runners)), scenario_(std::move(scenario)) {}

  Result<std::shared_ptr<RunResult>> Execute(Scheduler& scheduler,
                                             const RunSettings& settings) override {
    Runner& runner =
        settings.original != nullptr ? runners_->for_replays : runners_->by_job[settings.job];
    GROWLER_ASSIGN_OR_RETURN(CatalogRun run, runner.Run(scenario_, settings.plan, scheduler,
                                                        settings.level, settings.bounds));
    run.violation = sim::Check(run);
    return std::make_shared<CatalogRun>(std::move(run));
  }

  void Count(const RunResult& result, Stats& stats) const override {
    const auto& run = static_cast<const CatalogRun&>(result);
    stats.overlapping_runs += HasOverlap(run) ? 1 : 0;
    stats.steps += run.raced_steps;
    for (OperationId id = 0; id < run.raced_operations; ++id) {
      const CatalogEvent& event = run.events[id];
      const Verb verb = event.operation.verb;
      auto& counts = stats.outcomes[{static_cast<std::size_t>(verb), NameOf(verb)}];
      ++counts[run.log.operations[id].end ? KindOfOutcome(event) : "crashed"];
    }
  }

  [[nodiscard]] std::size_t usual_steps() const override {
    constexpr std::size_t kStepsPerOperation = 4;
    return OperationsIn(scenario_) * kStepsPerOperation;
  }

  [[nodiscard]] Ingredients IngredientsOf(const RunResult& /*run*/) const override {
    Ingredients ingredients{scenario_.scripts.size()};
    for (const Script& script : scenario_.scripts) {
      for (const Operation& operation : script.operations)
        ingredients.parts.emplace(NameOf(operation.verb));
    }
    return ingredients;
  }

  [[nodiscard]] bool IsSameViolation(const RunResult& found,
                                     const RunResult& other) const override {
    return found.violation.value().check == kLinearizability ||
           Subject::IsSameViolation(found, other);
  }

  std::optional<Recording> Simplify(const Recording& recording) override {
    std::optional<FailingScenario> smaller =
        SmallerScenario(runners_->for_replays, {scenario_, recording.run->schedule}, recording.plan,
                        recording.run->violation.value().check);
    if (!smaller) return std::nullopt;
    Recording simpler = recording;
    simpler.subject = CatalogSubject(runners_, std::move(smaller->scenario));
    ReplayScheduler scheduler(std::move(smaller->schedule));
    const RunSettings settings{.plan = recording.plan, .original = recording.run.get()};
    simpler.run = simpler.subject->Execute(scheduler, settings).value();
    GROWLER_CHECK(simpler.run->violation.has_value());
    return simpler;
  }

  void Describe(const Recording& recording, Finding& finding, traced::Trace& trace) override {
    const auto& run = static_cast<const CatalogRun&>(*recording.run);
    const OperationWords words{
        .operation = [&run](OperationId id) { return sim::Describe(run.events[id].operation); },
        .result =
            [&run](OperationId id) {
              const CatalogEvent& event = run.events[id];
              return sim::Describe(event.operation) + ' ' + sim::Describe(event, event.outcome);
            }};
    finding.timeline = TimelineOf(run.log, run.violation, CatalogVocabulary(), words);
    finding.timeline.notes = NotesOn(runners_->catalog, run.log);
    for (const auto& [actor, operations] : scenario_.scripts) {
      std::vector<std::string> script;
      script.reserve(operations.size());
      for (const Operation& operation : operations) script.push_back(sim::Describe(operation));
      finding.scripts.emplace_back(actor, std::move(script));
    }
    WriteCatalogRace(runners_->catalog, scenario_, *trace.mutable_catalog());
  }

 private:
  std::shared_ptr<CatalogRunners> runners_;
  Scenario scenario_;
};

}  // namespace

std::shared_ptr<Subject> CatalogSubject(std::shared_ptr<CatalogRunners> runners,
                                        Scenario scenario) {
  return std::make_shared<CatalogScenario>(std::move(runners), std::move(scenario));
}

}  // namespace growler::sim

// An input picks a scenario, and then answers the simulator's choice points: who moves next, and
// what goes wrong. A violation is minimised, shown, and saved as violation.trace for `growler
// replay`. GROWLER_FUZZ_MUTANT names a mutant to put in the place of the catalog.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "core/base/check.h"
#include "fuzz/support/target.h"
#include "sim/search/findings.h"
#include "sim/workloads/catalog/subject.h"
#include "sim/workloads/catalog/workloads.h"

namespace growler::fuzz {
namespace {

using namespace sim;

// Once the bytes are used up it gives the plainest answers, so every run ends.
class ByteScheduler final : public Scheduler {
 public:
  explicit ByteScheduler(std::string_view bytes) : bytes_(bytes) {}

 private:
  std::size_t Answer(const ChoicePoint& point) override {
    if (point.options == 1) return 0;
    if (point.kind == ChoicePoint::Kind::kNextActor && bytes_.empty())
      return PlainestActor(point.candidates);
    if (point.kind != ChoicePoint::Kind::kAnomaly) return TakeBelow(point.options, bytes_);
    // Most bytes mean no fault, or the first steps would use up all that a run may have.
    constexpr std::size_t kFirstFaulty = 208;
    const std::size_t byte = TakeBelow(256, bytes_);
    return byte < kFirstFaulty ? 0 : 1 + (byte % point.anomalies.size());
  }

  std::string_view bytes_;
};

// `mix` and `rest-mix` can make nearly all pairs and triples, whose lists take long to build.
Scenario TakeScenario(std::string_view& input) {
  static const std::vector<Scenario> kListed = [] {
    std::vector<Scenario> all;
    for (const CatalogWorkload& workload : CatalogWorkloads()) {
      if (workload.list != nullptr && !workload.name.ends_with("pairs") &&
          workload.name != "triples")
        std::ranges::move(workload.list(), std::back_inserter(all));
    }
    return all;
  }();
  const auto below = [&input](std::size_t bound) { return TakeBelow(bound, input); };
  const std::size_t source = below(4);
  if (source % 2 == 0) return kListed[below(kListed.size())];
  return source == 1 ? MixOf(below) : RestMixOf(below);
}

CatalogUnderTest ChosenCatalog() {
  const char* name = std::getenv("GROWLER_FUZZ_MUTANT");
  if (name == nullptr) return {};
  const auto mutant = std::ranges::find(Mutants(), name, &Mutant::name);
  if (mutant != Mutants().end()) return {.mutant = &*mutant};
  fmt::print(stderr, "There is no mutant {}. `growler sim --list` names them.\n", name);
  std::_Exit(2);
}

}  // namespace

void Try(std::string_view input) {
  static const CatalogUnderTest kCatalog = ChosenCatalog();
  // A mutant gets the two faults that the other strategies are measured with.
  static const FaultPlan kPlan{AllFaults(), kCatalog.mutant != nullptr ? 2U : 4U};
  static const auto kRunners = std::make_shared<CatalogRunners>(kCatalog, Store::kMemory, 1);

  const std::shared_ptr<Subject> subject = CatalogSubject(kRunners, TakeScenario(input));
  ByteScheduler scheduler(input);
  const std::shared_ptr<RunResult> run = subject->Execute(scheduler, {kPlan}).value();
  if (!run->violation) return;

  const Finding least =
      Explain({{subject, kPlan, {}, run, "growler replay violation.trace"}}).value().front();
  std::ofstream("violation.trace", std::ios::binary) << least.trace;
  Report(least.check.value(), ToText(least.timeline));
}

}  // namespace growler::fuzz

#include "sim/workloads/campaign.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "core/base/check.h"
#include "sim/search/trace.pb.h"
#include "sim/workloads/catalog/history_json.h"
#include "sim/workloads/catalog/java_catalog.h"
#include "sim/workloads/catalog/subject.h"
#include "sim/workloads/catalog/trace.h"
#include "sim/workloads/catalog/workloads.h"
#include "sim/workloads/lake/workloads.h"

namespace growler::sim {
namespace {

bool IsExhaustive(const Campaign& campaign) {
  return campaign.search.strategy == Strategy::kExhaustive;
}

// Null if there is none of that name.
template <typename Entry>
const Entry* Named(std::span<const Entry> entries, std::string_view name) {
  const auto found = std::ranges::find(entries, name, &Entry::name);
  return found == entries.end() ? nullptr : &*found;
}

std::vector<std::string> NamesOf(const auto& of_catalog, const auto& of_lake) {
  std::vector<std::string> names;
  names.reserve(of_catalog.size() + of_lake.size());
  for (const auto& entry : of_catalog) names.emplace_back(entry.name);
  for (const auto& entry : of_lake) names.emplace_back(entry.name);
  return names;
}

bool SuitsJava(const Scenario& scenario) {
  const auto supported = [](const std::vector<Operation>& operations) {
    return std::ranges::all_of(operations, JavaCatalog::Supports);
  };
  return supported(scenario.set_up) &&
         std::ranges::all_of(scenario.scripts, supported, &Script::operations);
}

Scenario Drawn(const CatalogWorkload& workload, std::uint64_t seed, Protocol protocol) {
  SplitMix random(~seed);  // Not the stream that the run's scheduler has.
  Scenario scenario = workload.draw(random);
  if (protocol != Protocol::kIcebergJava) return scenario;
  for (Script& script : scenario.scripts) {
    std::ranges::replace_if(script.operations, std::not_fn(JavaCatalog::Supports),
                            Operation{Verb::kListNamespaces});
  }
  return scenario;
}

Result<std::vector<Scenario>> ListOf(const CatalogWorkload& workload, const Campaign& campaign) {
  if (workload.rest && campaign.protocol == Protocol::kIcebergJava) {
    return Fail(ErrorCode::kInvalidArgument,
                "workload {} uses the REST protocol, which Java's DynamoDB catalog lacks",
                workload.name);
  }
  if (workload.list == nullptr) {
    if (!IsExhaustive(campaign) && !campaign.scenario) return {};
    return Fail(ErrorCode::kInvalidArgument,
                "workload {} draws its scenarios at random, so they cannot be {}", workload.name,
                campaign.scenario ? "numbered" : "searched exhaustively");
  }
  std::vector<Scenario> scenarios = workload.list();
  if (campaign.protocol == Protocol::kIcebergJava) std::erase_if(scenarios, std::not_fn(SuitsJava));
  if (campaign.scenario > scenarios.size()) {
    return Fail(ErrorCode::kInvalidArgument, "workload {} has only {} scenarios", workload.name,
                scenarios.size());
  }
  return scenarios;
}

Result<Workload> WorkloadOf(const CatalogWorkload& family, const Campaign& campaign,
                            const std::shared_ptr<CatalogRunners>& runners) {
  GROWLER_ASSIGN_OR_RETURN(std::vector<Scenario> list, ListOf(family, campaign));
  Workload workload{.name = family.name, .scenarios = {}, .runs_per_turn = family.runs_per_turn};
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (campaign.scenario.value_or(i + 1) == i + 1 &&
        (!campaign.max_actors || list[i].scripts.size() <= campaign.max_actors)) {
      workload.scenarios.push_back(i);
    }
  }
  workload.subject = [&family, &campaign, runners, list = std::move(list)](std::uint64_t number) {
    if (list.empty()) return CatalogSubject(runners, Drawn(family, number, campaign.protocol));
    if (IsExhaustive(campaign)) return CatalogSubject(runners, list[number]);
    // A prime stride: a few seeds reach all over the list, and as many as it is long cover it.
    constexpr std::uint64_t kStride = 1'000'003;
    const std::size_t drawn = number % list.size() * kStride % list.size();
    return CatalogSubject(runners, list[campaign.scenario.value_or(drawn + 1) - 1]);
  };
  return workload;
}

Result<Workload> WorkloadOf(const LakeWorkload& family, const Campaign& campaign) {
  if (campaign.protocol != Protocol::kGrowler) {
    return Fail(ErrorCode::kInvalidArgument, "workload {} runs only on Growler's catalog",
                family.name);
  }
  if (campaign.scenario > 1U)
    return Fail(ErrorCode::kInvalidArgument, "workload {} has only 1 scenario", family.name);
  FiberScenario scenario = LakeScenario(family, Named(LakeMutants(), campaign.mutant));
  scenario.store = campaign.store;
  Workload workload = FiberWorkload(family.name, std::move(scenario), campaign.search.strategy,
                                    campaign.search.jobs);
  if (campaign.max_actors && family.parts.size() > campaign.max_actors) workload.scenarios.clear();
  return workload;
}

std::string CommandFor(const Campaign& campaign, std::string_view workload, std::uint64_t number,
                       std::size_t max_faults) {
  const SearchOptions& search = campaign.search;
  std::string command = fmt::format("growler sim {}", workload);
  if (!campaign.mutant.empty()) command += " --mutant " + campaign.mutant;
  if (campaign.protocol == Protocol::kIcebergJava) command += " --protocol iceberg-java";
  if (search.plan.faults != AllFaults()) command += " --faults " + Spell(search.plan.faults);
  command += fmt::format(" --max-faults {}", max_faults);
  if (IsExhaustive(campaign))
    return command + fmt::format(" --strategy exhaustive --scenario {}", number + 1);
  if (search.strategy == Strategy::kPct) command += " --strategy pct";
  if (campaign.scenario) command += fmt::format(" --scenario {}", *campaign.scenario);
  return command + fmt::format(" --seed {} --runs 1", number);
}

}  // namespace

std::vector<std::string> WorkloadNames() { return NamesOf(CatalogWorkloads(), LakeWorkloads()); }
std::vector<std::string> MutantNames() { return NamesOf(Mutants(), LakeMutants()); }

Result<std::vector<Workload>> WorkloadsOf(const Campaign& campaign) {
  const auto suits_mutant = [&campaign](std::string_view name) {
    return campaign.mutant.empty() || IsOfLake(name) == IsOfLake(campaign.mutant);
  };
  for (const std::string& name : campaign.workloads) {
    if (suits_mutant(name)) continue;
    return Fail(ErrorCode::kInvalidArgument, "the mutant {} does not go with the workload {}",
                campaign.mutant, name);
  }
  const auto is_chosen = [&](std::string_view name, bool suits) {
    if (campaign.workloads.empty()) return suits && suits_mutant(name);
    return std::ranges::count(campaign.workloads, name) > 0;
  };
  const bool is_growler = campaign.protocol == Protocol::kGrowler;
  const auto runners = std::make_shared<CatalogRunners>(
      CatalogUnderTest{campaign.protocol, Named(Mutants(), campaign.mutant)}, campaign.store,
      campaign.search.jobs);
  std::vector<Workload> workloads;
  for (const CatalogWorkload& family : CatalogWorkloads()) {
    const bool is_listed = !IsExhaustive(campaign) || family.list != nullptr;
    if (!is_chosen(family.name, is_listed && (is_growler || !family.rest))) continue;
    GROWLER_ASSIGN_OR_RETURN(workloads.emplace_back(), WorkloadOf(family, campaign, runners));
  }
  for (const LakeWorkload& family : LakeWorkloads()) {
    if (!is_chosen(family.name, is_growler)) continue;
    GROWLER_ASSIGN_OR_RETURN(workloads.emplace_back(), WorkloadOf(family, campaign));
  }
  for (Workload& workload : workloads) {
    if (IsExhaustive(campaign) && !campaign.workloads.empty() && workload.scenarios.empty()) {
      return Fail(ErrorCode::kInvalidArgument,
                  "--max-actors or --protocol leaves nothing to run of {}", workload.name);
    }
    workload.command = std::bind_front(CommandFor, std::cref(campaign), workload.name);
  }
  return workloads;
}

std::string HistoryOf(const Workload& workload, const RunResult& run) {
  return IsOfLake(workload.name) ? "" : HistoryJson(static_cast<const CatalogRun&>(run)) + '\n';
}

Result<std::shared_ptr<Subject>> SubjectIn(const traced::Trace& message) {
  if (message.has_catalog()) {
    GROWLER_ASSIGN_OR_RETURN(auto race, ReadCatalogRace(message.catalog()));
    return CatalogSubject(std::make_shared<CatalogRunners>(race.first, Store::kMemory, 0),
                          std::move(race.second));
  }
  if (message.is_users()) {
    return Fail(ErrorCode::kInvalidArgument,
                "its scenario is a program's own C++: give it to growler::sim::Replay there");
  }
  const LakeWorkload* workload = Named(LakeWorkloads(), message.lake().workload());
  const LakeMutant* mutant = Named(LakeMutants(), message.lake().mutant());
  if (workload == nullptr || (mutant == nullptr && !message.lake().mutant().empty()))
    return Fail(ErrorCode::kInvalidArgument, "it is of a kind that this release cannot run");
  return FiberWorkload(workload->name, LakeScenario(*workload, mutant), Strategy::kRandom, 1)
      .subject(0);
}

Result<Finding> ReplayWorkload(std::string_view trace) {
  GROWLER_ASSIGN_OR_RETURN(const traced::Trace message, MessageInTraceFile(trace));
  GROWLER_ASSIGN_OR_RETURN(const Trace read, TraceIn(message));
  GROWLER_ASSIGN_OR_RETURN(const std::shared_ptr<Subject> subject, SubjectIn(message));
  return ReplayTrace(read, subject);
}

}  // namespace growler::sim

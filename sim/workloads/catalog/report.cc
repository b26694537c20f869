#include "sim/workloads/catalog/report.h"

#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/search/shrink.h"
#include "sim/workloads/catalog/wording.h"
#include "sim/workloads/lake/workloads.h"

namespace growler::sim {
namespace {

using Json = nlohmann::ordered_json;

std::string StatsText(const Campaign& campaign, const CampaignResult& result) {
  std::string text =
      fmt::format("{:16}{:>12}{:>13}{:>13}\n", "Workload", "runs", "overlapping", "steps");
  for (std::size_t i = 0; i < result.stats_by_workload.size(); ++i) {
    const Stats& stats = result.stats_by_workload[i];
    if (stats.runs == 0) continue;
    text += fmt::format("{:16}{:12}{:13}{:13}\n", campaign.workloads[i]->name, stats.runs,
                        stats.overlapping_runs, stats.steps);
  }
  text += "\nOutcomes\n";
  for (const auto& [verb, counts] : result.total.outcomes) {
    std::vector<std::string> parts;
    for (auto [kind, count] : counts) {
      const auto place = kind == "succeeded" ? parts.begin() : parts.end();
      parts.insert(place, fmt::format("{} {}", count, kind.substr(0, kind.find("Exception"))));
    }
    text += fmt::format("  {:16}  {}\n", NameOf(verb), fmt::join(parts, ", "));
  }
  return fmt::format("{}\n{}", text, result.total.faults.Text(campaign.plan));
}

std::string Coverage(const Campaign& campaign, const CampaignResult& result) {
  std::string scenarios = Counted(result.scenarios, "scenario");
  if (campaign.max_actors) scenarios += " of up to " + Counted(*campaign.max_actors, "actor");
  if (result.exhausted_all()) {
    return fmt::format("The search finished: {} of {}, with {}.\n",
                       result.total.held_back_runs > 0 ? "most schedules" : "every schedule",
                       scenarios, Describe(campaign.plan));
  }
  std::string text = "The search did not finish. It ran every schedule of\n";
  for (std::size_t faults = 0; faults < result.exhausted.size(); ++faults) {
    text += fmt::format("  {} of {} with {}\n", result.exhausted[faults], scenarios,
                        Describe(FaultPlan{campaign.plan.faults, faults}));
  }
  return text;
}

std::string Conclusion(const Campaign& campaign, const CampaignResult& result) {
  std::string scope = Counted(result.total.runs, "run");
  if (campaign.shards > 1)
    scope += fmt::format(" of shard {}/{}", campaign.shard + 1, campaign.shards);
  if (campaign.strategy != Strategy::kExhaustive) {
    scope +=
        fmt::format(" from seed {}, each with {}", campaign.first_seed, Describe(campaign.plan));
  }
  if (const std::vector<std::string> gaps = GapsIn(campaign, result); !gaps.empty())
    return fmt::format("Inconclusive: no violation in {}.\n  {}\n", scope, fmt::join(gaps, "\n  "));
  if (result.findings.empty()) return fmt::format("No violation in {}.\n", scope);
  return fmt::format("{} of {} in {}.\n", Counted(result.total.failing_runs, "violation"),
                     Counted(result.findings.size(), "kind"), scope);
}

Json RowsJson(const std::vector<Timeline::Row>& rows) {
  Json json = Json::object();
  for (const auto& [name, contents] : rows) json[name] = contents ? Json(*contents) : Json();
  return json;
}

Json StepJson(const Timeline& timeline, const Timeline::Entry& entry) {
  Json json{{"actor", timeline.actors[entry.actor]},
            {"call", Json::array()},
            {"faults", entry.faults},
            {"changes", RowsJson(entry.changes)}};
  for (const auto& [request, reply] : entry.call) {
    json["call"].push_back({{"request", request}, {"reply", reply}});
  }
  if (!entry.operation.empty()) json["begins"] = entry.operation;
  if (!entry.result.empty()) json["result"] = entry.result;
  return json;
}

Json RunJson(const ReplayedRun& replayed) {
  const auto& [recording, check, timeline] = replayed;
  Json json{{"check", check ? Json(*check) : Json()},
            {"explanation", timeline.explanation},
            {"scripts", Json::object()},
            {"faults", FaultsIn(recording.schedule)},
            {"switches", SwitchesIn(recording.schedule)},
            {"before", RowsJson(timeline.before)},
            {"steps", Json::array()},
            {"marked_step", timeline.marked ? Json(*timeline.marked + 1) : Json()},
            {"command", recording.origin}};
  for (const auto& [actor, operations] : recording.scenario.scripts) {
    for (const Operation& operation : operations)
      json["scripts"][actor].push_back(Describe(operation));
  }
  for (const Timeline::Entry& entry : timeline.entries)
    json["steps"].push_back(StepJson(timeline, entry));
  return json;
}

Json StatsJson(const Stats& stats, const FaultPlan& plan) {
  Json json{{"runs", stats.runs},
            {"overlapping_runs", stats.overlapping_runs},
            {"failing_runs", stats.failing_runs},
            {"steps", stats.steps},
            {"faults", Json::object()},
            {"outcomes", Json::object()}};
  for (const Fault fault : plan.faults)
    json["faults"][std::string(NameOf(fault))] = stats.faults.of(fault);
  for (const auto& [verb, counts] : stats.outcomes) {
    for (const auto& [kind, count] : counts)
      json["outcomes"][std::string(NameOf(verb))][std::string(kind)] = count;
  }
  return json;
}

template <typename Entry>
std::string ListingText(std::span<const Entry> entries) {
  std::string text;
  for (const Entry& entry : entries) {
    text += fmt::format("  {:22} {}", entry.name, entry.summary);
    if constexpr (requires { entry.in_all; }) text += entry.in_all ? "" : " (not in all)";
    text += '\n';
  }
  return text;
}

template <typename Entry>
Json ListingJson(std::span<const Entry> entries) {
  Json json = Json::array();
  for (const Entry& entry : entries) {
    json.push_back({{"name", entry.name}, {"summary", entry.summary}});
    if constexpr (requires { entry.in_all; }) json.back()["in_all"] = entry.in_all;
  }
  return json;
}

}  // namespace

std::string TextReport(const Campaign& campaign, const CampaignResult& result) {
  std::vector<std::string> parts;
  for (const auto* runs : {&result.samples, &result.findings}) {
    for (const ReplayedRun& run : *runs) parts.push_back(ToText(run.timeline));
  }
  if (result.findings.empty() || campaign.keep_going) {
    parts.push_back(StatsText(campaign, result) +
                    (campaign.strategy == Strategy::kExhaustive ? Coverage(campaign, result) : "") +
                    Conclusion(campaign, result));
  }
  return fmt::to_string(fmt::join(parts, "\n"));
}

std::string JsonReport(const Campaign& campaign, const CampaignResult& result) {
  const std::vector<std::string> gaps = GapsIn(campaign, result);
  const char* const without_violation = gaps.empty() ? "clean" : "inconclusive";
  Json json{{"verdict", result.findings.empty() ? without_violation : "violation"},
            {"causes", gaps}};
  json.update(StatsJson(result.total, campaign.plan));
  json["max_faults"] = campaign.plan.max_faults;
  if (campaign.strategy == Strategy::kExhaustive) {
    json["finished"] = result.exhausted_all();
    json["scenarios"] = result.scenarios;
    json["exhausted"] = result.exhausted;
    json["held_back_runs"] = result.total.held_back_runs;
  } else {
    json["seed"] = campaign.first_seed;
  }
  for (std::size_t i = 0; i < result.stats_by_workload.size(); ++i) {
    json["workloads"][std::string(campaign.workloads[i]->name)] =
        StatsJson(result.stats_by_workload[i], campaign.plan);
  }
  json["samples"] = Json::array();
  json["violations"] = Json::array();
  for (const ReplayedRun& run : result.samples) json["samples"].push_back(RunJson(run));
  for (const ReplayedRun& run : result.findings) json["violations"].push_back(RunJson(run));
  return json.dump(2) + '\n';
}

std::string JsonReport(const ReplayedRun& replayed) { return RunJson(replayed).dump(2) + '\n'; }

std::string TextListing() {
  return fmt::format(
      "Workloads:\n{}Faults:\n{}Mutants:\n{}Lake workloads, which run only if named:\n{}Their "
      "mutants:\n{}",
      ListingText(Workloads()), ListingText(FaultTable()), ListingText(Mutants()),
      ListingText(LakeWorkloads()), ListingText(LakeMutants()));
}

std::string JsonListing() {
  const Json json{{"workloads", ListingJson(Workloads())},
                  {"faults", ListingJson(FaultTable())},
                  {"mutants", ListingJson(Mutants())},
                  {"lake_workloads", ListingJson(LakeWorkloads())},
                  {"lake_mutants", ListingJson(LakeMutants())}};
  return json.dump(2) + '\n';
}

}  // namespace growler::sim

#include "sim/catalog/report.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/call_text.h"
#include "sim/catalog/wording.h"

namespace growler::sim {
namespace {

using Json = nlohmann::ordered_json;

// One step, in words.
struct Row {
  std::string actor;
  std::string operation;
  bool begins_operation = false;
  std::vector<std::string> call;
  std::optional<std::string> result;  // Of the operation, on its last step.
};

// Without the reader's steps, which StateAfter sums up.
std::vector<Row> RowsOf(const CatalogRun& run) {
  CallText text(CatalogVocabulary());
  std::vector<Row> rows;
  for (std::size_t i = 0; i < run.raced_steps; ++i) {
    const Step& step = run.log.steps[i];
    Row row{.actor = run.log.actors[step.actor], .call = text.Lines(step.call)};
    if (step.operation) {
      const Span& span = run.log.operations[*step.operation];
      const CatalogEvent& event = run.events[*step.operation];
      row.operation = Describe(event.operation);
      row.begins_operation = span.begin == i;
      if (span.end == i + 1) row.result = Describe(event, event.outcome);
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

// What the reader loaded.
std::string StateAfter(const CatalogRun& run) {
  if (!run.finished) return "not read";
  CatalogState state;
  for (const CatalogEvent& event : std::span(run.events).subspan(run.raced_operations)) {
    if (!event.outcome || event.outcome->error) continue;
    const Marks marks(event.outcome->values.begin(), event.outcome->values.end());
    if (event.operation.verb == Verb::kLoadTable) state.tables[event.operation.name] = marks;
    if (event.operation.verb == Verb::kLoadNamespace) {
      state.namespaces[event.operation.name] = marks;
    }
  }
  return Describe(state);
}

std::string ReplayCommand(const Campaign& campaign, const SeededRun& seeded) {
  std::string command = fmt::format("growler sim {}", seeded.workload->name);
  if (campaign.mutant != nullptr) command += fmt::format(" --mutant {}", campaign.mutant->name);
  return command + fmt::format(" --seed {} --steps", seeded.seed);
}

std::string_view NameOfOutcome(const std::optional<ErrorCode>& error) {
  return error ? NameOf(*error) : "succeeded";
}

std::string Counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string StepsText(const std::vector<Row>& rows) {
  std::size_t actor_width = 0;
  std::size_t operation_width = 0;
  for (const Row& row : rows) {
    actor_width = std::max(actor_width, row.actor.size());
    operation_width = std::max(operation_width, row.operation.size());
  }
  std::string text;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    std::string margin = fmt::format("{:4}  {:{}}  {:{}}  ", i + 1, row.actor, actor_width,
                                     row.begins_operation ? row.operation : "", operation_width);
    for (const std::string& line : row.call) {
      text += margin + line + '\n';
      margin.assign(margin.size(), ' ');
    }
    if (row.result) text += fmt::format("{}=> {} {}\n", margin, row.operation, *row.result);
  }
  return text;
}

std::string RunText(const Campaign& campaign, const SeededRun& seeded) {
  const std::string verdict = seeded.violation
                                  ? fmt::format("Violation of {}", seeded.violation->check)
                                  : std::string("A clean run");
  std::string text =
      fmt::format("{} in {}, seed {}\n", verdict, seeded.workload->name, seeded.seed);
  if (campaign.mutant != nullptr) {
    text += fmt::format("Mutant {}: {}\n", campaign.mutant->name, campaign.mutant->summary);
  }
  text += fmt::format("\nBefore: {}\n{}After: {}\n\n", Describe(seeded.run.before),
                      StepsText(RowsOf(seeded.run)), StateAfter(seeded.run));
  if (seeded.violation) {
    text += fmt::format("{}\n\nReplay: {}\n", fmt::join(seeded.violation->explanation, "\n"),
                        ReplayCommand(campaign, seeded));
  }
  return text;
}

std::string TallyText(const Tally& tally) {
  std::string text =
      fmt::format("{}: {}, {} with overlapping operations, {}\n", tally.workload->name,
                  Counted(tally.runs, "run"), tally.overlapping_runs, Counted(tally.steps, "step"));
  for (const auto& [verb, counts] : tally.outcomes) {
    std::vector<std::string> parts;
    for (const auto& [error, count] : counts) {
      parts.push_back(fmt::format("{} {}", count, NameOfOutcome(error)));
    }
    text += fmt::format("  {:16}  {}\n", NameOf(verb), fmt::join(parts, ", "));
  }
  return text;
}

Json RunJson(const Campaign& campaign, const SeededRun& seeded) {
  Json steps = Json::array();
  for (const Row& row : RowsOf(seeded.run)) {
    steps.push_back({{"actor", row.actor}, {"operation", row.operation}, {"call", row.call}});
    if (row.result) steps.back()["result"] = *row.result;
  }
  Json json{{"workload", seeded.workload->name},     {"seed", seeded.seed},
            {"before", Describe(seeded.run.before)}, {"steps", std::move(steps)},
            {"after", StateAfter(seeded.run)},       {"replay", ReplayCommand(campaign, seeded)}};
  if (seeded.violation) {
    json["check"] = seeded.violation->check;
    json["explanation"] = seeded.violation->explanation;
  }
  return json;
}

Json TallyJson(const Tally& tally) {
  Json outcomes = Json::object();
  for (const auto& [verb, counts] : tally.outcomes) {
    for (const auto& [error, count] : counts) {
      outcomes[std::string(NameOf(verb))][std::string(NameOfOutcome(error))] = count;
    }
  }
  return {{"name", tally.workload->name},
          {"runs", tally.runs},
          {"overlapping_runs", tally.overlapping_runs},
          {"steps", tally.steps},
          {"outcomes", std::move(outcomes)}};
}

template <typename Entry>
std::string ListingText(std::span<const Entry> entries) {
  std::string text;
  for (const Entry& entry : entries) text += fmt::format("  {:18} {}\n", entry.name, entry.summary);
  return text;
}

template <typename Entry>
Json ListingJson(std::span<const Entry> entries) {
  Json json = Json::array();
  for (const Entry& entry : entries) {
    json.push_back({{"name", entry.name}, {"summary", entry.summary}});
  }
  return json;
}

}  // namespace

std::string TextReport(const Campaign& campaign, const CampaignResult& result) {
  std::string text;
  for (const SeededRun& sample : result.samples) text += RunText(campaign, sample);
  if (result.failure) return text + RunText(campaign, *result.failure);
  for (const Tally& tally : result.tallies) text += TallyText(tally);
  return text + fmt::format("\nNo violation in {} from seed {}.\n", Counted(result.runs, "run"),
                            campaign.first_seed);
}

std::string JsonReport(const Campaign& campaign, const CampaignResult& result) {
  Json json{{"seed", campaign.first_seed},
            {"runs", result.runs},
            {"mutant", campaign.mutant != nullptr ? Json(campaign.mutant->name) : Json()},
            {"workloads", Json::array()},
            {"samples", Json::array()},
            {"violation", result.failure ? RunJson(campaign, *result.failure) : Json()}};
  for (const Tally& tally : result.tallies) json["workloads"].push_back(TallyJson(tally));
  for (const SeededRun& run : result.samples) json["samples"].push_back(RunJson(campaign, run));
  return json.dump(2) + '\n';
}

std::string TextListing() {
  return fmt::format("Workloads:\n{}Mutants:\n{}", ListingText(Workloads()),
                     ListingText(Mutants()));
}

std::string JsonListing() {
  const Json json{{"workloads", ListingJson(Workloads())}, {"mutants", ListingJson(Mutants())}};
  return json.dump(2) + '\n';
}

}  // namespace growler::sim

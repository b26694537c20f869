#include "sim/search/report.h"

#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/codec/html.h"
#include "sim/search/shrink.h"

namespace growler::sim {
namespace {

using OrderedJson = nlohmann::ordered_json;

std::string StatsText(const SearchReport& report) {
  const SearchResult& result = report.result;
  std::string text =
      fmt::format("{:20}{:>12}{:>13}{:>13}\n", "Workload", "runs", "overlapping", "steps");
  for (std::size_t i = 0; i < result.by_workload.size(); ++i) {
    const Stats& stats = result.by_workload[i];
    if (stats.runs == 0) continue;
    text += fmt::format("{:20}{:12}{:13}{:13}\n", report.workloads[i].name, stats.runs,
                        stats.overlapping_runs, stats.steps);
  }
  text += "\nOutcomes\n";
  for (const auto& [operation, counts] : result.total.outcomes) {
    std::vector<std::string> parts;
    for (auto [kind, count] : counts) {
      const auto place = kind == "succeeded" || kind == "wrote" ? parts.begin() : parts.end();
      parts.insert(place, fmt::format("{} {}", count, kind.substr(0, kind.find("Exception"))));
    }
    text += fmt::format("  {:16}  {}\n", operation.second, fmt::join(parts, ", "));
  }
  return fmt::format("{}\n{}", text, result.total.faults.Text(report.options.plan));
}

std::string Coverage(const SearchReport& report) {
  const SearchResult& result = report.result;
  const FaultPlan& plan = report.options.plan;
  const std::string scenarios = Counted(result.scenarios, "scenario") + report.scope;
  if (result.faults_covered() == plan.max_faults) {
    return fmt::format("The search finished: every schedule of {}, with {}.\n", scenarios,
                       Describe(plan));
  }
  std::string text = "The search did not finish. It ran every schedule of\n";
  for (std::size_t faults = 0; faults < result.exhausted.size(); ++faults) {
    text += fmt::format("  {} of {} with {}\n", result.exhausted[faults], scenarios,
                        Describe(FaultPlan{plan.faults, faults}));
  }
  return text;
}

OrderedJson RowsJson(const std::vector<Timeline::Row>& rows) {
  OrderedJson json = OrderedJson::object();
  for (const Timeline::Row& row : rows)
    json[row.name] = row.contents ? OrderedJson(*row.contents) : OrderedJson();
  return json;
}

OrderedJson StepJson(const Timeline& timeline, const Timeline::Entry& entry) {
  OrderedJson json{{"actor", timeline.actors[entry.actor]},
                   {"call", OrderedJson::array()},
                   {"faults", entry.faults},
                   {"changes", RowsJson(entry.changes)}};
  for (const auto& [request, reply] : entry.call) {
    json["call"].push_back({{"request", request}, {"reply", reply}});
  }
  if (!entry.interval.empty()) json["interval"] = entry.interval;
  if (!entry.operation.empty()) json["begins"] = entry.operation;
  if (!entry.result.empty()) json["result"] = entry.result;
  return json;
}

OrderedJson StatsJson(const Stats& stats, const FaultPlan& plan) {
  OrderedJson json{{"runs", stats.runs},
                   {"overlapping_runs", stats.overlapping_runs},
                   {"failing_runs", stats.failing_runs},
                   {"steps", stats.steps},
                   {"faults", OrderedJson::object()},
                   {"outcomes", OrderedJson::object()}};
  for (const Fault fault : plan.faults)
    json["faults"][std::string(NameOf(fault))] = stats.faults.of(fault);
  for (const auto& [operation, counts] : stats.outcomes) {
    for (const auto& [kind, count] : counts)
      json["outcomes"][std::string(operation.second)][std::string(kind)] = count;
  }
  return json;
}

}  // namespace

std::string SearchReport::Conclusion() const {
  std::string runs = Counted(result.total.runs, "run");
  if (options.shard.count > 1)
    runs += fmt::format(" of shard {}/{}", options.shard.index + 1, options.shard.count);
  if (options.strategy != Strategy::kExhaustive)
    runs += fmt::format(" from seed {}, each with {}", options.first_seed, Describe(options.plan));
  std::string text;
  if (!findings.empty()) {
    text = fmt::format("{} of {} in {}.\n", Counted(result.total.failing_runs, "violation"),
                       Counted(findings.size(), "kind"), runs);
  } else {
    text =
        fmt::format("{} violation in {}.\n", result.gaps.empty() ? "No" : "Inconclusive: no", runs);
  }
  for (const std::string& gap : result.gaps) text += fmt::format("  {}\n", gap);
  return text;
}

std::string SearchReport::Text() const {
  std::vector<std::string> parts;
  for (const std::span<const Finding> runs : {samples, findings}) {
    for (const Finding& run : runs) parts.push_back(ToText(run.timeline));
  }
  if (findings.empty() || options.keep_going) {
    const bool exhaustive = options.strategy == Strategy::kExhaustive;
    parts.push_back(StatsText(*this) + (exhaustive ? Coverage(*this) : "") + Conclusion());
  }
  return fmt::to_string(fmt::join(parts, "\n"));
}

std::string SearchReport::Json() const {
  OrderedJson json{{"verdict", NameOf(result.kind())}, {"causes", result.gaps}};
  json.update(StatsJson(result.total, options.plan));
  json["max_faults"] = options.plan.max_faults;
  if (options.strategy == Strategy::kExhaustive) {
    json["finished"] = result.faults_covered() == options.plan.max_faults;
    json["scenarios"] = result.scenarios;
    json["exhausted"] = result.exhausted;
    json["held_back_runs"] = result.total.held_back_runs;
  } else {
    json["seed"] = options.first_seed;
  }
  for (std::size_t i = 0; i < workloads.size(); ++i)
    json["workloads"][std::string(workloads[i].name)] =
        StatsJson(result.by_workload[i], options.plan);
  json["samples"] = OrderedJson::array();
  json["violations"] = OrderedJson::array();
  for (const Finding& run : samples) json["samples"].push_back(JsonOf(run));
  for (const Finding& run : findings) json["violations"].push_back(JsonOf(run));
  return JsonText(json);
}

std::string_view NameOf(Verdict::Kind kind) {
  return std::array{"clean", "violation", "inconclusive", "error"}.at(
      static_cast<std::size_t>(kind));
}

OrderedJson JsonOf(const Finding& finding) {
  const Timeline& timeline = finding.timeline;
  OrderedJson json{
      {"check", finding.check ? OrderedJson(*finding.check) : OrderedJson()},
      {"explanation", timeline.explanation},
      {"scripts", OrderedJson::object()},
      {"faults", FaultsIn(finding.schedule)},
      {"switches", SwitchesIn(finding.schedule)},
      {"before", RowsJson(timeline.before)},
      {"steps", OrderedJson::array()},
      {"marked_step", timeline.marked ? OrderedJson(*timeline.marked + 1) : OrderedJson()},
      {"command", finding.origin}};
  for (const auto& [actor, script] : finding.scripts) json["scripts"][actor] = script;
  for (const Timeline::Entry& entry : timeline.entries)
    json["steps"].push_back(StepJson(timeline, entry));
  return json;
}

std::string JsonText(const OrderedJson& json, int indent) {
  return json.dump(indent, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

std::string JunitCase::Xml() const {
  using enum Verdict::Kind;
  // A CI system would pass a skipped test.
  constexpr std::array kElements{"system-out", "failure", "error", "error"};
  const std::string message = kind == kClean
                                  ? ""
                                  : fmt::format(R"( type="{}" message="{}")", NameOf(kind),
                                                EscapeHtml(text.substr(0, text.find('\n'))));
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
<testsuite name="growler {7}" tests="1" failures="{0:d}" errors="{1:d}" time="{2:.3f}">
<testcase classname="growler.{7}" name="{3}" time="{2:.3f}">
<{4}{5}>{6}</{4}>
</testcase>
</testsuite>
</testsuites>
)",
      kind == kViolation, kind == kError || kind == kInconclusive, seconds, EscapeHtml(name),
      kElements.at(static_cast<std::size_t>(kind)), message, EscapeHtml(text), command);
}

}  // namespace growler::sim

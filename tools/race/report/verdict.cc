#include "tools/race/report/verdict.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/search/report.h"

namespace growler::race {
namespace {

// A long item is spelled out once. The page has room for it each time.
sim::Timeline Abridged(sim::Timeline timeline) {
  constexpr std::size_t kShortItem = 40;
  std::set<std::string> shown;
  for (const sim::Timeline::Row& row : timeline.before) shown.insert(row.contents.value());
  for (sim::Timeline::Entry& entry : timeline.entries) {
    for (auto& [request, reply] : entry.call) {
      if (reply.size() > kShortItem && shown.contains(reply)) reply = "{as shown above}";
    }
    for (sim::Timeline::Row& row : entry.changes) {
      std::optional<std::string>& contents = row.contents;
      if (!contents || contents->size() <= kShortItem) continue;
      shown.insert(*contents);
      const auto sent_it = [&item = *contents](const sim::CallLine& result) {
        return result.request.find(item) != std::string::npos;
      };
      if (std::ranges::any_of(entry.call, sent_it)) contents = "{as sent}";
    }
  }
  return timeline;
}

}  // namespace

std::string TextReport(const Verdict& verdict) {
  std::vector<std::string> parts;
  parts.reserve(verdict.findings.size() + 1);
  for (const sim::Finding& finding : verdict.findings)
    parts.push_back(ToText(Abridged(finding.timeline)));
  if (!verdict.summary.empty())
    parts.push_back(fmt::format("{}\n", fmt::join(verdict.summary, "\n")));
  return fmt::to_string(fmt::join(parts, "\n"));
}

std::string JsonReport(const Verdict& verdict, const std::vector<SavedFinding>& saved) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  const auto saved_at = [&saved](std::size_t i) {
    return i < saved.size() ? saved[i] : SavedFinding();
  };
  Json violations = Json::array();
  for (const sim::Finding& finding : verdict.findings) {
    if (!finding.check) continue;
    const auto [trace, page] = saved_at(violations.size());
    violations.push_back(JsonOf(finding));
    violations.back().update({{"trace", or_null(trace)}, {"report", or_null(page)}});
  }
  const Json report{{"verdict", sim::NameOf(verdict.kind)},
                    {"schedules", verdict.schedules},
                    {"check", violations.empty() ? Json() : violations.front()["check"]},
                    {"serial_oracle", verdict.by_oracle},
                    {"never_succeeded", verdict.never_succeeded},
                    {"causes", verdict.causes},
                    {"text", TextReport(verdict)},
                    {"trace", or_null(saved_at(0).trace)},
                    {"report", or_null(saved_at(0).page)},
                    {"violations", violations},
                    {"seconds", verdict.seconds},
                    {"search_seconds", verdict.search_seconds},
                    {"own_seconds", verdict.own_seconds}};
  return sim::JsonText(report, /*indent=*/-1);
}

}  // namespace growler::race

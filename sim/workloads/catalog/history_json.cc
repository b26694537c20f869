#include "sim/workloads/catalog/history_json.h"

#include <fmt/format.h>

#include "sim/workloads/catalog/checks.h"
#include "sim/workloads/catalog/wording.h"

namespace growler::sim {
namespace {

// Names and marks are the simulator's own, and need no escapes.
std::string Strings(const auto& words) {
  return words.empty() ? "[]" : fmt::format(R"(["{}"])", fmt::join(words, R"(",")"));
}

std::string EntriesJson(const CatalogState::Entries& entries) {
  std::vector<std::string> members;
  members.reserve(entries.size());
  for (const auto& [name, marks] : entries)
    members.push_back(fmt::format(R"("{}":{})", name, Strings(marks)));
  return fmt::format("{{{}}}", fmt::join(members, ","));
}

std::string StateJson(const CatalogState& state) {
  return fmt::format(R"({{"namespaces":{},"tables":{},"views":{}}})", EntriesJson(state.namespaces),
                     EntriesJson(state.tables), EntriesJson(state.views));
}

}  // namespace

std::string HistoryJson(const CatalogRun& run) {
  const auto history = HistoryOf(run);
  std::vector<std::string> operations;
  for (const auto& [any_event, begin, end] : history) {
    if (!std::holds_alternative<const CatalogEvent*>(any_event)) continue;
    const CatalogEvent& event = *std::get<const CatalogEvent*>(any_event);
    operations.push_back(fmt::format(
        R"({{"verb":"{}","name":"{}","argument":"{}","mark":"{}","base":{},)"
        R"("second_base":{},"begin":{},"end":{},"result":"{}","values":{}}})",
        NameOf(event.operation.verb), event.operation.name, event.operation.argument, event.mark,
        Strings(event.base), Strings(event.second_base), begin, end ? std::to_string(*end) : "null",
        KindOfOutcome(event), Strings(event.outcome.value_or(Outcome()).values)));
  }
  return fmt::format(R"({{"before":{},"operations":[{}],"after":{},"linearizable":{}}})",
                     StateJson(run.before), fmt::join(operations, ","), StateJson(run.after),
                     Linearize<CatalogModel>(run.before, history).legal());
}

}  // namespace growler::sim

#include "sim/catalog/model.h"

#include <string_view>
#include <utility>

#include "core/model/check.h"

namespace growler::sim {
namespace {

using Entries = CatalogState::Entries;

Outcome Refusal(ErrorCode code) { return {.error = code}; }

Outcome Holding(const Marks& marks) { return {.values = {marks.begin(), marks.end()}}; }

bool HasNamespace(const CatalogState& state, std::string_view name) {
  return name.empty() || state.namespaces.contains(name);
}

std::vector<std::string> ChildrenOf(std::string_view parent, const Entries& entries) {
  std::vector<std::string> children;
  for (const auto& [name, marks] : entries) {
    if (ParentOf(name) == parent) children.push_back(name);
  }
  return children;
}

Outcome List(const CatalogState& state, const Entries& entries, const std::string& parent) {
  if (!HasNamespace(state, parent)) return Refusal(ErrorCode::kNoSuchNamespace);
  return {.values = ChildrenOf(parent, entries)};
}

Outcome Add(CatalogState& state, Entries& entries, const std::string& name, const Marks& marks) {
  if (entries.contains(name)) return Refusal(ErrorCode::kAlreadyExists);
  if (!HasNamespace(state, ParentOf(name))) return Refusal(ErrorCode::kNoSuchNamespace);
  entries.emplace(name, marks);
  return {};
}

Outcome OnNamespace(CatalogState& state, const CatalogEvent& event) {
  const auto& [verb, name, unwanted_mark] = event.operation;
  const auto found = state.namespaces.find(name);
  if (found == state.namespaces.end()) return Refusal(ErrorCode::kNoSuchNamespace);
  Marks& marks = found->second;

  if (verb == Verb::kDropNamespace) {
    if (!ChildrenOf(name, state.tables).empty() || !ChildrenOf(name, state.namespaces).empty()) {
      return Refusal(ErrorCode::kNamespaceNotEmpty);
    }
    state.namespaces.erase(found);
    return {};
  }
  if (verb == Verb::kUpdateNamespace) {
    marks.erase(unwanted_mark);
    marks.insert(event.mark);
  }
  return Holding(marks);
}

Outcome OnTable(CatalogState& state, const CatalogEvent& event) {
  const auto& [verb, name, new_name] = event.operation;
  const auto found = state.tables.find(name);
  if (found == state.tables.end()) return Refusal(ErrorCode::kNoSuchTable);
  Marks& marks = found->second;

  if (verb == Verb::kLoadTable) return Holding(marks);
  if (verb == Verb::kCommitTable) {
    if (marks != event.base) return Refusal(ErrorCode::kCommitFailed);
    marks.insert(event.mark);
    return {};
  }
  if (verb == Verb::kRenameTable) {
    if (Outcome added = Add(state, state.tables, new_name, marks); added.error) return added;
  }
  state.tables.erase(found);
  return {};
}

}  // namespace

Outcome CatalogModel::Apply(State& state, const Event& event) {
  const std::string& name = event.operation.name;
  switch (event.operation.verb) {
    case Verb::kCreateNamespace:
      return Add(state, state.namespaces, name, {event.mark});
    case Verb::kCreateTable:
      return Add(state, state.tables, name, {event.mark});
    case Verb::kRegisterTable:
      return Add(state, state.tables, name, event.base);
    case Verb::kListNamespaces:
      return List(state, state.namespaces, name);
    case Verb::kListTables:
      return List(state, state.tables, name);
    case Verb::kLoadNamespace:
    case Verb::kUpdateNamespace:
    case Verb::kDropNamespace:
      return OnNamespace(state, event);
    case Verb::kLoadTable:
    case Verb::kCommitTable:
    case Verb::kRenameTable:
    case Verb::kDropTable:
      return OnTable(state, event);
  }
  CheckFailed("the verb is known", __FILE__, __LINE__);
}

std::optional<CatalogState> CatalogModel::After(const State& state, const Event& event) {
  State after = state;
  const Outcome right = Apply(after, event);
  if (event.outcome && *event.outcome != right) return std::nullopt;
  return after;
}

}  // namespace growler::sim

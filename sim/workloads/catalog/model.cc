#include "sim/workloads/catalog/model.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "core/base/check.h"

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

Outcome Add(const CatalogState& state, const Entries& entries, const std::string& name) {
  if (entries.contains(name)) return Refusal(ErrorCode::kAlreadyExists);
  if (!HasNamespace(state, ParentOf(name))) return Refusal(ErrorCode::kNoSuchNamespace);
  return {};
}

// Tables and views share one set of names.
Outcome Claim(const CatalogState& state, const std::string& name) {
  if (state.views.contains(name)) return Refusal(ErrorCode::kAlreadyExists);
  return Add(state, state.tables, name);
}

// All the files of one table or view have the mark of its creation, and nothing else does.
bool SameUuid(const Marks& one, const Marks& other) {
  return std::ranges::any_of(one, [&](const std::string& mark) { return other.contains(mark); });
}

bool SameUuidAndSnapshot(Marks one, Marks other) {
  if (!SameUuid(one, other)) return false;
  for (Marks* marks : {&one, &other}) {
    std::erase_if(*marks, [](const std::string& mark) { return !mark.ends_with(kAppendSign); });
  }
  return one == other;
}

Marks Updated(Marks marks, const CatalogEvent& event) {
  marks.erase(event.operation.argument);
  marks.insert(event.mark);
  return marks;
}

Outcome OnNamespace(const CatalogState& state, const CatalogEvent& event) {
  const auto& [verb, name, unwanted_mark] = event.operation;
  const auto found = state.namespaces.find(name);
  if (found == state.namespaces.end()) return Refusal(ErrorCode::kNoSuchNamespace);
  if (verb == Verb::kLoadNamespace) return Holding(found->second);
  if (verb == Verb::kUpdateNamespace) return Holding(Updated(found->second, event));
  const bool empty = ChildrenOf(name, state.tables).empty() &&
                     ChildrenOf(name, state.views).empty() &&
                     ChildrenOf(name, state.namespaces).empty();
  return empty ? Outcome() : Refusal(ErrorCode::kNamespaceNotEmpty);
}

Outcome OnTable(const CatalogState& state, const CatalogEvent& event) {
  const auto& [verb, name, new_name] = event.operation;
  const auto found = state.tables.find(name);
  if (found == state.tables.end()) return Refusal(ErrorCode::kNoSuchTable);
  if (verb == Verb::kLoadTable) return Holding(found->second);
  if (verb == Verb::kRenameTable) return Claim(state, new_name);
  const bool stale = verb == Verb::kCommitTable && found->second != event.base;
  return stale ? Refusal(ErrorCode::kCommitFailed) : Outcome();
}

// One table's part of an append or a staged create.
Outcome OnChange(const CatalogState& state, Verb verb, const std::string& name, const Marks& base) {
  const auto found = state.tables.find(name);
  if (found == state.tables.end()) {
    return Appends(verb) ? Refusal(ErrorCode::kNoSuchTable) : Claim(state, name);
  }
  const bool holds = Appends(verb) && SameUuidAndSnapshot(found->second, base);
  return holds ? Outcome() : Refusal(ErrorCode::kCommitFailed);
}

Outcome OnChanges(const CatalogState& state, const CatalogEvent& event) {
  const auto& [verb, name, second] = event.operation;
  Outcome first = OnChange(state, verb, name, event.base);
  if (first.error || !IsTransaction(verb)) return first;
  return OnChange(state, verb, second, event.second_base);
}

Outcome OnView(const CatalogState& state, const CatalogEvent& event) {
  const auto& [verb, name, new_name] = event.operation;
  const auto found = state.views.find(name);
  if (found == state.views.end()) return Refusal(ErrorCode::kNoSuchView);
  if (verb == Verb::kLoadView) return Holding(found->second);
  if (verb == Verb::kRenameView) return Claim(state, new_name);
  const bool another = verb == Verb::kReplaceView && !SameUuid(found->second, event.base);
  return another ? Refusal(ErrorCode::kCommitFailed) : Outcome();
}

bool OnlyReads(Verb verb) {
  return Lists(verb) || verb == Verb::kLoadNamespace || verb == Verb::kLoadTable ||
         verb == Verb::kLoadView || verb == Verb::kStage;
}

}  // namespace

bool Outcome::gave_up() const {
  using enum ErrorCode;
  return error && error != kNoSuchNamespace && error != kNoSuchTable && error != kNoSuchView &&
         error != kAlreadyExists && error != kNamespaceNotEmpty && error != kCommitFailed;
}

Outcome Answer(const CatalogState& state, const CatalogEvent& event) {
  const std::string& name = event.operation.name;
  switch (event.operation.verb) {
    case Verb::kCreateNamespace:
      return Add(state, state.namespaces, name);
    case Verb::kCreateTable:
    case Verb::kRegisterTable:
    case Verb::kStage:
    case Verb::kCreateView:
      return Claim(state, name);
    case Verb::kOverwrite:
      return state.tables.contains(name) ? Outcome() : Claim(state, name);
    case Verb::kListViews:
      return List(state, state.views, name);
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
    case Verb::kSetProperty:
      return OnTable(state, event);
    case Verb::kAppend:
    case Verb::kAppendToBoth:
    case Verb::kGuardedAppend:
    case Verb::kCreateStaged:
    case Verb::kCreateBoth:
      return OnChanges(state, event);
    case Verb::kLoadView:
    case Verb::kReplaceView:
    case Verb::kRenameView:
    case Verb::kDropView:
      return OnView(state, event);
  }
  CheckFailed("the verb is known", __FILE__, __LINE__);
}

void Apply(CatalogState& state, const CatalogEvent& event) {
  const auto& [verb, name, argument] = event.operation;
  Entries& entries = IsOnViews(verb) ? state.views : state.tables;
  switch (verb) {
    case Verb::kCreateNamespace:
    case Verb::kUpdateNamespace:
      state.namespaces[name] = Updated(state.namespaces[name], event);
      break;
    case Verb::kDropNamespace:
      state.namespaces.erase(name);
      break;
    case Verb::kAppendToBoth:
    case Verb::kCreateBoth:
      entries[argument].insert(SecondMark(event.mark));
      [[fallthrough]];
    case Verb::kCreateTable:
    case Verb::kCommitTable:
    case Verb::kAppend:
    case Verb::kSetProperty:
    case Verb::kCreateStaged:
    case Verb::kGuardedAppend:
    case Verb::kCreateView:
    case Verb::kReplaceView:
      entries[name].insert(event.mark);
      break;
    case Verb::kRegisterTable:
    case Verb::kOverwrite:
      entries[name] = event.base;
      break;
    case Verb::kRenameTable:
    case Verb::kRenameView:
      entries[argument] = entries.at(name);
      [[fallthrough]];
    case Verb::kDropTable:
    case Verb::kDropView:
      entries.erase(name);
      break;
    default:
      break;
  }
}

bool CatalogModel::Allows(const State& state, const Event& event) {
  if (const auto* const* whole = std::get_if<const CatalogState*>(&event)) return state == **whole;
  const CatalogEvent& call = *std::get<const CatalogEvent*>(event);
  if (!call.outcome) return !OnlyReads(call.operation.verb) && !Answer(state, call).error;
  return call.outcome->gave_up() || call.outcome == Answer(state, call);
}

bool CatalogModel::Observes(const Event& event) {
  const auto* const* call = std::get_if<const CatalogEvent*>(&event);
  return call == nullptr || (*call)->failed() ||
         ((*call)->succeeded() && OnlyReads((*call)->operation.verb));
}

CatalogState CatalogModel::After(const State& state, const Event& event) {
  State after = state;
  Apply(after, *std::get<const CatalogEvent*>(event));
  return after;
}

}  // namespace growler::sim

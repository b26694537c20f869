#include "sim/catalog/workloads.h"

#include <array>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

namespace growler::sim {
namespace {

using Operations = std::vector<Operation>;

constexpr auto kActors = std::to_array<std::string_view>({"alice", "bob", "carol", "dave"});

Operation CreateNamespace(std::string name) { return {Verb::kCreateNamespace, std::move(name)}; }
Operation Create(std::string table) { return {Verb::kCreateTable, std::move(table)}; }
Operation Load(std::string table) { return {Verb::kLoadTable, std::move(table)}; }
Operation Commit(std::string table) { return {Verb::kCommitTable, std::move(table)}; }
Operation Drop(std::string table) { return {Verb::kDropTable, std::move(table)}; }
Operation Rename(std::string from, std::string to) {
  return {Verb::kRenameTable, std::move(from), std::move(to)};
}

std::size_t Below(Chooser& chooser, std::size_t bound) {
  return chooser.Choose({.kind = Question::Kind::kScenario, .options = bound});
}

template <typename T>
T OneOf(Chooser& chooser, std::initializer_list<T> options) {
  return options.begin()[Below(chooser, options.size())];
}

// Adds an actor that follows one of the scripts, unless the chosen one is empty.
void AddActor(Scenario& scenario, Chooser& chooser, std::initializer_list<Operations> scripts) {
  Operations operations = OneOf(chooser, scripts);
  if (operations.empty()) return;
  scenario.scripts.push_back(
      {std::string(kActors.at(scenario.scripts.size())), std::move(operations)});
}

Scenario CommitCommit(Chooser& chooser) {
  Scenario scenario{.set_up = {CreateNamespace("db"), Create("db.a")}};
  const Operation commit = Commit("db.a");
  AddActor(scenario, chooser, {{commit}});
  AddActor(scenario, chooser, {{commit}, {commit, commit}});
  AddActor(scenario, chooser, {{}, {commit}, {Load("db.a"), Load("db.a")}});
  return scenario;
}

Scenario CommitRename(Chooser& chooser) {
  Scenario scenario{.set_up = {CreateNamespace("db"), Create("db.a"), CreateNamespace("other")}};
  const std::string to = OneOf(chooser, {"db.b", "other.a"});
  AddActor(scenario, chooser, {{Commit("db.a")}});
  AddActor(scenario, chooser,
           {{Rename("db.a", to)},
            {Rename("db.a", to), Rename(to, "db.a")},
            {Rename("db.a", to), Create("db.a")}});
  AddActor(scenario, chooser, {{}, {Commit(to)}, {Load(to), Load("db.a")}});
  return scenario;
}

Scenario CommitDrop(Chooser& chooser) {
  Scenario scenario{.set_up = {CreateNamespace("db"), Create("db.a")}};
  AddActor(scenario, chooser, {{Commit("db.a")}});
  AddActor(scenario, chooser, {{Drop("db.a")}, {Drop("db.a"), Create("db.a")}});
  AddActor(scenario, chooser, {{}, {Commit("db.a")}, {Create("db.a")}, {Drop("db.a")}});
  return scenario;
}

Scenario RenameRename(Chooser& chooser) {
  Scenario scenario{.set_up = {CreateNamespace("db"), Create("db.a"), Create("db.b")}};
  const Operation same_source = Rename("db.a", "db.d");
  const Operation same_target = Rename("db.b", "db.c");
  const Operation onto_source = Rename("db.b", "db.a");
  const Operation back = Rename("db.c", "db.a");
  AddActor(scenario, chooser, {{Rename("db.a", "db.c")}});
  AddActor(scenario, chooser,
           {{same_source}, {same_target}, {onto_source}, {back}, {Rename("db.a", "db.c")}});
  AddActor(scenario, chooser, {{}, {same_source}, {onto_source, back}, {back, same_target}});
  return scenario;
}

// Few names, so that operations collide.
std::string AnyNamespace(Chooser& chooser) { return OneOf(chooser, {"db", "other", "other.sub"}); }
std::string AnyTable(Chooser& chooser) { return OneOf(chooser, {"db.a", "db.b", "other.a"}); }

Operation AnyOperation(Chooser& chooser) {
  const Verb verb =
      OneOf(chooser, {Verb::kLoadTable, Verb::kCommitTable, Verb::kRenameTable, Verb::kCreateTable,
                      Verb::kRegisterTable, Verb::kDropTable, Verb::kListTables,
                      Verb::kLoadNamespace, Verb::kUpdateNamespace, Verb::kCreateNamespace,
                      Verb::kDropNamespace, Verb::kListNamespaces});
  // Braces evaluate from left to right, so every compiler asks the chooser in the same order.
  switch (verb) {
    case Verb::kRenameTable:
    case Verb::kRegisterTable:
      return {verb, AnyTable(chooser), AnyTable(chooser)};
    case Verb::kLoadTable:
    case Verb::kCommitTable:
    case Verb::kCreateTable:
    case Verb::kDropTable:
      return {verb, AnyTable(chooser)};
    case Verb::kUpdateNamespace:
      return {verb, AnyNamespace(chooser), OneOf(chooser, {"", "setup1"})};
    case Verb::kListNamespaces:
      return {verb, OneOf(chooser, {"", "other"})};
    default:
      return {verb, AnyNamespace(chooser)};
  }
}

Scenario Mix(Chooser& chooser) {
  constexpr std::size_t kMaxOperations = 3;
  Scenario scenario{.set_up = {CreateNamespace("db"), Create("db.a"), CreateNamespace("other")}};
  const std::size_t actors = 2 + Below(chooser, kActors.size() - 1);
  for (const std::string_view actor : std::span(kActors).first(actors)) {
    Operations operations(1 + Below(chooser, kMaxOperations));
    for (Operation& operation : operations) operation = AnyOperation(chooser);
    scenario.scripts.push_back({std::string(actor), std::move(operations)});
  }
  return scenario;
}

constexpr auto kWorkloads = std::to_array<Workload>({
    {"commit-commit", "two or three actors commit to one table", CommitCommit},
    {"commit-rename", "a commit, while the table is renamed, and perhaps back", CommitRename},
    {"commit-drop", "a commit, while the table is dropped, and perhaps created again", CommitDrop},
    {"rename-rename", "renames that share a source or a target, or form a chain", RenameRename},
    {"mix", "up to four actors do anything to a few tables and namespaces", Mix},
});

}  // namespace

std::span<const Workload> Workloads() { return kWorkloads; }

}  // namespace growler::sim

#include "sim/workloads/catalog/workloads.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <set>
#include <string>
#include <utility>

namespace growler::sim {
namespace {

using Operations = std::vector<Operation>;
using Scenarios = std::vector<Scenario>;

constexpr std::array kActors{"alice", "bob",  "carol", "dave", "erin", "frank", "grace", "heidi",
                             "ivan",  "judy", "ken",   "lena", "mike", "nina",  "oscar", "peggy"};
// Few names, so that operations collide.
constexpr std::array kTables{"db.a", "db.b", "other.a"};
constexpr std::array kNamespaces{"db", "other", "other.sub"};

Operation CreateNamespace(std::string name) { return {Verb::kCreateNamespace, std::move(name)}; }
Operation DropNamespace(std::string name) { return {Verb::kDropNamespace, std::move(name)}; }
Operation Create(std::string table) { return {Verb::kCreateTable, std::move(table)}; }
Operation Load(std::string table) { return {Verb::kLoadTable, std::move(table)}; }
Operation Commit(std::string table) { return {Verb::kCommitTable, std::move(table)}; }
Operation Drop(std::string table) { return {Verb::kDropTable, std::move(table)}; }
Operation Rename(std::string from, std::string to) {
  return {Verb::kRenameTable, std::move(from), std::move(to)};
}

Operations UsualSetUp() {
  return {CreateNamespace("db"), Create("db.a"), CreateNamespace("other")};
}

Operations SetUpWith(Operation extra) {
  Operations set_up = UsualSetUp();
  set_up.push_back(std::move(extra));
  return set_up;
}

void AddActor(Scenario& scenario, Operations operations) {
  if (operations.empty()) return;
  scenario.scripts.push_back({kActors.at(scenario.scripts.size()), std::move(operations)});
}

// Every way to give each actor one of its scripts. An empty script leaves the actor out.
Scenarios Cast(const Operations& set_up, const std::vector<std::vector<Operations>>& actors) {
  Scenarios scenarios{{.set_up = set_up}};
  for (const std::vector<Operations>& scripts : actors) {
    const Scenarios so_far = std::exchange(scenarios, {});
    for (const Operations& script : scripts) {
      for (const Scenario& scenario : so_far) AddActor(scenarios.emplace_back(scenario), script);
    }
  }
  return scenarios;
}

Scenarios CommitCommit() {
  const Operation commit = Commit("db.a");
  const Operations loads{Load("db.a"), Load("db.a")};
  return Cast(UsualSetUp(),
              {{{commit}}, {{commit}, {commit, commit}, loads}, {{}, {commit}, loads}});
}

Scenarios CommitRename() {
  Scenarios scenarios;
  for (const std::string to : {"db.b", "other.a"}) {
    const Operation away = Rename("db.a", to);
    std::ranges::move(
        Cast(UsualSetUp(), {{{Commit("db.a")}},
                            {{away}, {away, Rename(to, "db.a")}, {away, Create("db.a")}},
                            {{}, {Commit(to)}, {Load(to), Load("db.a")}}}),
        std::back_inserter(scenarios));
  }
  return scenarios;
}

Scenarios CommitDrop() {
  return Cast(UsualSetUp(), {{{Commit("db.a")}},
                             {{Drop("db.a")}, {Drop("db.a"), Create("db.a")}},
                             {{}, {Commit("db.a")}, {Create("db.a")}, {Drop("db.a")}}});
}

Scenarios RenameRename() {
  const Operation first = Rename("db.a", "db.c");
  const Operation same_source = Rename("db.a", "db.d");
  const Operation same_target = Rename("db.b", "db.c");
  const Operation onto_source = Rename("db.b", "db.a");
  const Operation back = Rename("db.c", "db.a");
  return Cast(SetUpWith(Create("db.b")),
              {{{first}},
               {{same_source}, {same_target}, {onto_source}, {back}, {first}},
               {{}, {same_source}, {onto_source, back}, {back, same_target}}});
}

Scenarios NamespaceDrop() {
  const Operation drop = DropNamespace("other");
  const Operation create = Create("other.a");
  Scenarios scenarios = Cast(UsualSetUp(), {{{drop}, {drop, CreateNamespace("other")}},
                                            {{create},
                                             {Rename("db.a", "other.a")},
                                             {CreateNamespace("other.sub")},
                                             {create, Drop("other.a")}},
                                            {{}, {Create("other.b")}}});
  scenarios.push_back(Cast(UsualSetUp(), {{{create, drop}}}).front());
  return scenarios;
}

Operations EveryOperation() {
  Operations all;
  for (const char* table : kTables) {
    for (const Verb verb :
         {Verb::kCommitTable, Verb::kCreateTable, Verb::kDropTable, Verb::kLoadTable}) {
      all.push_back({verb, table});
    }
    for (const std::string_view other : kTables) {
      if (other == table) continue;
      all.push_back({Verb::kRenameTable, table, std::string(other)});
      all.push_back({Verb::kRegisterTable, table, std::string(other)});
    }
  }
  for (const char* name : kNamespaces) {
    for (const Verb verb : {Verb::kCreateNamespace, Verb::kDropNamespace, Verb::kLoadNamespace,
                            Verb::kUpdateNamespace}) {
      all.push_back({verb, name});
    }
  }
  all.insert(all.end(), {{Verb::kListTables, "db"},
                         {Verb::kListTables, "other"},
                         {Verb::kListNamespaces, ""},
                         {Verb::kListNamespaces, "other"}});
  return all;
}

// The names that an operation gives, and their namespaces.
std::set<std::string_view> Reach(const Operation& operation) {
  std::set<std::string_view> names{operation.name, ParentOf(operation.name)};
  if (!operation.argument.empty()) names.insert({operation.argument, ParentOf(operation.argument)});
  return names;
}

bool Collide(const Operation& one, const Operation& other) {
  const std::set<std::string_view> others = Reach(other);
  return std::ranges::any_of(Reach(one),
                             [&](std::string_view name) { return others.contains(name); });
}

// Adds a scenario with an actor for each operation, if each collides with another. If it could
// matter whether db.b or other.sub exists at the start, adds that scenario too.
void AddRace(const Operations& operations, Scenarios& scenarios) {
  Scenario scenario{.set_up = UsualSetUp()};
  for (const Operation& operation : operations) {
    const auto collides = [&](const Operation& other) { return Collide(operation, other); };
    if (std::ranges::count_if(operations, collides) < 2) return;
    AddActor(scenario, {operation});
  }
  scenarios.push_back(scenario);
  for (const Operation& extra : {Create("db.b"), CreateNamespace("other.sub")}) {
    const auto notices = [&extra](const Operation& operation) {
      return operation.name == extra.name || operation.argument == extra.name ||
             operation.name == ParentOf(extra.name);
    };
    if (std::ranges::any_of(operations, notices))
      scenarios.push_back({SetUpWith(extra), scenario.scripts});
  }
}

Scenarios Pairs() {
  const Operations all = EveryOperation();
  Scenarios scenarios;
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) AddRace({all[j], all[i]}, scenarios);
  }
  return scenarios;
}

Scenarios Triples() {
  const Operations all = EveryOperation();
  Scenarios scenarios;
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      for (std::size_t k = 0; k <= j; ++k) AddRace({all[k], all[j], all[i]}, scenarios);
    }
  }
  return scenarios;
}

Scenario DrawFrom(const Operations& choice, Scenario scenario, const Decide& below,
                  std::size_t actors, std::size_t max_operations) {
  while (scenario.scripts.size() < actors) {
    Operations operations(1 + below(max_operations));
    for (Operation& operation : operations) operation = choice[below(choice.size())];
    AddActor(scenario, std::move(operations));
  }
  return scenario;
}

Scenario Draw(const Decide& below, std::size_t actors, std::size_t max_operations) {
  static const Operations kChoice = [] {
    Operations all = EveryOperation();
    all.insert(all.end(), {Rename("db.a", "db.a"), {Verb::kUpdateNamespace, "db", "setup1"}});
    // More of what keeps tables in being, since most else fails without one.
    for (const char* table : kTables) all.insert(all.end(), {Commit(table), Create(table)});
    return all;
  }();
  return DrawFrom(kChoice, {.set_up = UsualSetUp()}, below, actors, max_operations);
}

Decide DecideBy(SplitMix& random) {
  return [&random](std::size_t bound) { return random.Below(bound); };
}

Scenario Mix(SplitMix& random) { return MixOf(DecideBy(random)); }
Scenario LongMix(SplitMix& random) {
  return Draw(DecideBy(random), 5 + random.Below(kActors.size() - 4), 10);
}

Operation Append(std::string table) { return {Verb::kAppend, std::move(table)}; }
Operation SetProperty(std::string table) { return {Verb::kSetProperty, std::move(table)}; }
Operation CreateStaged(std::string table) { return {Verb::kCreateStaged, std::move(table)}; }
Operation CreateView(std::string view) { return {Verb::kCreateView, std::move(view)}; }

Operations RestSetUp() {
  Operations set_up = SetUpWith(Create("db.b"));
  set_up.push_back(CreateView("db.v"));
  return set_up;
}

Scenarios RestCommits() {
  const Operation append = Append("db.a");
  const Operation set = SetProperty("db.a");
  return Cast(UsualSetUp(), {{{append}, {set}},
                             {{append},
                              {set, set},
                              {Commit("db.a")},
                              {Drop("db.a"), Create("db.a")},
                              {{Verb::kOverwrite, "db.a", "db.a"}},
                              {Rename("db.a", "db.b"), Rename("db.b", "db.a")}},
                             {{}, {set}}});
}

Scenarios StagedCreates() {
  const Operation staged = CreateStaged("other.a");
  return Cast(UsualSetUp(), {{{staged}, {{Verb::kCreateBoth, "other.b", "other.a"}}},
                             {{staged},
                              {Create("other.a")},
                              {CreateView("other.a")},
                              {Rename("db.a", "other.a")},
                              {DropNamespace("other")}},
                             {{}, {Drop("other.a")}}});
}

Scenarios ViewRaces() {
  const Operation replace{Verb::kReplaceView, "db.v"};
  const Operation away{Verb::kRenameView, "db.v", "other.a"};
  const Operation drop{Verb::kDropView, "db.v"};
  const Operations set_up = SetUpWith(CreateView("db.v"));
  Scenarios scenarios =
      Cast(set_up, {{{replace}}, {{replace}, {away}, {drop, CreateView("db.v")}}, {{}, {replace}}});
  std::ranges::move(Cast(set_up, {{{CreateView("other.a")}, {away}},
                                  {{Create("other.a")}, {DropNamespace("other")}, {away}}}),
                    std::back_inserter(scenarios));
  return scenarios;
}

Scenarios Transactions() {
  return Cast(SetUpWith(Create("db.b")),
              {{{{Verb::kAppendToBoth, "db.a", "db.b"}}, {{Verb::kGuardedAppend, "db.a", "db.b"}}},
               {{{Verb::kAppendToBoth, "db.b", "db.a"}},
                {{Verb::kGuardedAppend, "db.b", "db.a"}},
                {Append("db.b")},
                {SetProperty("db.b")},
                {Drop("db.b")},
                {Load("db.a"), Load("db.b")}}});
}

// The REST operations, and then those of the library that meet them.
Operations RestAndLibraryOperations() {
  using enum Verb;
  return {Append("db.a"),
          SetProperty("db.b"),
          CreateStaged("db.v"),
          CreateStaged("other.a"),
          {kAppendToBoth, "db.a", "db.b"},
          {kGuardedAppend, "db.b", "db.a"},
          {kCreateBoth, "db.c", "other.a"},
          {kOverwrite, "db.a", "db.b"},
          CreateView("db.a"),
          CreateView("other.a"),
          {kListViews, "other"},
          {kLoadView, "db.v"},
          {kReplaceView, "db.v"},
          {kRenameView, "db.v", "db.a"},
          {kRenameView, "db.v", "other.a"},
          {kDropView, "db.v"},
          Commit("db.a"),
          Load("db.b"),
          Create("other.a"),
          {kRegisterTable, "other.a", "db.a"},
          Rename("db.a", "other.a"),
          Rename("db.b", "db.v"),
          Drop("db.a"),
          {kUpdateNamespace, "other"},
          DropNamespace("other")};
}

Scenarios RestPairs() {
  const Operations all = RestAndLibraryOperations();
  Scenarios scenarios;
  for (std::size_t i = 0; IsRest(all[i].verb); ++i) {
    for (std::size_t j = i; j < all.size(); ++j) {
      if (!Collide(all[i], all[j])) continue;
      AddActor(scenarios.emplace_back(Scenario{.set_up = RestSetUp()}), {all[i]});
      AddActor(scenarios.back(), {all[j]});
    }
  }
  return scenarios;
}

Scenario RestMix(SplitMix& random) { return RestMixOf(DecideBy(random)); }

constexpr auto kWorkloads = std::to_array<CatalogWorkload>({
    {"commit-commit", "two or three actors commit to one table", CommitCommit},
    {"commit-rename", "a commit, while the table is renamed, and perhaps back", CommitRename},
    {"commit-drop", "a commit, while the table is dropped, and perhaps created again", CommitDrop},
    {"rename-rename", "renames that share a source or a target, or form a chain", RenameRename},
    {"drop-namespace", "a namespace is dropped while things enter it", NamespaceDrop},
    {"pairs", "every two operations on colliding names", Pairs},
    {"triples", "every three operations on colliding names", Triples},
    {"mix", "up to 4 actors do up to 3 random things each", nullptr, Mix},
    {"long", "up to 16 actors do up to 10 random things each", nullptr, LongMix, 1},
    {"rest-commit", "REST commits race each other and the library", RestCommits, nullptr, 10, true},
    {"staged-create", "a staged table's name is taken, or its namespace dropped", StagedCreates,
     nullptr, 10, true},
    {"views", "views are replaced and moved, and compete with tables for names", ViewRaces, nullptr,
     10, true},
    {"transactions", "a commit to two tables, while either is used", Transactions, nullptr, 10,
     true},
    {"rest-pairs", "a REST operation and any other, on colliding names", RestPairs, nullptr, 10,
     true},
    {"rest-mix", "up to 4 actors do up to 4 random things each, most over REST", nullptr, RestMix,
     10, true},
});

}  // namespace

std::span<const CatalogWorkload> CatalogWorkloads() { return kWorkloads; }

Scenario MixOf(const Decide& below) { return Draw(below, 2 + below(3), 3); }

Scenario RestMixOf(const Decide& below) {
  static const Operations kChoice = [] {
    using enum Verb;
    Operations all = RestAndLibraryOperations();
    // What follows a table or a view that has moved, and what brings one back.
    all.insert(all.end(), {Append("other.a"),
                           SetProperty("db.a"),
                           CreateStaged("db.a"),
                           {kAppendToBoth, "other.a", "db.a"},
                           {kGuardedAppend, "db.a", "db.b"},
                           {kCreateBoth, "other.a", "other.b"},
                           {kOverwrite, "other.a", "db.a"},
                           Drop("other.a"),
                           CreateView("db.v"),
                           {kListViews, "db"},
                           {kReplaceView, "other.a"},
                           {kRenameView, "other.a", "db.v"},
                           {kDropView, "other.a"},
                           Rename("other.a", "db.a"),
                           {kRegisterTable, "db.a", "other.a"},
                           {kListTables, "other"},
                           CreateNamespace("other")});
    return all;
  }();
  return DrawFrom(kChoice, {.set_up = RestSetUp()}, below, 2 + below(3), 4);
}

}  // namespace growler::sim

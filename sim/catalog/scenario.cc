#include "sim/catalog/scenario.h"

#include <array>
#include <cstddef>
#include <set>

namespace growler::sim {
namespace {

struct NamesInUse {
  std::set<std::string_view> namespaces;
  std::set<std::string_view> tables;

  void AddTable(std::string_view name) {
    tables.insert(name);
    namespaces.insert(ParentOf(name));
  }

  void Add(const Operation& operation) {
    switch (operation.verb) {
      case Verb::kCreateNamespace:
        namespaces.insert(operation.name);
        break;
      case Verb::kCreateTable:
      case Verb::kRegisterTable:
        AddTable(operation.name);
        break;
      case Verb::kRenameTable:
        AddTable(operation.argument);
        break;
      default:
        break;
    }
  }
};

}  // namespace

std::string_view NameOf(Verb verb) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"create namespace", "list namespaces", "load namespace", "update namespace",
       "drop namespace", "create", "register", "list tables", "load", "commit", "rename", "drop"});
  static_assert(kNames.size() == static_cast<std::size_t>(Verb::kDropTable) + 1);
  return kNames[static_cast<std::size_t>(verb)];
}

std::string_view ParentOf(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

Script ReadBack(const Scenario& scenario) {
  NamesInUse names;
  for (const Operation& operation : scenario.set_up) names.Add(operation);
  for (const Script& script : scenario.scripts) {
    for (const Operation& operation : script.operations) names.Add(operation);
  }

  Script script{.actor = "reader"};
  for (const std::string_view table : names.tables) {
    script.operations.push_back({Verb::kLoadTable, std::string(table)});
  }
  script.operations.push_back({Verb::kListNamespaces});
  for (const std::string_view name : names.namespaces) {
    for (const Verb verb : {Verb::kLoadNamespace, Verb::kListTables, Verb::kListNamespaces}) {
      script.operations.push_back({verb, std::string(name)});
    }
  }
  return script;
}

}  // namespace growler::sim

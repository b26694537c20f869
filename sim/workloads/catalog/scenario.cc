#include "sim/workloads/catalog/scenario.h"

#include <algorithm>
#include <array>

namespace growler::sim {

std::string_view NameOf(Verb verb) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"create namespace", "list namespaces", "load namespace",
                                       "update namespace", "drop namespace",  "create",
                                       "register",         "list tables",     "load",
                                       "commit",           "rename",          "drop",
                                       "append",           "set property",    "stage",
                                       "create staged",    "append to both",  "guarded append",
                                       "create both",      "overwrite",       "create view",
                                       "list views",       "load view",       "replace view",
                                       "rename view",      "drop view"});
  static_assert(kNames.size() == kVerbCount);
  return kNames[static_cast<std::size_t>(verb)];
}

std::string_view ParentOf(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

std::size_t OperationsIn(const Scenario& scenario) {
  std::size_t count = 0;
  for (const Script& script : scenario.scripts) count += script.operations.size();
  return count;
}

bool UsesRest(const Scenario& scenario) {
  const auto uses = [](const std::vector<Operation>& operations) {
    return std::ranges::any_of(operations, IsRest, &Operation::verb);
  };
  return uses(scenario.set_up) || std::ranges::any_of(scenario.scripts, uses, &Script::operations);
}

}  // namespace growler::sim

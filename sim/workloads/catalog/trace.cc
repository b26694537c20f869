#include "sim/workloads/catalog/trace.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "core/base/check.h"
#include "sim/search/trace.pb.h"

namespace growler::sim {
namespace {

constexpr std::size_t kMaxActors = 16;
constexpr std::size_t kMaxNameBytes = 64;

using TracedOperations = google::protobuf::RepeatedPtrField<traced::Operation>;

Failure Refused(std::string why) { return FailWith(ErrorCode::kInvalidArgument, std::move(why)); }

bool IsName(std::string_view text) {
  return text.size() <= kMaxNameBytes &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.") == std::string_view::npos;
}

void Write(const std::vector<Operation>& operations, TracedOperations& to) {
  for (const auto& [verb, name, argument] : operations) {
    traced::Operation& operation = *to.Add();
    operation.set_verb(static_cast<std::uint32_t>(verb));
    operation.set_name(name);
    operation.set_argument(argument);
  }
}

Result<std::vector<Operation>> Read(const TracedOperations& from) {
  if (std::cmp_greater(from.size(), kMaxScriptLength)) return Refused("a script is too long");
  std::vector<Operation> operations;
  operations.reserve(from.size());
  for (const traced::Operation& operation : from) {
    if (operation.verb() >= kVerbCount || !IsName(operation.name()) ||
        !IsName(operation.argument())) {
      return Refused("it has an operation that this release does not know");
    }
    operations.push_back(
        {static_cast<Verb>(operation.verb()), operation.name(), operation.argument()});
  }
  return operations;
}

Result<CatalogUnderTest> CatalogOf(const traced::CatalogRace& race) {
  if (race.protocol() > static_cast<std::uint32_t>(Protocol::kIcebergJava)) {
    return Refused("it has a protocol that this release does not know");
  }
  CatalogUnderTest catalog{static_cast<Protocol>(race.protocol())};
  if (race.mutant().empty()) return catalog;
  const auto mutant = std::ranges::find(Mutants(), race.mutant(), &Mutant::name);
  if (mutant == Mutants().end()) return Refused("it has a mutant that this release does not know");
  catalog.mutant = &*mutant;
  return catalog;
}

Result<Scenario> ScenarioOf(const traced::CatalogRace& race) {
  Scenario scenario;
  GROWLER_ASSIGN_OR_RETURN(scenario.set_up, Read(race.set_up()));
  std::set<std::string_view> actors{"", kProbe};
  for (const traced::Script& script : race.scripts()) {
    if (!IsName(script.actor()) || !actors.insert(script.actor()).second) {
      return Refused("an actor has a bad name");
    }
    Script& own = scenario.scripts.emplace_back(Script{script.actor()});
    GROWLER_ASSIGN_OR_RETURN(own.operations, Read(script.operations()));
  }
  if (scenario.scripts.size() > kMaxActors || OperationsIn(scenario) == 0) {
    return Refused("it has too many actors, or none that does anything");
  }
  return scenario;
}

}  // namespace

void WriteCatalogRace(const CatalogUnderTest& catalog, const Scenario& scenario,
                      traced::CatalogRace& race) {
  race.set_protocol(static_cast<std::uint32_t>(catalog.protocol));
  if (const Mutant* mutant = catalog.mutant) race.set_mutant(std::string(mutant->name));
  Write(scenario.set_up, *race.mutable_set_up());
  for (const auto& [actor, operations] : scenario.scripts) {
    traced::Script& script = *race.add_scripts();
    script.set_actor(actor);
    Write(operations, *script.mutable_operations());
  }
}

Result<std::pair<CatalogUnderTest, Scenario>> ReadCatalogRace(const traced::CatalogRace& race) {
  GROWLER_ASSIGN_OR_RETURN(const CatalogUnderTest catalog, CatalogOf(race));
  GROWLER_ASSIGN_OR_RETURN(Scenario scenario, ScenarioOf(race));
  if (catalog.protocol == Protocol::kIcebergJava && UsesRest(scenario))
    return Refused("it has an operation that its protocol lacks");
  return std::pair(catalog, std::move(scenario));
}

}  // namespace growler::sim

#include "sim/workloads/catalog/client.h"

#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/base/check.h"
#include "sim/workloads/catalog/java_catalog.h"
#include "sim/workloads/catalog/marks.h"
#include "sim/workloads/catalog/rest_client.h"

namespace growler::sim {
namespace {

Namespace NamespaceNamed(std::string_view name) {
  Namespace levels;
  for (; !name.empty(); name = ParentOf(name)) {
    levels.emplace(levels.begin(), name.substr(name.rfind('.') + 1));
  }
  return levels;
}

TableName TableNamed(std::string_view name) {
  return {NamespaceNamed(ParentOf(name)), std::string(name.substr(name.rfind('.') + 1))};
}

std::vector<std::string> ValuesOf(const Properties& properties) {
  std::vector<std::string> marks;
  for (const auto& [key, value] : properties) {
    if (key.starts_with(kMarkPrefix)) marks.push_back(key.substr(kMarkPrefix.size()));
  }
  return marks;
}

std::vector<std::string> ValuesOf(const Table& table) {
  return ValuesOf(table.metadata.properties());
}

template <typename Name>
std::vector<std::string> ValuesOf(const std::vector<Name>& names) {
  std::vector<std::string> dotted;
  dotted.reserve(names.size());
  for (const Name& name : names) dotted.push_back(ToString(name));
  return dotted;
}

Marks MarksOf(const Table& table) {
  const std::vector<std::string> marks = ValuesOf(table);
  return {marks.begin(), marks.end()};
}

template <typename T>
std::optional<Outcome> OutcomeOf(const Result<T>& result) {
  if (!result) {
    if (result.error().outcome_unknown()) return std::nullopt;
    return Outcome{.error = result.error().code};
  }
  if constexpr (std::is_void_v<T>) {
    return Outcome{};
  } else {
    return Outcome{.values = ValuesOf(*result)};
  }
}

template <typename AnyCatalog>
class Client {
 public:
  Client(AnyCatalog catalog, Actor& actor, WorkloadActor& process,
         std::vector<CatalogEvent>& events)
      : catalog_(std::move(catalog)),
        rest_(actor, SimulatedCatalogOptions()),
        process_(process),
        events_(events) {}

  void Perform(const Script& script) {
    for (std::size_t i = 0; i < script.operations.size() && !process_.over(); ++i) {
      CatalogEvent event{script.operations[i], i, script.actor + std::to_string(i + 1)};
      if (Appends(event.operation.verb)) event.mark += kAppendSign;
      if (IsRest(event.operation.verb)) {
        PerformOverRest(std::move(event));
      } else {
        Perform(std::move(event));
      }
    }
  }

 private:
  void Perform(CatalogEvent event) {
    const Verb verb = event.operation.verb;
    std::optional<Table> base;
    if (verb == Verb::kCommitTable || verb == Verb::kRegisterTable) {
      base = Load(verb == Verb::kCommitTable ? event.operation.name : event.operation.argument,
                  event.position);
      if (!base || process_.over()) return;
      event.base = MarksOf(*base);
    }
    const OperationId id = Begin(event);
    End(id, Send(event, base ? &*base : nullptr));
  }

  void PerformOverRest(CatalogEvent event) {
    Marks* base = &event.base;
    for (Operation& operation : PreludeOf(event.operation)) {
      const std::optional<Outcome> outcome = SendOverRest({std::move(operation), event.position});
      if (!outcome || outcome->error || process_.over()) return;
      std::exchange(base, &event.second_base)
          ->insert(outcome->values.begin(), outcome->values.end());
    }
    SendOverRest(event);
  }

  std::optional<Outcome> SendOverRest(const CatalogEvent& event) {
    const OperationId id = Begin(event);
    std::optional<Outcome> outcome = rest_.Send(event);
    End(id, outcome);
    return outcome;
  }

  OperationId Begin(CatalogEvent event) {
    const OperationId id = process_.BeginOperation();
    GROWLER_CHECK(id == events_.size());
    events_.push_back(std::move(event));
    return id;
  }

  void End(OperationId id, std::optional<Outcome> outcome) {
    process_.EndOperation();
    if (!process_.over()) events_[id].outcome = std::move(outcome);
  }

  std::optional<Table> Load(const std::string& name, std::size_t position) {
    const OperationId id = Begin({{Verb::kLoadTable, name}, position});
    Result<Table> table = catalog_.LoadTable(TableNamed(name));
    End(id, OutcomeOf(table));
    if (!table) return std::nullopt;
    return std::move(*table);
  }

  std::optional<Outcome> Send(const CatalogEvent& event, const Table* base) {
    const auto& [verb, name, argument] = event.operation;
    const Properties mark{{PropertyFor(event.mark), "1"}};
    switch (verb) {
      case Verb::kCreateNamespace:
        return OutcomeOf(catalog_.CreateNamespace(NamespaceNamed(name), mark));
      case Verb::kListNamespaces:
        return OutcomeOf(catalog_.ListNamespaces(NamespaceNamed(name)));
      case Verb::kLoadNamespace:
        return OutcomeOf(catalog_.LoadNamespace(NamespaceNamed(name)));
      case Verb::kUpdateNamespace: {
        PropertyChanges changes{.set = mark};
        if (!argument.empty()) changes.remove.push_back(PropertyFor(argument));
        return OutcomeOf(catalog_.UpdateNamespace(NamespaceNamed(name), changes));
      }
      case Verb::kDropNamespace:
        return OutcomeOf(catalog_.DropNamespace(NamespaceNamed(name)));
      case Verb::kCreateTable:
        return OutcomeOf(Create(TableNamed(name), mark));
      case Verb::kRegisterTable:
        return OutcomeOf(Register(TableNamed(name), *base));
      case Verb::kListTables:
        return OutcomeOf(catalog_.ListTables(NamespaceNamed(name)));
      case Verb::kLoadTable:
        return OutcomeOf(catalog_.LoadTable(TableNamed(name)));
      case Verb::kCommitTable:
        return OutcomeOf(Commit(*base, mark));
      case Verb::kRenameTable:
        return OutcomeOf(catalog_.RenameTable(TableNamed(name), TableNamed(argument)));
      case Verb::kDropTable:
        return OutcomeOf(catalog_.DropTable(TableNamed(name)));
      default:
        CheckFailed("the verb is the library's", __FILE__, __LINE__);
    }
  }

  Status Create(const TableName& name, const Properties& mark) {
    static const Schema kSchema = Schema::Of({{.name = "id", .type = "long"}}).value();
    GROWLER_RETURN_IF_ERROR(catalog_.CreateTable(name, kSchema, {.properties = mark}));
    return {};
  }

  Status Register(const TableName& name, const Table& source) {
    GROWLER_RETURN_IF_ERROR(catalog_.RegisterTable(name, source.metadata_location));
    return {};
  }

  Status Commit(const Table& base, const Properties& mark) {
    GROWLER_ASSIGN_OR_RETURN(const TableMetadata next, base.metadata.WithProperties({.set = mark}));
    GROWLER_RETURN_IF_ERROR(catalog_.CommitTable(base, next));
    return {};
  }

  AnyCatalog catalog_;
  RestClient rest_;
  WorkloadActor& process_;
  std::vector<CatalogEvent>& events_;
};

}  // namespace

CatalogOptions SimulatedCatalogOptions() { return {.warehouse = "memory://warehouse"}; }

void SpawnClient(Simulation& simulation, const CatalogUnderTest& catalog_under_test,
                 const Script& script, std::vector<CatalogEvent>& events) {
  if (catalog_under_test.protocol == Protocol::kIcebergJava) {
    const auto body = [&script, &events](WorkloadActor& process) {
      Client(JavaCatalog(process, SimulatedCatalogOptions()), process, process, events)
          .Perform(script);
    };
    simulation.Spawn(script.actor, body, Sdk::kNone);
    return;
  }
  // The mutant sits above the actor's port, so each request that it makes is a step of its own.
  simulation.Spawn(script.actor, [mutant = catalog_under_test.mutant, &script,
                                  &events](WorkloadActor& process) {
    const std::unique_ptr<Actor> mutated = mutant != nullptr ? mutant->mutate(process) : nullptr;
    Actor& actor = mutated ? *mutated : process;
    Catalog catalog(actor.dynamo(), actor.files(), actor.env(), SimulatedCatalogOptions());
    Client(std::move(catalog), actor, process, events).Perform(script);
  });
}

}  // namespace growler::sim

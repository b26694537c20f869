#include "sim/catalog/client.h"

#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/model/check.h"

namespace growler::sim {
namespace {

// Tells marks from the properties that the catalog adds to a new table.
constexpr const char* kMarkValue = "mark";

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
    if (value == kMarkValue) marks.push_back(key);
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

class Client {
 public:
  Client(Catalog& catalog, Actor& actor, std::vector<CatalogEvent>& events)
      : catalog_(catalog), actor_(actor), events_(events) {}

  void Perform(const Operation& operation, std::string mark) {
    CatalogEvent event{.operation = operation, .mark = std::move(mark)};
    std::optional<Table> base;
    if (operation.verb == Verb::kCommitTable || operation.verb == Verb::kRegisterTable) {
      base = Load(operation.verb == Verb::kCommitTable ? operation.name : operation.argument);
      if (!base) return;
      event.base = MarksOf(*base);
    }
    const OperationId id = Begin(event);
    End(id, Send(event, base ? &*base : nullptr));
  }

 private:
  OperationId Begin(CatalogEvent event) {
    const OperationId id = actor_.BeginOperation();
    GROWLER_CHECK(id == events_.size());
    events_.push_back(std::move(event));
    return id;
  }

  void End(OperationId id, std::optional<Outcome> outcome) {
    actor_.EndOperation();
    events_[id].outcome = std::move(outcome);
  }

  std::optional<Table> Load(const std::string& name) {
    const OperationId id = Begin({.operation = {Verb::kLoadTable, name}});
    Result<Table> table = catalog_.LoadTable(TableNamed(name));
    End(id, OutcomeOf(table));
    if (!table) return std::nullopt;
    return std::move(*table);
  }

  std::optional<Outcome> Send(const CatalogEvent& event, const Table* base) {
    const auto& [verb, name, argument] = event.operation;
    const Properties mark{{event.mark, kMarkValue}};
    switch (verb) {
      case Verb::kCreateNamespace:
        return OutcomeOf(catalog_.CreateNamespace(NamespaceNamed(name), mark));
      case Verb::kListNamespaces:
        return OutcomeOf(catalog_.ListNamespaces(NamespaceNamed(name)));
      case Verb::kLoadNamespace:
        return OutcomeOf(catalog_.LoadNamespace(NamespaceNamed(name)));
      case Verb::kUpdateNamespace: {
        PropertyChanges changes{.set = mark};
        if (!argument.empty()) changes.remove.push_back(argument);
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
    }
    CheckFailed("the verb is known", __FILE__, __LINE__);
  }

  Status Create(const TableName& name, const Properties& mark) {
    GROWLER_ASSIGN_OR_RETURN(const Schema schema, Schema::Of({{.name = "id", .type = "long"}}));
    GROWLER_RETURN_IF_ERROR(catalog_.CreateTable(name, schema, {.properties = mark}));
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

  Catalog& catalog_;
  Actor& actor_;
  std::vector<CatalogEvent>& events_;
};

}  // namespace

void Perform(const Script& script, Catalog& catalog, Actor& actor,
             std::vector<CatalogEvent>& events) {
  Client client(catalog, actor, events);
  for (std::size_t i = 0; i < script.operations.size(); ++i) {
    client.Perform(script.operations[i], script.actor + std::to_string(i + 1));
  }
}

}  // namespace growler::sim

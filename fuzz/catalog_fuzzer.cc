// An input has six lines: a dotted namespace, a table's name, a property's key and value, a
// location, and attributes in DynamoDB's JSON. Whatever names the catalog takes must come back as
// they were. Then another client writes the attributes into the catalog's rows, and every operation
// must still end with an answer.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "core/catalog/metadata/names.h"
#include "core/catalog/rows.h"
#include "core/wire/wire.h"
#include "fuzz/support/scratch_engine.h"
#include "fuzz/support/target.h"
#include "growler/catalog.h"
#include "store/memory/memory_files.h"

namespace growler::fuzz {
namespace {

constexpr const char* kWarehouse = "/warehouse";

void Initialize(ScratchEngine& empty) {
  MemoryFiles files;
  Catalog catalog(*empty.engine, files, empty.env);
  GROWLER_CHECK(catalog.Initialize() && catalog.CreateNamespace({"home"}));
}

const Schema& OneColumn() {
  static const Schema kSchema = Schema::Of({{"id", "long"}}).value();
  return kSchema;
}

// Nothing but the argument can be wrong.
template <typename T>
bool Accepted(const Result<T>& result) {
  GROWLER_CHECK(result || result.error().code == ErrorCode::kInvalidArgument);
  return result.has_value();
}

bool CreateNamespace(Catalog& catalog, const Namespace& name, const Properties& properties) {
  constexpr std::size_t kMaxLevels = 3;
  if (name.size() > kMaxLevels || name.front() == "home") return false;
  for (Namespace above; const std::string& level : name) {
    const Namespace parent = above;
    above.push_back(level);
    if (!Accepted(catalog.CreateNamespace(above, properties))) return false;
    GROWLER_CHECK(catalog.LoadNamespace(above).value() == properties);
    GROWLER_CHECK(std::ranges::count(catalog.ListNamespaces(parent).value(), above) == 1);
  }
  return true;
}

bool CreateTable(Catalog& catalog, const TableName& name, const CreateTableOptions& options) {
  const Result<Table> table = catalog.CreateTable(name, OneColumn(), options);
  if (!Accepted(table)) return false;
  GROWLER_CHECK(catalog.LoadTable(name).value().metadata.ToJson() == table->metadata.ToJson());
  GROWLER_CHECK(catalog.ListTables(name.parent).value() == std::vector{name});
  GROWLER_CHECK(catalog.DropNamespace(name.parent).error().code == ErrorCode::kNamespaceNotEmpty);
  // No name may lead out of its folder.
  const std::string& folder = table->metadata.location();
  if (options.location.empty() && !options.properties.contains(catalog::kDefaultLocation))
    GROWLER_CHECK(folder.starts_with(kWarehouse) && std::ranges::count(folder, '/') == 3);
  return true;
}

// An attribute that is NULL is taken away.
void Overwrite(Dynamo& dynamo, const Item& key, const Item& attributes) {
  const std::string table = CatalogOptions().dynamo_table;
  Item row = dynamo.GetItem({.table = table, .key = key}).value().item.value();
  for (const auto& [name, value] : attributes) {
    if (value.type() == Type::kNull) {
      row.Erase(name);
    } else {
      row.Set(name, value);
    }
  }
  static_cast<void>(dynamo.PutItem({.table = table, .item = std::move(row)}));
}

// The engine never fails here, so no outcome can be in doubt.
template <typename T>
void Answered(const Result<T>& result) {
  GROWLER_CHECK(result || !result.error().outcome_unknown());
}

void TryEverything(Catalog& catalog, const TableName& name) {
  const TableName moved{{"home"}, "t"};
  Answered(catalog.ListNamespaces());
  Answered(catalog.ListTables(name.parent));
  Answered(catalog.UpdateNamespace(name.parent, {.set = {{"k", "v"}}}));
  if (const Result<Table> table = catalog.LoadTable(name))
    Answered(catalog.CommitTable(*table, table->metadata));
  Answered(catalog.RenameTable(name, moved));
  Answered(catalog.CreateTable(name, OneColumn()));
  Answered(catalog.DropTable(name));
  Answered(catalog.DropNamespace(name.parent));
}

}  // namespace

void Try(std::string_view input) {
  const TableName name{catalog::SplitLevels(TakeLine(input)), std::string(TakeLine(input))};
  const std::string_view key = TakeLine(input);
  const std::string_view value = TakeLine(input);
  CreateTableOptions options{.location = std::string(TakeLine(input))};
  if (!key.empty()) options.properties.emplace(key, value);

  static const MemoryStorage::State kContents = ContentsAfter(Initialize);
  ScratchEngine scratch(kContents);
  MemoryFiles files;
  Catalog catalog(*scratch.engine, files, scratch.env, {.warehouse = kWarehouse});
  if (!CreateNamespace(catalog, name.parent, options.properties)) return;
  if (!CreateTable(catalog, name, options)) return;
  if (const Result<Item> attributes = wire::DecodeItemJson(input)) {
    Overwrite(*scratch.engine, catalog::KeyOf(name), *attributes);
    Overwrite(*scratch.engine, catalog::KeyOf(name.parent), *attributes);
    TryEverything(catalog, name);
  } else {
    GROWLER_CHECK(catalog.DropTable(name) && catalog.DropNamespace(name.parent));
  }
}

}  // namespace growler::fuzz

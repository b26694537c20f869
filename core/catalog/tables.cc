// Every operation on tables but the commit.
#include "core/catalog/client.h"
#include "core/catalog/metadata.h"
#include "core/catalog/metadata_files.h"
#include "core/catalog/names.h"
#include "core/catalog/rows.h"
#include "growler/catalog.h"

namespace growler {
namespace catalog {
namespace {

// A table's name that was free, and its namespace at that moment.
struct Vacancy {
  Row table;
  Row parent;
};

Result<Vacancy> ReadVacancy(Client& client, const TableName& name) {
  GROWLER_ASSIGN_OR_RETURN(auto rows, client.ReadTogether({KeyOf(name), KeyOf(name.parent)}));
  Vacancy vacancy{std::move(rows[0]), std::move(rows[1])};
  if (vacancy.table.exists()) {
    return Fail(ErrorCode::kAlreadyExists, "Table already exists: {}", ToString(name));
  }
  if (!vacancy.parent.exists()) return NoSuchNamespace(name.parent);
  return vacancy;
}

Result<std::string> ChooseLocation(const TableName& name, std::string_view requested,
                                   const Row& parent, std::string_view warehouse) {
  if (!requested.empty()) return std::string(WithoutTrailingSlashes(requested));
  if (const std::string folder = PropertiesOf(parent)[kDefaultLocation]; !folder.empty()) {
    return fmt::format("{}/{}", WithoutTrailingSlashes(folder), ToFolderName(name.name));
  }
  if (warehouse.empty()) {
    return BadArgument(
        "Table {} has nowhere to go: give a warehouse or a location, or give its namespace a "
        "default_location",
        ToString(name));
  }
  return fmt::format("{}/{}.db/{}", WithoutTrailingSlashes(warehouse),
                     ToFolderName(ToString(name.parent)), ToFolderName(name.name));
}

Status TryRenameTable(Client& client, Env& env, const TableName& from, const TableName& to) {
  GROWLER_ASSIGN_OR_RETURN(
      const auto rows,
      client.ReadTogether({KeyOf(from), KeyOf(to), KeyOf(from.parent), KeyOf(to.parent)}));
  const Row& source = rows[0];
  const Row& target = rows[1];
  const Row& old_parent = rows[2];
  const Row& new_parent = rows[3];
  if (!source.exists()) return NoSuchTable(from);
  if (target.exists()) {
    return Fail(ErrorCode::kAlreadyExists, "Cannot rename {} to {}. Table already exists",
                ToString(from), ToString(to));
  }

  const Item properties = PropertyAttributesOf(source);
  std::vector<TransactAction> actions{Remove(source)};
  if (from.parent != to.parent) {
    if (!new_parent.exists()) return NoSuchNamespace(to.parent);
    if (old_parent.exists()) actions.emplace_back(RecordMove(old_parent, nullptr, &source, env));
    return client.Enter(new_parent, target, properties, nullptr, std::move(actions));
  }
  if (new_parent.exists()) {
    return client.Enter(new_parent, target, properties, &source, std::move(actions));
  }
  // Java left the table without a namespace, so there is nowhere to record the move.
  actions.emplace_back(Insert(target.key, properties, env));
  return client.Transact(std::move(actions));
}

Status TryDropTable(Client& client, Env& env, const TableName& name) {
  GROWLER_ASSIGN_OR_RETURN(const auto rows, client.ReadTogether({KeyOf(name), KeyOf(name.parent)}));
  const Row& table = rows[0];
  const Row& parent = rows[1];
  if (!table.exists()) return NoSuchTable(name);
  std::vector<TransactAction> actions{Remove(table)};
  if (parent.exists()) actions.emplace_back(RecordMove(parent, nullptr, &table, env));
  return client.Transact(std::move(actions));
}

}  // namespace
}  // namespace catalog

using catalog::CheckName;
using catalog::Client;
using catalog::RetryRaces;

Result<Table> Catalog::CreateTable(const TableName& name, const Schema& schema,
                                   const CreateTableOptions& options) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  Client client(*dynamo_, *env_, options_.dynamo_table);
  catalog::DraftFile draft(*files_, *env_);
  return draft.Finish(RetryRaces(*env_, [&]() -> Status {
    GROWLER_ASSIGN_OR_RETURN(const catalog::Vacancy vacancy, catalog::ReadVacancy(client, name));
    GROWLER_ASSIGN_OR_RETURN(
        const std::string location,
        catalog::ChooseLocation(name, options.location, vacancy.parent, options_.warehouse));
    // The race that was lost may have been to a change of default_location.
    if (draft.table() == nullptr || draft.table()->metadata.location() != location) {
      GROWLER_ASSIGN_OR_RETURN(const TableMetadata metadata,
                               catalog::FirstMetadata(schema, location, options.properties, *env_));
      GROWLER_RETURN_IF_ERROR(draft.Write(name, metadata, ""));
    }
    return client.Enter(vacancy.parent, vacancy.table,
                        catalog::NewTableAttributes(draft.table()->metadata_location, ""));
  }));
}

Result<Table> Catalog::RegisterTable(const TableName& name, const std::string& metadata_location) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  GROWLER_RETURN_IF_ERROR(catalog::CheckLocation(metadata_location));
  GROWLER_ASSIGN_OR_RETURN(TableMetadata metadata,
                           catalog::ReadMetadata(*files_, metadata_location));
  const Item properties = catalog::NewTableAttributes(metadata_location, env_->NewUuid());
  Client client(*dynamo_, *env_, options_.dynamo_table);
  GROWLER_RETURN_IF_ERROR(RetryRaces(*env_, [&]() -> Status {
    GROWLER_ASSIGN_OR_RETURN(const catalog::Vacancy vacancy, catalog::ReadVacancy(client, name));
    return client.Enter(vacancy.parent, vacancy.table, properties);
  }));
  return Table{name, metadata_location, std::move(metadata)};
}

Result<std::vector<TableName>> Catalog::ListTables(const Namespace& parent) {
  GROWLER_RETURN_IF_ERROR(CheckName(parent));
  Client client(*dynamo_, *env_, options_.dynamo_table);
  GROWLER_ASSIGN_OR_RETURN(const auto keys, client.QueryAll(catalog::TablesIn(parent)));
  if (keys.empty()) GROWLER_RETURN_IF_ERROR(LoadNamespace(parent));
  std::vector<TableName> names;
  names.reserve(keys.size());
  for (const Item& key : keys) {
    names.push_back({parent, catalog::SplitLevels(catalog::NameAt(key)).back()});
  }
  return names;
}

Result<Table> Catalog::LoadTable(const TableName& name) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  Client client(*dynamo_, *env_, options_.dynamo_table);
  GROWLER_ASSIGN_OR_RETURN(const catalog::Row row, client.Read(catalog::KeyOf(name)));
  if (!row.exists()) return catalog::NoSuchTable(name);
  std::string location = PointerOf(row).location;
  if (location.empty()) {
    return Fail(ErrorCode::kCorruption, "Table {} has no metadata_location", ToString(name));
  }
  Result<TableMetadata> metadata = catalog::ReadMetadata(*files_, location);
  if (metadata) return Table{name, std::move(location), std::move(*metadata)};
  // The caller's argument was fine: it is what the catalog points at that is not.
  const Error& error = metadata.error();
  return Fail(error.code == ErrorCode::kInvalidArgument ? ErrorCode::kCorruption : error.code,
              "Cannot load table {}. {}", ToString(name), error.message);
}

Status Catalog::RenameTable(const TableName& from, const TableName& to) {
  GROWLER_RETURN_IF_ERROR(CheckName(from));
  GROWLER_RETURN_IF_ERROR(CheckName(to));
  Client client(*dynamo_, *env_, options_.dynamo_table);
  return RetryRaces(*env_, [&] { return catalog::TryRenameTable(client, *env_, from, to); });
}

Status Catalog::DropTable(const TableName& name) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  Client client(*dynamo_, *env_, options_.dynamo_table);
  return RetryRaces(*env_, [&] { return catalog::TryDropTable(client, *env_, name); });
}

}  // namespace growler

// Setting the catalog up, and its namespaces. Tables are in tables.cc and commit.cc.
#include "growler/catalog.h"

#include <algorithm>
#include <set>

#include "core/catalog/client.h"
#include "core/catalog/names.h"
#include "core/catalog/rows.h"

namespace growler {
namespace catalog {
namespace {

bool Matches(const TableDescription& table, const CreateTableRequest& wanted) {
  const auto has_attribute = [&](const AttributeDefinition& attribute) {
    return std::ranges::find(table.attributes, attribute) != table.attributes.end();
  };
  const auto has_index = [&](const IndexDefinition& index) {
    const auto found = std::ranges::find(table.global_indexes, index.name, &IndexDescription::name);
    return found != table.global_indexes.end() && found->key_schema == index.key_schema;
  };
  return table.key_schema == wanted.key_schema &&
         std::ranges::all_of(wanted.attributes, has_attribute) &&
         std::ranges::all_of(wanted.global_indexes, has_index);
}

Result<Row> ReadNamespace(Client& client, const Namespace& name) {
  GROWLER_ASSIGN_OR_RETURN(Row row, client.Read(KeyOf(name)));
  if (!row.exists()) return NoSuchNamespace(name);
  return row;
}

Status TryCreateNamespace(Client& client, const Namespace& name, const Properties& properties) {
  const Namespace parent_name(name.begin(), name.end() - 1);
  GROWLER_ASSIGN_OR_RETURN(const auto rows, client.ReadTogether({KeyOf(name), KeyOf(parent_name)}));
  const Row& row = rows[0];
  const Row& parent = rows[1];
  if (row.exists()) {
    return Fail(ErrorCode::kAlreadyExists, "Namespace already exists: {}", ToString(name));
  }
  if (!parent.exists() && !parent_name.empty()) return NoSuchNamespace(parent_name);
  return client.Enter(parent, row, ToAttributes(properties));
}

Result<Properties> TryUpdateNamespace(Client& client, Env& env, const Namespace& name,
                                      const PropertyChanges& changes) {
  GROWLER_ASSIGN_OR_RETURN(const Row row, ReadNamespace(client, name));
  const Properties before = PropertiesOf(row);
  Properties after = before;
  for (const std::string& key : changes.remove) after.erase(key);
  for (const auto& [key, value] : changes.set) after[key] = value;
  if (after == before) return after;
  GROWLER_RETURN_IF_ERROR(CheckNamespaceFits(after));
  GROWLER_RETURN_IF_ERROR(client.Transact({ReplaceProperties(row, after, env)}));
  return after;
}

Status TryDropNamespace(Client& client, const Namespace& name) {
  GROWLER_ASSIGN_OR_RETURN(const Row row, ReadNamespace(client, name));
  GROWLER_RETURN_IF_ERROR(client.AwaitMarkedChild(row));
  GROWLER_ASSIGN_OR_RETURN(const std::optional<Item> child,
                           client.ScanForOne(EverythingBelow(name)));
  if (!child) return client.Transact({Remove(row)});

  // A scan can also show a table that a half-applied rename has already taken away.
  GROWLER_ASSIGN_OR_RETURN(const auto rows, client.ReadTogether({row.key, *child}));
  if (!std::ranges::all_of(rows, &Row::exists)) return LostRace();
  return Fail(ErrorCode::kNamespaceNotEmpty, "Namespace {} is not empty: it holds {}",
              ToString(name), NameAt(*child));
}

}  // namespace
}  // namespace catalog

using catalog::CheckName;
using catalog::Client;
using catalog::RetryRaces;

Catalog::Catalog(Dynamo& dynamo, Files& files, Env& env, CatalogOptions options)
    : dynamo_(&dynamo), files_(&files), env_(&env), options_(std::move(options)) {}

Status Catalog::Initialize() {
  Client client(*dynamo_, *env_, options_.dynamo_table);
  const CreateTableRequest wanted = catalog::CatalogTableDefinition();
  GROWLER_ASSIGN_OR_RETURN(const TableDescription table, client.Ensure(wanted));
  if (catalog::Matches(table, wanted)) return {};
  return catalog::BadArgument(
      "DynamoDB table {} is not an Iceberg catalog: that needs the string keys identifier and "
      "namespace, and the index namespace-identifier",
      options_.dynamo_table);
}

Status Catalog::CreateNamespace(const Namespace& name, const Properties& properties) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  GROWLER_RETURN_IF_ERROR(catalog::CheckProperties(properties));
  GROWLER_RETURN_IF_ERROR(catalog::CheckLocationProperty(properties, catalog::kDefaultLocation));
  GROWLER_RETURN_IF_ERROR(catalog::CheckNamespaceFits(properties));
  Client client(*dynamo_, *env_, options_.dynamo_table);
  return RetryRaces(*env_, [&] { return catalog::TryCreateNamespace(client, name, properties); });
}

Result<std::vector<Namespace>> Catalog::ListNamespaces(const Namespace& parent) {
  if (!parent.empty()) GROWLER_RETURN_IF_ERROR(CheckName(parent));
  Client client(*dynamo_, *env_, options_.dynamo_table);
  GROWLER_ASSIGN_OR_RETURN(const auto keys, client.QueryAll(catalog::NamespacesBelow(parent)));
  if (keys.empty() && !parent.empty()) {
    GROWLER_RETURN_IF_ERROR(catalog::ReadNamespace(client, parent));
  }
  std::set<Namespace> children;
  for (const Item& key : keys) {
    Namespace levels = catalog::SplitLevels(catalog::NameAt(key));
    levels.resize(parent.size() + 1);
    children.insert(std::move(levels));
  }
  return std::vector(children.begin(), children.end());
}

Result<Properties> Catalog::LoadNamespace(const Namespace& name) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  Client client(*dynamo_, *env_, options_.dynamo_table);
  GROWLER_ASSIGN_OR_RETURN(const catalog::Row row, catalog::ReadNamespace(client, name));
  return PropertiesOf(row);
}

Result<Properties> Catalog::UpdateNamespace(const Namespace& name, const PropertyChanges& changes) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  GROWLER_RETURN_IF_ERROR(catalog::CheckChanges(changes));
  GROWLER_RETURN_IF_ERROR(catalog::CheckLocationProperty(changes.set, catalog::kDefaultLocation));
  Client client(*dynamo_, *env_, options_.dynamo_table);
  return RetryRaces(*env_,
                    [&] { return catalog::TryUpdateNamespace(client, *env_, name, changes); });
}

Status Catalog::DropNamespace(const Namespace& name) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  Client client(*dynamo_, *env_, options_.dynamo_table);
  return RetryRaces(*env_, [&] { return catalog::TryDropNamespace(client, name); });
}

}  // namespace growler

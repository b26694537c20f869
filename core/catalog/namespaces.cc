// Setting the catalog up, and its namespaces.
#include <algorithm>

#include "core/catalog/client.h"
#include "core/catalog/operations.h"

namespace growler::catalog {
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
  Properties before = PropertiesOf(row);
  const Properties after = Changed(before, changes);
  if (after == before) return before;
  GROWLER_RETURN_IF_ERROR(CheckNamespaceFits(after));
  GROWLER_RETURN_IF_ERROR(client.Transact({ReplaceProperties(row, after, env)}));
  return before;
}

Status TryDropNamespace(Client& client, const Namespace& name) {
  GROWLER_ASSIGN_OR_RETURN(const Row row, ReadNamespace(client, name));
  GROWLER_RETURN_IF_ERROR(client.AwaitMarkedChildren(row));
  GROWLER_ASSIGN_OR_RETURN(std::optional<Item> child, client.ScanForOne(EverythingBelow(name)));
  if (!child) {
    QueryRequest one_view = ViewsIn(name);
    one_view.limit = 1;
    GROWLER_ASSIGN_OR_RETURN(const std::vector<Item> views, client.Query(std::move(one_view)));
    if (!views.empty()) child = views.front();
  }
  if (!child) return client.Transact({Remove(row)});

  // A scan can also show a table that a half-applied rename has already taken away.
  GROWLER_ASSIGN_OR_RETURN(const auto rows, client.ReadTogether({row.key, *child}));
  if (!std::ranges::all_of(rows, &Row::exists)) return LostRace();
  return Fail(ErrorCode::kNamespaceNotEmpty, "Namespace {} is not empty: it holds {}",
              ToString(name), NameAt(*child));
}

}  // namespace

Status Initialize(const CatalogContext& context) {
  Client client(context);
  const CreateTableRequest wanted = CatalogTableDefinition();
  GROWLER_ASSIGN_OR_RETURN(const TableDescription table, client.Ensure(wanted));
  if (!Matches(table, wanted)) {
    return BadArgument(
        "DynamoDB table {} is not an Iceberg catalog: that needs the string keys identifier and "
        "namespace, and the index namespace-identifier",
        context.options.dynamo_table);
  }
  GROWLER_ASSIGN_OR_RETURN(const TableDescription views, client.Ensure(ViewsTableDefinition()));
  if (Matches(views, ViewsTableDefinition())) return {};
  return BadArgument(
      "DynamoDB table {}{} cannot hold the catalog's views: that needs the string keys namespace "
      "and view_identifier",
      context.options.dynamo_table, kViewsEnding);
}

Status CreateNamespace(const CatalogContext& context, const Namespace& name,
                       const Properties& properties) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  GROWLER_RETURN_IF_ERROR(CheckProperties(properties));
  GROWLER_RETURN_IF_ERROR(CheckLocationProperty(properties, kDefaultLocation));
  GROWLER_RETURN_IF_ERROR(CheckNamespaceFits(properties));
  Client client(context);
  return RetryRaces(context.env, [&] { return TryCreateNamespace(client, name, properties); });
}

Status EnsureNamespace(const CatalogContext& context, const Namespace& name) {
  Namespace levels;
  for (const std::string& level : name) {
    levels.push_back(level);
    Status made = CreateNamespace(context, levels, {});
    if (!made && made.error().code != ErrorCode::kAlreadyExists) return made;
  }
  return {};
}

Result<Properties> LoadNamespace(const CatalogContext& context, const Namespace& name) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  Client client(context);
  GROWLER_ASSIGN_OR_RETURN(const Row row, ReadNamespace(client, name));
  return PropertiesOf(row);
}

Result<Properties> UpdateNamespace(const CatalogContext& context, const Namespace& name,
                                   const PropertyChanges& changes) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  GROWLER_RETURN_IF_ERROR(CheckChanges(changes));
  GROWLER_RETURN_IF_ERROR(CheckLocationProperty(changes.set, kDefaultLocation));
  Client client(context);
  return RetryRaces(context.env,
                    [&] { return TryUpdateNamespace(client, context.env, name, changes); });
}

Status DropNamespace(const CatalogContext& context, const Namespace& name) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  Client client(context);
  return RetryRaces(context.env, [&] { return TryDropNamespace(client, name); });
}

}  // namespace growler::catalog

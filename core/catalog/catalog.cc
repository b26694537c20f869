// The public face of operations.h.
#include "growler/catalog.h"

#include <utility>

#include "core/catalog/metadata/table_versions.h"
#include "core/catalog/operations.h"
#include "core/catalog/schemas/export.h"

namespace growler {

using catalog::Relation;

Catalog::Catalog(Dynamo& dynamo, Files& files, Env& env, CatalogOptions options)
    : dynamo_(&dynamo), files_(&files), env_(&env), options_(std::move(options)) {}

catalog::CatalogContext Catalog::context() const { return {*dynamo_, *files_, *env_, options_}; }

Status Catalog::Initialize() { return catalog::Initialize(context()); }

Status Catalog::CreateNamespace(const Namespace& name, const Properties& properties) {
  return catalog::CreateNamespace(context(), name, properties);
}

Result<std::vector<Namespace>> Catalog::ListNamespaces(const Namespace& parent) {
  GROWLER_ASSIGN_OR_RETURN(catalog::Listing listing,
                           catalog::ListNamespaces(context(), parent, {}));
  std::vector<Namespace> children;
  for (std::string& name : listing.names) children.emplace_back(parent).push_back(std::move(name));
  return children;
}

Result<Properties> Catalog::LoadNamespace(const Namespace& name) {
  return catalog::LoadNamespace(context(), name);
}

Result<Properties> Catalog::UpdateNamespace(const Namespace& name, const PropertyChanges& changes) {
  GROWLER_ASSIGN_OR_RETURN(Properties before, catalog::UpdateNamespace(context(), name, changes));
  return catalog::Changed(std::move(before), changes);
}

Status Catalog::DropNamespace(const Namespace& name) {
  return catalog::DropNamespace(context(), name);
}

Result<Table> Catalog::CreateTable(const TableName& name, const Schema& schema,
                                   const CreateTableOptions& options) {
  return catalog::CreateTable(context(), name, options.location, [&](std::string_view location) {
    return catalog::FirstMetadata(schema, location, options.properties, *env_);
  });
}

Result<Table> Catalog::RegisterTable(const TableName& name, const std::string& metadata_location) {
  return catalog::RegisterTable(context(), name, metadata_location, catalog::IfTaken::kFail);
}

Result<std::vector<TableName>> Catalog::ListTables(const Namespace& parent) {
  GROWLER_ASSIGN_OR_RETURN(catalog::Listing listing,
                           catalog::ListRelations(context(), Relation::kTable, parent, {}));
  std::vector<TableName> names;
  names.reserve(listing.names.size());
  for (std::string& name : listing.names) names.push_back({parent, std::move(name)});
  return names;
}

Result<Table> Catalog::LoadTable(const TableName& name) {
  return catalog::LoadTable(context(), name);
}

Result<Table> Catalog::CommitTable(const Table& base, const TableMetadata& metadata) {
  return catalog::CommitTable(context(), base, metadata);
}

Status Catalog::RenameTable(const TableName& from, const TableName& to) {
  return Rename(context(), Relation::kTable, from, to);
}

Status Catalog::DropTable(const TableName& name) {
  GROWLER_RETURN_IF_ERROR(Drop(context(), Relation::kTable, name));
  return {};
}

Result<SchemaText> Catalog::LoadSchema(const std::string& id) {
  return catalog::RegistryOf(context())->Find(id);
}

}  // namespace growler

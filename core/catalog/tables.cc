// Creating, registering, loading and unregistering a table.
#include "core/catalog/metadata/commit_rules.h"
#include "core/catalog/metadata_cache.h"
#include "core/catalog/metadata_files.h"
#include "core/catalog/operations.h"
#include "core/catalog/place.h"
#include "core/catalog/schemas/export.h"

namespace growler::catalog {
namespace {

// To a commit that is in doubt, this looks like a drop and a registration.
Status OverwriteTable(const CatalogContext& context, const Place& place, const Item& properties) {
  std::vector<TransactAction> actions{Overwrite(place.table, properties, context.env)};
  if (place.parent.exists()) {
    actions.emplace_back(RecordMove(place.parent, {}, &place.table, context.env));
  }
  return Client(context).Transact(std::move(actions));
}

Result<TableMetadata> ReadRegistrable(const CatalogContext& context, const std::string& location) {
  GROWLER_RETURN_IF_ERROR(CheckLocation(location));
  if (context.cache != nullptr) context.cache->Forget(location);
  GROWLER_ASSIGN_OR_RETURN(TableMetadata metadata, ReadMetadata(context, location));
  if (const Status sound = CheckSound(TableDocument::Of(metadata)); !sound) {
    return BadArgument("Cannot use {}: {}", location, sound.error().message);
  }
  return metadata;
}

// Gives the schema's id.
Result<std::string> TakePlace(const CatalogContext& context, const Place& place,
                              const std::string& location, const TableMetadata& metadata,
                              const Properties& more = {}) {
  if (!place.table.exists()) GROWLER_RETURN_IF_ERROR(place.CheckFreeFor(Relation::kTable));
  GROWLER_ASSIGN_OR_RETURN(const Stamp stamp,
                           StampFor(context, place.table, Exportable::Of(metadata)));
  Item properties = NewTableAttributes(location, context.env.NewUuid(), stamp);
  for (const Attribute& attribute : ToAttributes(more))
    properties.Set(attribute.name, attribute.value);
  GROWLER_RETURN_IF_ERROR(place.table.exists()
                              ? OverwriteTable(context, place, properties)
                              : Client(context).Enter(place.parent, place.table, properties));
  if (StampOf(place.table).subject != stamp.subject) ReportDrop(context, place.table);
  return stamp.id;
}

}  // namespace

Result<Table> CreateTable(const CatalogContext& context, const TableName& name,
                          std::string_view requested, const MakeFirst<TableMetadata>& make) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  PendingMetadataFile pending(context);
  std::optional<TableMetadata> metadata;
  Stamp stamp;
  const Status outcome = RetryRaces(context.env, [&]() -> Status {
    GROWLER_ASSIGN_OR_RETURN(const Place place, Place::Read(context, name));
    GROWLER_RETURN_IF_ERROR(place.CheckFreeFor(Relation::kTable));
    GROWLER_ASSIGN_OR_RETURN(const std::string location,
                             place.Location(requested, context.options));
    // The race that was lost may have been to a change of default_location.
    if (!metadata || metadata->location() != location) {
      GROWLER_ASSIGN_OR_RETURN(metadata, make(location));
      GROWLER_RETURN_IF_ERROR(pending.Write(*metadata, ""));
      GROWLER_ASSIGN_OR_RETURN(stamp, StampFor(context, place.table, Exportable::Of(*metadata)));
    }
    return Client(context).Enter(place.parent, place.table,
                                 NewTableAttributes(pending.location(), "", stamp));
  });
  GROWLER_RETURN_IF_ERROR(pending.Finish(outcome));
  return Table{name, pending.location(), std::move(metadata).value(), stamp.id};
}

Result<Table> RegisterTable(const CatalogContext& context, const TableName& name,
                            const std::string& location, IfTaken if_taken) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  GROWLER_ASSIGN_OR_RETURN(const TableMetadata metadata, ReadRegistrable(context, location));
  return RetryRaces(context.env, [&]() -> Result<Table> {
    GROWLER_ASSIGN_OR_RETURN(const Place place, Place::Read(context, name));
    if (if_taken == IfTaken::kFail) GROWLER_RETURN_IF_ERROR(place.CheckFreeFor(Relation::kTable));
    GROWLER_ASSIGN_OR_RETURN(std::string schema_id, TakePlace(context, place, location, metadata));
    return Table{name, location, metadata, std::move(schema_id)};
  });
}

Status RegisterAt(const CatalogContext& context, const Place& place, const std::string& location) {
  GROWLER_ASSIGN_OR_RETURN(const TableMetadata metadata, ReadRegistrable(context, location));
  GROWLER_RETURN_IF_ERROR(
      TakePlace(context, place, location, metadata, {{kTableUuid, metadata.uuid()}}));
  return {};
}

Result<Table> LoadTable(const CatalogContext& context, const TableName& name) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  return RetryRaces(context.env, [&]() -> Result<Table> {
    GROWLER_ASSIGN_OR_RETURN(const Row row, Client(context).Read(KeyOf(name)));
    return TableAt(context, name, row);
  });
}

Result<Table> UnregisterTable(const CatalogContext& context, const TableName& name) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  return RetryRaces(context.env, [&]() -> Result<Table> {
    GROWLER_ASSIGN_OR_RETURN(const Place place, Place::Read(context, name));
    GROWLER_ASSIGN_OR_RETURN(Table table, TableAt(context, name, place.table));
    GROWLER_RETURN_IF_ERROR(DropRow(context, place.table, place.parent));
    return table;
  });
}

}  // namespace growler::catalog

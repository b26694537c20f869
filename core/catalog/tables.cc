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
Status OverwriteTable(const Site& site, const Place& place, const Item& properties) {
  std::vector<TransactAction> actions{Overwrite(place.table, properties, site.env)};
  if (place.parent.exists()) {
    actions.emplace_back(RecordMove(place.parent, {}, &place.table, site.env));
  }
  return Client(site).Transact(std::move(actions));
}

Result<TableMetadata> ReadRegistrable(const Site& site, const std::string& location) {
  GROWLER_RETURN_IF_ERROR(CheckLocation(location));
  if (site.cache != nullptr) site.cache->Forget(location);
  GROWLER_ASSIGN_OR_RETURN(TableMetadata metadata, ReadMetadata(site, location));
  if (const Status sound = CheckSound(TableDocument::Of(metadata)); !sound) {
    return BadArgument("Cannot use {}: {}", location, sound.error().message);
  }
  return metadata;
}

// Gives the schema's id.
Result<std::string> TakePlace(const Site& site, const Place& place, const std::string& location,
                              const TableMetadata& metadata, const Properties& more = {}) {
  if (!place.table.exists()) GROWLER_RETURN_IF_ERROR(place.CheckFreeFor(Relation::kTable));
  GROWLER_ASSIGN_OR_RETURN(const Stamp stamp,
                           StampFor(site, place.table, Exportable::Of(metadata)));
  Item properties = NewTableAttributes(location, site.env.NewUuid(), stamp);
  for (const Attribute& attribute : ToAttributes(more))
    properties.Set(attribute.name, attribute.value);
  GROWLER_RETURN_IF_ERROR(place.table.exists()
                              ? OverwriteTable(site, place, properties)
                              : Client(site).Enter(place.parent, place.table, properties));
  if (StampOf(place.table).subject != stamp.subject) ReportDrop(site, place.table);
  return stamp.id;
}

}  // namespace

Result<Table> CreateTable(const Site& site, const TableName& name, std::string_view requested,
                          const MakeFirst<TableMetadata>& make) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  DraftFile draft(site);
  std::optional<TableMetadata> metadata;
  Stamp stamp;
  const Status outcome = RetryRaces(site.env, [&]() -> Status {
    GROWLER_ASSIGN_OR_RETURN(const Place place, Place::Read(site, name));
    GROWLER_RETURN_IF_ERROR(place.CheckFreeFor(Relation::kTable));
    GROWLER_ASSIGN_OR_RETURN(const std::string location, place.Location(requested, site.options));
    // The race that was lost may have been to a change of default_location.
    if (!metadata || metadata->location() != location) {
      GROWLER_ASSIGN_OR_RETURN(metadata, make(location));
      GROWLER_RETURN_IF_ERROR(draft.Write(*metadata, ""));
      GROWLER_ASSIGN_OR_RETURN(stamp, StampFor(site, place.table, Exportable::Of(*metadata)));
    }
    return Client(site).Enter(place.parent, place.table,
                              NewTableAttributes(draft.location(), "", stamp));
  });
  GROWLER_RETURN_IF_ERROR(draft.Finish(outcome));
  return Table{name, draft.location(), std::move(metadata).value(), stamp.id};
}

Result<Table> RegisterTable(const Site& site, const TableName& name, const std::string& location,
                            IfTaken if_taken) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  GROWLER_ASSIGN_OR_RETURN(const TableMetadata metadata, ReadRegistrable(site, location));
  return RetryRaces(site.env, [&]() -> Result<Table> {
    GROWLER_ASSIGN_OR_RETURN(const Place place, Place::Read(site, name));
    if (if_taken == IfTaken::kFail) GROWLER_RETURN_IF_ERROR(place.CheckFreeFor(Relation::kTable));
    GROWLER_ASSIGN_OR_RETURN(std::string schema_id, TakePlace(site, place, location, metadata));
    return Table{name, location, metadata, std::move(schema_id)};
  });
}

Status RegisterAt(const Site& site, const Place& place, const std::string& location) {
  GROWLER_ASSIGN_OR_RETURN(const TableMetadata metadata, ReadRegistrable(site, location));
  GROWLER_RETURN_IF_ERROR(
      TakePlace(site, place, location, metadata, {{kTableUuid, metadata.uuid()}}));
  return {};
}

Result<Table> LoadTable(const Site& site, const TableName& name) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  return RetryRaces(site.env, [&]() -> Result<Table> {
    GROWLER_ASSIGN_OR_RETURN(const Row row, Client(site).Read(KeyOf(name)));
    return TableAt(site, name, row);
  });
}

Result<Table> UnregisterTable(const Site& site, const TableName& name) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  return RetryRaces(site.env, [&]() -> Result<Table> {
    GROWLER_ASSIGN_OR_RETURN(const Place place, Place::Read(site, name));
    GROWLER_ASSIGN_OR_RETURN(Table table, TableAt(site, name, place.table));
    GROWLER_RETURN_IF_ERROR(DropRow(site, place.table, place.parent));
    return table;
  });
}

}  // namespace growler::catalog

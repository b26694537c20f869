#include "core/catalog/place.h"

#include <utility>

#include "core/base/text.h"
#include "core/catalog/metadata_files.h"
#include "core/catalog/schemas/export.h"

namespace growler::catalog {

std::vector<Item> Place::KeysFor(const TableName& name) {
  return {KeyOf(name), KeyOf(name, Relation::kView), KeyOf(name.parent)};
}

Place Place::Of(const TableName& name, std::span<Row> rows) {
  return {name, std::move(rows[0]), std::move(rows[1]), std::move(rows[2])};
}

Result<Place> Place::Read(const CatalogContext& context, const TableName& name) {
  GROWLER_ASSIGN_OR_RETURN(std::vector<Row> rows, Client(context).ReadTogether(KeysFor(name)));
  return Of(name, rows);
}

Status Place::CheckFreeFor(Relation relation) const {
  for (const Relation holder : {Relation::kTable, Relation::kView}) {
    if (!row(holder).exists()) continue;
    return Fail(ErrorCode::kAlreadyExists, "{}{} already exists: {}", NounFor(holder),
                holder == relation ? "" : " with same name", ToString(name));
  }
  if (!parent.exists()) return NoSuchNamespace(name.parent);
  return {};
}

Result<std::string> Place::Location(std::string_view requested,
                                    const CatalogOptions& options) const {
  if (!requested.empty()) return std::string(WithoutTrailingSlashes(requested));
  if (const std::string folder = PropertiesOf(parent)[kDefaultLocation]; !folder.empty()) {
    return fmt::format("{}/{}", WithoutTrailingSlashes(folder), ToFolderName(name.name));
  }
  if (options.warehouse.empty()) {
    return BadArgument(
        "Table {} has nowhere to go: give a warehouse or a location, or give its namespace a "
        "default_location",
        ToString(name));
  }
  return fmt::format("{}/{}.db/{}", WithoutTrailingSlashes(options.warehouse),
                     ToFolderName(ToString(name.parent)), ToFolderName(name.name));
}

// Only a table's commits look among the departures, as a view's have tokens.
std::vector<TransactAction> Departure(const Row& row, const Row& parent, Env& env) {
  std::vector<TransactAction> actions{Remove(row)};
  if (parent.exists() && !IsOfView(row.key))
    actions.emplace_back(RecordMove(parent, {}, &row, env));
  return actions;
}

Status DropRow(const CatalogContext& context, const Row& row, const Row& parent) {
  GROWLER_RETURN_IF_ERROR(CheckDropReportable(context, row));
  GROWLER_RETURN_IF_ERROR(Client(context).Transact(Departure(row, parent, context.env)));
  ReportDrop(context, row);
  return {};
}

Failure Unreadable(const CatalogContext& context, Relation relation, const Row& row, Error error) {
  const Pointer pointer = PointerOf(row);
  if (pointer.location.empty()) {
    return Fail(ErrorCode::kCorruption, "{} {} has no metadata_location", NounFor(relation),
                NameAt(row.key));
  }
  if (error.code == ErrorCode::kFileNotFound) {
    GROWLER_ASSIGN_OR_RETURN(const Row now, Client(context).Read(row.key));
    return PointerOf(now).version == pointer.version ? Failure(std::move(error)) : LostRace();
  }
  // The caller's argument was fine: it is what the catalog points at that is not.
  return Fail(error.code == ErrorCode::kInvalidArgument ? ErrorCode::kCorruption : error.code,
              "Cannot load {} {}. {}", ToLowerAscii(NounFor(relation)), NameAt(row.key),
              error.message);
}

Result<Table> TableAt(const CatalogContext& context, const TableName& name, const Row& row) {
  if (!row.exists()) return NoSuchTable(name);
  std::string location = PointerOf(row).location;
  Result<TableMetadata> metadata = ReadMetadata(context, location);
  if (!metadata) return Unreadable(context, Relation::kTable, row, std::move(metadata.error()));
  std::string schema_id = SchemaIdIn(row, Exportable::Of(*metadata));
  return Table{name, std::move(location), std::move(*metadata), std::move(schema_id)};
}

}  // namespace growler::catalog

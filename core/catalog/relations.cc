// What is done to tables and to views alike.
#include "core/catalog/operations.h"
#include "core/catalog/place.h"

namespace growler::catalog {
namespace {

Status TryRename(const CatalogContext& context, Relation relation, const TableName& from,
                 const TableName& to) {
  Client client(context);
  std::vector<Item> keys = Place::KeysFor(to);
  keys.insert(keys.end(), {KeyOf(from, relation), KeyOf(from.parent)});
  GROWLER_ASSIGN_OR_RETURN(std::vector<Row> rows, client.ReadTogether(keys));
  const Place place = Place::Of(to, rows);
  const Row& source = rows[Place::kRows];
  const Row& old_parent = rows[Place::kRows + 1];
  if (!source.exists()) return NoSuch(relation, from);
  for (const Relation holder : {Relation::kTable, Relation::kView}) {
    if (!place.row(holder).exists()) continue;
    return Fail(ErrorCode::kAlreadyExists, "Cannot rename {} to {}. {} already exists",
                ToString(from), ToString(to), NounFor(holder));
  }

  const Row& target = place.row(relation);
  const Item properties = PropertyAttributesOf(source);
  if (from.parent != to.parent) {
    if (!place.parent.exists()) return NoSuchNamespace(to.parent);
    return client.Enter(place.parent, target, properties, nullptr,
                        Departure(source, old_parent, context.env));
  }
  if (place.parent.exists()) {
    const Row* leaving = relation == Relation::kTable ? &source : nullptr;
    return client.Enter(place.parent, target, properties, leaving, {Remove(source)});
  }
  // Java left it without a namespace, so there is nowhere to record the move.
  return client.Transact({Remove(source), Insert(target.key, properties, context.env)});
}

}  // namespace

Status CheckExists(const CatalogContext& context, Relation relation, const TableName& name) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  GROWLER_ASSIGN_OR_RETURN(const Row row, Client(context).Read(KeyOf(name, relation)));
  if (!row.exists()) return NoSuch(relation, name);
  return {};
}

Result<std::string> Stage(const CatalogContext& context, const TableName& name,
                          std::string_view requested) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  GROWLER_ASSIGN_OR_RETURN(const Place place, Place::Read(context, name));
  GROWLER_RETURN_IF_ERROR(place.CheckFreeFor(Relation::kTable));
  return place.Location(requested, context.options);
}

Status Rename(const CatalogContext& context, Relation relation, const TableName& from,
              const TableName& to) {
  GROWLER_RETURN_IF_ERROR(CheckName(from));
  GROWLER_RETURN_IF_ERROR(CheckName(to));
  return RetryRaces(context.env, [&] { return TryRename(context, relation, from, to); });
}

Result<std::string> Drop(const CatalogContext& context, Relation relation, const TableName& name) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  Client client(context);
  return RetryRaces(context.env, [&]() -> Result<std::string> {
    GROWLER_ASSIGN_OR_RETURN(const auto rows,
                             client.ReadTogether({KeyOf(name, relation), KeyOf(name.parent)}));
    if (!rows[0].exists()) return NoSuch(relation, name);
    GROWLER_RETURN_IF_ERROR(DropRow(context, rows[0], rows[1]));
    return PointerOf(rows[0]).location;
  });
}

}  // namespace growler::catalog

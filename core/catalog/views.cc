// A view's metadata has no log of its files, by which a commit could learn its own fate. So every
// write to a view is a transaction, with a token.
#include "core/catalog/metadata_files.h"
#include "core/catalog/operations.h"
#include "core/catalog/place.h"
#include "core/catalog/schemas/export.h"

namespace growler::catalog {
namespace {

Result<View> ViewAt(const CatalogContext& context, const TableName& name, const Row& row) {
  if (!row.exists()) return NoSuch(Relation::kView, name);
  std::string location = PointerOf(row).location;
  Result<Json> metadata = ReadViewMetadata(context, location);
  if (!metadata) return Unreadable(context, Relation::kView, row, std::move(metadata.error()));
  return View{std::move(location), std::move(*metadata)};
}

Status EnterView(const CatalogContext& context, const Place& place, const std::string& location,
                 const Json& metadata) {
  GROWLER_ASSIGN_OR_RETURN(const Stamp stamp,
                           StampFor(context, place.view, Exportable::OfView(metadata)));
  return Client(context).Enter(place.parent, place.view, NewViewAttributes(location, stamp));
}

}  // namespace

Result<View> CreateView(const CatalogContext& context, const TableName& name,
                        std::string_view requested, const MakeFirst<Json>& make) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  PendingMetadataFile pending(context);
  Json metadata;
  const Status outcome = RetryRaces(context.env, [&]() -> Status {
    GROWLER_ASSIGN_OR_RETURN(const Place place, Place::Read(context, name));
    GROWLER_RETURN_IF_ERROR(place.CheckFreeFor(Relation::kView));
    GROWLER_ASSIGN_OR_RETURN(const std::string location,
                             place.Location(requested, context.options));
    if (MemberOf(metadata, "location") != location) {
      GROWLER_ASSIGN_OR_RETURN(metadata, make(location));
      GROWLER_RETURN_IF_ERROR(pending.WriteView(metadata, ""));
    }
    return EnterView(context, place, pending.location(), metadata);
  });
  GROWLER_RETURN_IF_ERROR(pending.Finish(outcome));
  return View{pending.location(), std::move(metadata)};
}

Result<View> RegisterView(const CatalogContext& context, const TableName& name,
                          const std::string& location) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  GROWLER_RETURN_IF_ERROR(CheckLocation(location));
  GROWLER_ASSIGN_OR_RETURN(Json metadata, ReadViewMetadata(context, location));
  const Status outcome = RetryRaces(context.env, [&]() -> Status {
    GROWLER_ASSIGN_OR_RETURN(const Place place, Place::Read(context, name));
    GROWLER_RETURN_IF_ERROR(place.CheckFreeFor(Relation::kView));
    return EnterView(context, place, location, metadata);
  });
  GROWLER_RETURN_IF_ERROR(outcome);
  return View{location, std::move(metadata)};
}

Result<View> LoadView(const CatalogContext& context, const TableName& name) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  return RetryRaces(context.env, [&]() -> Result<View> {
    GROWLER_ASSIGN_OR_RETURN(const Row row, Client(context).Read(KeyOf(name, Relation::kView)));
    return ViewAt(context, name, row);
  });
}

Result<View> CommitView(
    const CatalogContext& context, const TableName& name,
    const std::function<Result<std::optional<Json>>(const Json& base)>& update) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  PendingMetadataFile pending(context);
  View view;
  const Status outcome = RetryRaces(context.env, [&]() -> Status {
    pending.Discard();
    GROWLER_ASSIGN_OR_RETURN(const Row row, Client(context).Read(KeyOf(name, Relation::kView)));
    GROWLER_ASSIGN_OR_RETURN(view, ViewAt(context, name, row));
    GROWLER_ASSIGN_OR_RETURN(std::optional<Json> next, update(view.metadata));
    if (!next) return {};
    GROWLER_RETURN_IF_ERROR(pending.WriteView(*next, view.metadata_location));
    view = {pending.location(), std::move(*next)};
    GROWLER_ASSIGN_OR_RETURN(const Stamp stamp,
                             StampFor(context, row, Exportable::OfView(view.metadata)));
    return Client(context).Transact({SwapLocation(row, pending.location(), stamp, context.env)});
  });
  GROWLER_RETURN_IF_ERROR(pending.Finish(outcome));
  return view;
}

}  // namespace growler::catalog

// A view's metadata has no log of its files, by which a commit could learn its own fate. So every
// write to a view is a transaction, with a token.
#include "core/catalog/metadata_files.h"
#include "core/catalog/operations.h"
#include "core/catalog/place.h"
#include "core/catalog/schemas/export.h"

namespace growler::catalog {
namespace {

Result<View> ViewAt(const Site& site, const TableName& name, const Row& row) {
  if (!row.exists()) return NoSuch(Relation::kView, name);
  std::string location = PointerOf(row).location;
  Result<Json> metadata = ReadViewMetadata(site, location);
  if (!metadata) return Unreadable(site, Relation::kView, row, std::move(metadata.error()));
  return View{std::move(location), std::move(*metadata)};
}

Status EnterView(const Site& site, const Place& place, const std::string& location,
                 const Json& metadata) {
  GROWLER_ASSIGN_OR_RETURN(const Stamp stamp,
                           StampFor(site, place.view, Exportable::OfView(metadata)));
  return Client(site).Enter(place.parent, place.view, NewViewAttributes(location, stamp));
}

}  // namespace

Result<View> CreateView(const Site& site, const TableName& name, std::string_view requested,
                        const MakeFirst<Json>& make) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  DraftFile draft(site);
  Json metadata;
  const Status outcome = RetryRaces(site.env, [&]() -> Status {
    GROWLER_ASSIGN_OR_RETURN(const Place place, Place::Read(site, name));
    GROWLER_RETURN_IF_ERROR(place.CheckFreeFor(Relation::kView));
    GROWLER_ASSIGN_OR_RETURN(const std::string location, place.Location(requested, site.options));
    if (MemberOf(metadata, "location") != location) {
      GROWLER_ASSIGN_OR_RETURN(metadata, make(location));
      GROWLER_RETURN_IF_ERROR(draft.WriteView(metadata, ""));
    }
    return EnterView(site, place, draft.location(), metadata);
  });
  GROWLER_RETURN_IF_ERROR(draft.Finish(outcome));
  return View{draft.location(), std::move(metadata)};
}

Result<View> RegisterView(const Site& site, const TableName& name, const std::string& location) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  GROWLER_RETURN_IF_ERROR(CheckLocation(location));
  GROWLER_ASSIGN_OR_RETURN(Json metadata, ReadViewMetadata(site, location));
  const Status outcome = RetryRaces(site.env, [&]() -> Status {
    GROWLER_ASSIGN_OR_RETURN(const Place place, Place::Read(site, name));
    GROWLER_RETURN_IF_ERROR(place.CheckFreeFor(Relation::kView));
    return EnterView(site, place, location, metadata);
  });
  GROWLER_RETURN_IF_ERROR(outcome);
  return View{location, std::move(metadata)};
}

Result<View> LoadView(const Site& site, const TableName& name) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  return RetryRaces(site.env, [&]() -> Result<View> {
    GROWLER_ASSIGN_OR_RETURN(const Row row, Client(site).Read(KeyOf(name, Relation::kView)));
    return ViewAt(site, name, row);
  });
}

Result<View> CommitView(
    const Site& site, const TableName& name,
    const std::function<Result<std::optional<Json>>(const Json& base)>& update) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  DraftFile draft(site);
  View view;
  const Status outcome = RetryRaces(site.env, [&]() -> Status {
    draft.Discard();
    GROWLER_ASSIGN_OR_RETURN(const Row row, Client(site).Read(KeyOf(name, Relation::kView)));
    GROWLER_ASSIGN_OR_RETURN(view, ViewAt(site, name, row));
    GROWLER_ASSIGN_OR_RETURN(std::optional<Json> next, update(view.metadata));
    if (!next) return {};
    GROWLER_RETURN_IF_ERROR(draft.WriteView(*next, view.metadata_location));
    view = {draft.location(), std::move(*next)};
    GROWLER_ASSIGN_OR_RETURN(const Stamp stamp,
                             StampFor(site, row, Exportable::OfView(view.metadata)));
    return Client(site).Transact({SwapLocation(row, draft.location(), stamp, site.env)});
  });
  GROWLER_RETURN_IF_ERROR(draft.Finish(outcome));
  return view;
}

}  // namespace growler::catalog

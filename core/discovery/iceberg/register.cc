#include "core/discovery/iceberg/register.h"

#include <algorithm>
#include <array>

#include "core/catalog/metadata/table_document.h"
#include "core/catalog/metadata/table_versions.h"
#include "core/catalog/metadata_files.h"
#include "core/catalog/operations.h"
#include "core/catalog/place.h"

namespace growler::lake {
namespace {

// Writers spell one folder in several ways: file:/a, file:///a and /a, or s3: and s3a:.
std::string_view BareFolderOf(std::string_view location) {
  location = location.substr(0, location.rfind('/'));
  if (const std::size_t colon = location.find(":/"); colon < location.find('/'))
    location.remove_prefix(colon + 1);
  return location.substr(std::min(location.size(), location.find_first_not_of('/')));
}

std::int64_t LastSequenceNumberOf(const TableMetadata& metadata) {
  const Json& head = catalog::TableDocument::Of(metadata).head;
  return AsInteger(MemberOf(head, "last-sequence-number")).value_or(0);
}

template <typename... Args>
Failure Refused(fmt::format_string<Args...> format, Args&&... args) {
  return Fail(ErrorCode::kCommitFailed, format, std::forward<Args>(args)...);
}

Failure Tied() {
  return Refused("Its highest version is tied. Give a hint, or use growler catalog register-table");
}

// kAdvanced if `row` should be pointed at what was found.
Result<Registered> Compare(const catalog::CatalogContext& context, const TableName& name,
                           const catalog::Row& row, const IcebergPointer& found) {
  const catalog::Pointer held = PointerOf(row);
  const std::string_view held_name = LastSegmentOf(held.location);
  const std::string_view found_name = LastSegmentOf(found.location);
  if (BareFolderOf(held.location) != BareFolderOf(found.location)) {
    return Refused("The name is taken by the table at {}", held.location);
  }

  GROWLER_ASSIGN_OR_RETURN(const TableMetadata next, ReadMetadata(context, found.location));
  // The table's writer may have deleted its older files.
  const Result<Table> current = TableAt(context, name, row);
  if (!current && current.error().code != ErrorCode::kFileNotFound) return Failure(current.error());
  const std::string uuid =
      current ? current->metadata.uuid() : PropertiesOf(row)[catalog::kTableUuid];
  if (uuid != next.uuid()) {
    return Refused("The catalog's {} is of a table with another UUID, or is gone", held_name);
  }
  if (held_name == found_name) return Registered::kUnchanged;
  const std::int64_t lead = VersionInName(found_name) - VersionInName(held_name);
  if (lead < 0) return Registered::kCatalogIsAhead;
  if (found.tied && lead == 0) return Registered::kUnchanged;
  if (found.tied) return Tied();
  if (held.registration.empty() || !held.previous_location.empty()) {
    return Refused(
        "The catalog takes its commits and is at {}, so {} may be left by one that failed",
        held_name, found_name);
  }
  const auto is_held = [&](const std::string& url) { return LastSegmentOf(url) == held_name; };
  const bool follows = lead > 0 || std::ranges::any_of(catalog::EarlierLocations(next), is_held);
  if (!follows ||
      (current && LastSequenceNumberOf(next) < LastSequenceNumberOf(current->metadata))) {
    return Refused("{} does not follow the catalog's {}", found_name, held_name);
  }
  return Registered::kAdvanced;
}

Result<Registered> TryRegister(const catalog::CatalogContext& context, const TableName& name,
                               const IcebergPointer& found) {
  GROWLER_ASSIGN_OR_RETURN(const catalog::Place place, catalog::Place::Read(context, name));
  Registered outcome = Registered::kAdded;
  if (place.table.exists()) {
    GROWLER_ASSIGN_OR_RETURN(outcome, Compare(context, name, place.table, found));
    if (outcome != Registered::kAdvanced) return outcome;
  } else if (found.tied) {
    return Tied();
  } else if (!place.parent.exists()) {
    GROWLER_RETURN_IF_ERROR(catalog::EnsureNamespace(context, name.parent));
    return catalog::LostRace();
  }
  GROWLER_RETURN_IF_ERROR(catalog::RegisterAt(context, place, found.location));
  return outcome;
}

}  // namespace

std::string_view NameOf(Registered outcome) {
  return std::to_array<std::string_view>({"added", "advanced", "unchanged", "catalog-is-ahead"})
      .at(static_cast<std::size_t>(outcome));
}

TableName CatalogNameFor(std::string_view table_url, std::string_view database) {
  if (database.empty()) {
    database = LastSegmentOf(table_url.substr(0, table_url.rfind('/')));
    if (database.ends_with(".db")) database.remove_suffix(3);
  }
  TableName name{catalog::SplitLevels(database), std::string(LastSegmentOf(table_url))};
  std::erase(name.parent, "");
  if (name.parent.empty()) name.parent = {"default"};
  std::ranges::replace(name.name, '.', '_');
  return name;
}

Result<Registered> RegisterFound(const catalog::CatalogContext& context, const TableName& name,
                                 const IcebergPointer& found) {
  GROWLER_RETURN_IF_ERROR(catalog::CheckName(name));
  if (found.hint_failed) return Refused("Its hint cannot be used, so its current file is a guess");
  return catalog::RetryRaces(context.env, [&] { return TryRegister(context, name, found); });
}

}  // namespace growler::lake

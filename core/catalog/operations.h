// All that the catalog does. growler::Catalog and the REST routes each offer a part of it, and
// catalog.h states the promises and the errors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/catalog/catalog_context.h"
#include "core/catalog/rows.h"
#include "core/codec/json.h"

namespace growler::catalog {

struct Place;

// namespaces.cc

Status Initialize(const CatalogContext& context);
Status CreateNamespace(const CatalogContext& context, const Namespace& name,
                       const Properties& properties);
// Makes each of its levels that is missing.
Status EnsureNamespace(const CatalogContext& context, const Namespace& name);
Result<Properties> LoadNamespace(const CatalogContext& context, const Namespace& name);
// Returns the properties as they were before.
Result<Properties> UpdateNamespace(const CatalogContext& context, const Namespace& name,
                                   const PropertyChanges& changes);
Status DropNamespace(const CatalogContext& context, const Namespace& name);

// listings.cc

struct Paging {
  std::string after;                  // The `next` of the page before, or nothing.
  std::optional<std::int32_t> limit;  // Positive.
};

struct Listing {
  std::vector<std::string> names;  // Within the parent, in order.
  std::string next;                // Empty on the last page.
};

Result<Listing> ListNamespaces(const CatalogContext& context, const Namespace& parent,
                               const Paging& paging);
Result<Listing> ListRelations(const CatalogContext& context, Relation relation,
                              const Namespace& parent, const Paging& paging);

// relations.cc

Status CheckExists(const CatalogContext& context, Relation relation, const TableName& name);
// Where a table of that name would go, if the name is free.
Result<std::string> Stage(const CatalogContext& context, const TableName& name,
                          std::string_view requested);
Status Rename(const CatalogContext& context, Relation relation, const TableName& from,
              const TableName& to);
// Returns the last metadata file.
Result<std::string> Drop(const CatalogContext& context, Relation relation, const TableName& name);

// tables.cc

// Each is asked again after a lost race.
template <typename Metadata>
using MakeFirst = std::function<Result<Metadata>(std::string_view location)>;

// `requested` is the table's location, or empty for the usual one.
Result<Table> CreateTable(const CatalogContext& context, const TableName& name,
                          std::string_view requested, const MakeFirst<TableMetadata>& make);
enum class IfTaken : std::uint8_t { kFail, kOverwrite };
Result<Table> RegisterTable(const CatalogContext& context, const TableName& name,
                            const std::string& location, IfTaken if_taken);
// A property of the item that RegisterAt writes, which outlasts the table's file.
inline constexpr const char* kTableUuid = "table_uuid";
// Adds or overwrites, if `place` is still as it was read. Or else LostRace().
Status RegisterAt(const CatalogContext& context, const Place& place, const std::string& location);
Result<Table> LoadTable(const CatalogContext& context, const TableName& name);
// Drops it, and returns it as it last was.
Result<Table> UnregisterTable(const CatalogContext& context, const TableName& name);

// commits.cc

Result<Table> CommitTable(const CatalogContext& context, const Table& base,
                          const TableMetadata& metadata);

// A transaction reads three items for each table that it creates, and DynamoDB allows 100.
inline constexpr std::size_t kMaxTablesInCommit = 32;

// It has one of the two functions.
struct TableChange {
  TableName name;
  MakeFirst<TableMetadata> create;
  // Gives nothing to leave the table as it is.
  std::function<Result<std::optional<TableMetadata>>(const Table& base)> update;
  // From ExportAhead. kCommitFailed if it does not fit what `update` gives.
  std::optional<Stamp> stamp;
};

// For a commit whose files must hold the id: exports `schema`, which is to follow `base`.
// kCommitFailed if the table has moved on.
Result<Stamp> ExportAhead(const CatalogContext& context, const Table& base, const Json& schema);

// All or none, each on top of what is current at that moment.
Result<std::vector<Table>> CommitTables(const CatalogContext& context,
                                        std::span<const TableChange> changes);

// views.cc

struct View {
  std::string metadata_location;
  Json metadata;
};

Result<View> CreateView(const CatalogContext& context, const TableName& name,
                        std::string_view requested, const MakeFirst<Json>& make);
Result<View> RegisterView(const CatalogContext& context, const TableName& name,
                          const std::string& location);
Result<View> LoadView(const CatalogContext& context, const TableName& name);
Result<View> CommitView(const CatalogContext& context, const TableName& name,
                        const std::function<Result<std::optional<Json>>(const Json& base)>& update);

// purge.cc

// Deletes the files of a dropped table, by following its manifests. Returns why any were left.
std::vector<std::string> Purge(const CatalogContext& context, const std::string& metadata_location);

}  // namespace growler::catalog

#include <algorithm>
#include <map>
#include <set>

#include "core/catalog/metadata/table_document.h"
#include "core/catalog/metadata/table_versions.h"
#include "core/catalog/metadata_cache.h"
#include "core/catalog/metadata_files.h"
#include "core/catalog/operations.h"
#include "core/catalog/place.h"
#include "core/catalog/schemas/export.h"
#include "core/catalog/swap.h"

namespace growler::catalog {
namespace {

void TidyAfterCommit(const CatalogContext& context, const TableMetadata& base,
                     const TableMetadata& next) {
  // The base itself stays cached, for a load that read the pointer just before the swap.
  const Entries& log = TableDocument::Of(base).metadata_log;
  if (context.cache != nullptr && !log.empty()) context.cache->Forget(log.back()->metadata_file);
  for (const std::string& location : ObsoleteLocations(base, next)) {
    std::ignore = context.files.Delete(location);  // The commit stands, whatever is left over.
  }
}

// Reading first refuses a stale base for certain, however long ago it went stale.
Result<Row> ReadBase(const CatalogContext& context, const Table& base) {
  GROWLER_ASSIGN_OR_RETURN(Row row, Client(context).Read(KeyOf(base.name)));
  if (!row.exists()) return NoSuchTable(base.name);
  if (const std::string current = PointerOf(row).location; current != base.metadata_location) {
    return StaleBase(base.name, base.metadata_location, current);
  }
  return row;
}

// One table's part in a commit. Each attempt fills it in afresh.
struct Share {
  const TableChange* change;
  PendingMetadataFile pending;
  Place place;  // Only its `table`, unless the change creates it.
  std::optional<Table> base;
  std::optional<TableMetadata> next;
  Stamp stamp;
};

class Transaction {
 public:
  Transaction(const CatalogContext& context, std::span<const TableChange> changes)
      : context_(context) {
    for (const TableChange& change : changes)
      shares_.push_back({&change, PendingMetadataFile(context)});
  }

  Result<std::vector<Table>> Run() {
    const Status outcome = RetryRaces(context_.env, [this] { return Attempt(); });
    for (Share& share : shares_) std::ignore = share.pending.Finish(outcome);
    GROWLER_RETURN_IF_ERROR(outcome);
    std::vector<Table> tables;
    tables.reserve(shares_.size());
    for (const Share& share : shares_) {
      if (share.base && share.next) TidyAfterCommit(context_, share.base->metadata, *share.next);
      tables.push_back(share.next ? Table{share.change->name, share.pending.location(), *share.next,
                                          share.stamp.id}
                                  : share.base.value());
    }
    return tables;
  }

 private:
  Status Attempt() {
    for (Share& share : shares_) share.pending.Discard();
    GROWLER_RETURN_IF_ERROR(ReadRows());
    for (Share& share : shares_) GROWLER_RETURN_IF_ERROR(Decide(share));
    if (std::ranges::none_of(shares_, [](const Share& share) { return share.next.has_value(); })) {
      return {};
    }
    for (Share& share : shares_) {
      if (!share.next) continue;
      GROWLER_RETURN_IF_ERROR(
          share.pending.Write(*share.next, share.base ? share.base->metadata_location : ""));
    }
    for (Share& share : shares_) {
      if (share.next) GROWLER_RETURN_IF_ERROR(Export(share));
    }
    const Share& first = shares_.front();
    if (shares_.size() > 1 || !first.base) return WriteRows();
    return Swap(context_, first.change->name, first.place.table, first.pending.location(),
                first.stamp);
  }

  Status ReadRows() {
    std::vector<Item> keys;
    for (const Share& share : shares_) {
      const TableName& name = share.change->name;
      std::ranges::move(share.change->create ? Place::KeysFor(name) : std::vector{KeyOf(name)},
                        std::back_inserter(keys));
    }
    GROWLER_ASSIGN_OR_RETURN(std::vector<Row> rows, client_.ReadTogether(keys));
    std::span<Row> rest = rows;
    for (Share& share : shares_) {
      const bool creates = share.change->create != nullptr;
      share.place =
          creates ? Place::Of(share.change->name, rest) : Place{.table = std::move(rest[0])};
      rest = rest.subspan(creates ? Place::kRows : 1);
    }
    return {};
  }

  Status Decide(Share& share) {
    const TableChange& change = *share.change;
    if (!change.create) {
      GROWLER_ASSIGN_OR_RETURN(share.base, TableAt(context_, change.name, share.place.table));
      GROWLER_ASSIGN_OR_RETURN(share.next, change.update(*share.base));
      return {};
    }
    if (share.place.table.exists()) {
      return Fail(ErrorCode::kCommitFailed, "Requirement failed: table already exists");
    }
    GROWLER_RETURN_IF_ERROR(share.place.CheckFreeFor(Relation::kTable));
    GROWLER_ASSIGN_OR_RETURN(const std::string location,
                             share.place.Location("", context_.options));
    GROWLER_ASSIGN_OR_RETURN(share.next, change.create(location));
    return {};
  }

  Status Export(Share& share) {
    const Exportable next = Exportable::Of(share.next.value());
    const std::optional<Stamp>& ahead = share.change->stamp;
    if (ahead && ahead->digest != next.digest()) {
      return Fail(ErrorCode::kCommitFailed, "Other writers keep changing how {} is exported",
                  ToString(share.change->name));
    }
    if (ahead && !ahead->id.empty()) {
      share.stamp = *ahead;
      return {};
    }
    GROWLER_ASSIGN_OR_RETURN(share.stamp, StampFor(context_, share.place.table, next));
    return {};
  }

  Status WriteRows() {
    struct Entrance {
      const Row* parent = nullptr;
      std::vector<Item> keys;
    };
    std::map<Namespace, Entrance> entrances;
    std::vector<TransactAction> actions;
    for (const Share& share : shares_) {
      const Row& row = share.place.table;
      if (!share.next) {
        actions.emplace_back(RequireUnchanged(row));
      } else if (share.base) {
        actions.emplace_back(
            SwapLocation(row, share.pending.location(), share.stamp, context_.env));
      } else {
        actions.emplace_back(Insert(
            row.key, NewTableAttributes(share.pending.location(), "", share.stamp), context_.env));
        Entrance& entrance = entrances[share.change->name.parent];
        entrance.parent = &share.place.parent;
        entrance.keys.push_back(row.key);
      }
    }
    for (const auto& [name, entrance] : entrances) {
      GROWLER_RETURN_IF_ERROR(CheckMarkerFits(entrance.keys));
      GROWLER_RETURN_IF_ERROR(client_.AwaitMarkedChildren(*entrance.parent));
      actions.emplace_back(RecordMove(*entrance.parent, entrance.keys, nullptr, context_.env));
    }
    return client_.Transact(std::move(actions));
  }

  const CatalogContext& context_;
  Client client_{context_};
  std::vector<Share> shares_;
};

}  // namespace

Result<Table> CommitTable(const CatalogContext& context, const Table& base,
                          const TableMetadata& metadata) {
  GROWLER_RETURN_IF_ERROR(CheckName(base.name));
  GROWLER_ASSIGN_OR_RETURN(TableMetadata next, NextMetadata(base, metadata, context.env));
  PendingMetadataFile pending(context);
  Stamp stamp;
  const Status outcome = RetryRaces(context.env, [&]() -> Status {
    GROWLER_ASSIGN_OR_RETURN(const Row row, ReadBase(context, base));
    if (pending.location().empty())
      GROWLER_RETURN_IF_ERROR(pending.Write(next, base.metadata_location));
    GROWLER_ASSIGN_OR_RETURN(stamp, StampFor(context, row, Exportable::Of(next)));
    return Swap(context, base.name, row, pending.location(), stamp);
  });
  GROWLER_RETURN_IF_ERROR(pending.Finish(outcome));
  TidyAfterCommit(context, base.metadata, next);
  return Table{base.name, pending.location(), std::move(next), stamp.id};
}

Result<Stamp> ExportAhead(const CatalogContext& context, const Table& base, const Json& schema) {
  Exportable next = Exportable::Of(base.metadata);
  next.schema = &schema;
  if (next.digest().empty()) return Stamp();
  GROWLER_ASSIGN_OR_RETURN(const Row row, ReadBase(context, base));
  return StampFor(context, row, next);
}

Result<std::vector<Table>> CommitTables(const CatalogContext& context,
                                        std::span<const TableChange> changes) {
  if (changes.size() > kMaxTablesInCommit) {
    return BadArgument("A transaction may change {} tables, but this one has {}",
                       kMaxTablesInCommit, changes.size());
  }
  std::set<TableName> names;
  for (const TableChange& change : changes) {
    GROWLER_RETURN_IF_ERROR(CheckName(change.name));
    if (names.insert(change.name).second) continue;
    return BadArgument("A transaction may name a table once, but has {} twice",
                       ToString(change.name));
  }
  return Transaction(context, changes).Run();
}

}  // namespace growler::catalog

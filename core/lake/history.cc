#include "core/lake/history.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "core/catalog/metadata/table_document.h"

namespace growler::lake {
namespace {

using catalog::AsInteger;
using catalog::AsText;
using catalog::Json;
using catalog::MemberOf;
using catalog::TableDocument;

std::int64_t CountIn(const Json& summary, const char* key) {
  const std::string_view text = AsText(MemberOf(summary, key));
  std::int64_t count = 0;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return std::clamp<std::int64_t>(count, 0, std::int64_t{1} << 61);
}

Snapshot SnapshotOfEntry(const catalog::Entry& entry) {
  const Json json = catalog::ParseJson(entry.text).value_or(Json());
  const Json& summary = MemberOf(json, "summary");
  Snapshot snapshot{.id = entry.snapshot_id,
                    .parent_id = AsInteger(MemberOf(json, "parent-snapshot-id")),
                    .sequence_number = entry.sequence_number,
                    .time = entry.time,
                    .schema_id = AsInteger(MemberOf(json, "schema-id")),
                    .manifest_list = std::string(AsText(MemberOf(json, "manifest-list"))),
                    .operation = std::string(AsText(MemberOf(summary, "operation"))),
                    .ledger = std::string(AsText(MemberOf(summary, kLedgerKey))),
                    .first_ordinal = CountIn(summary, kFirstOrdinalKey),
                    .changes = CountIn(summary, kChangesKey)};
  if (!snapshot.ledger.empty()) return snapshot;
  snapshot.changes = snapshot.operation == "append" ? CountIn(summary, "added-records") : 0;
  snapshot.first_ordinal = CountIn(summary, "total-records") - snapshot.changes;
  return snapshot;
}

}  // namespace

std::optional<std::int64_t> CurrentSnapshotId(const TableMetadata& metadata) {
  return AsInteger(MemberOf(TableDocument::Of(metadata).Ref("main"), "snapshot-id"));
}

std::optional<Snapshot> CurrentSnapshot(const TableMetadata& metadata) {
  const std::optional<std::int64_t> id = CurrentSnapshotId(metadata);
  for (const catalog::SharedEntry& entry : TableDocument::Of(metadata).snapshots) {
    if (entry->snapshot_id == id) return SnapshotOfEntry(*entry);
  }
  return std::nullopt;
}

std::vector<Snapshot> AllSnapshots(const TableMetadata& metadata) {
  std::vector<Snapshot> snapshots;
  for (const catalog::SharedEntry& entry : TableDocument::Of(metadata).snapshots) {
    snapshots.push_back(SnapshotOfEntry(*entry));
  }
  return snapshots;
}

std::vector<Snapshot> Ancestry(const TableMetadata& metadata, std::optional<std::int64_t> stop) {
  std::map<std::int64_t, const catalog::Entry*> unvisited;
  for (const catalog::SharedEntry& entry : TableDocument::Of(metadata).snapshots) {
    unvisited[entry->snapshot_id] = entry.get();
  }
  std::vector<Snapshot> line;
  for (auto id = CurrentSnapshotId(metadata); id && id != stop && unvisited.contains(*id);) {
    id = line.emplace_back(SnapshotOfEntry(*unvisited.extract(*id).mapped())).parent_id;
  }
  std::ranges::reverse(line);
  return line;
}

}  // namespace growler::lake

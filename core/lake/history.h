// A table's snapshots, whoever wrote them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "growler/table_metadata.h"

namespace growler::lake {

// Keys of a snapshot's summary.
inline constexpr const char* kLedgerKey = "growler.ledger";
inline constexpr const char* kFirstOrdinalKey = "growler.first-ordinal";
inline constexpr const char* kChangesKey = "growler.changes";

struct Snapshot {
  std::int64_t id = 0;
  std::optional<std::int64_t> parent_id;
  std::int64_t sequence_number = 0;
  std::int64_t time = 0;
  std::optional<std::int64_t> schema_id;
  std::string manifest_list;
  std::string operation;
  std::string ledger;  // Empty if another engine wrote it.
  // Another engine's are right only for a table that has seen nothing but appends.
  std::int64_t first_ordinal = 0;
  std::int64_t changes = 0;
  std::string malformed;  // What is wrong with the counts in its summary, if anything.
};

std::optional<std::int64_t> CurrentSnapshotId(const TableMetadata& metadata);
std::optional<Snapshot> CurrentSnapshot(const TableMetadata& metadata);
std::vector<Snapshot> AllSnapshots(const TableMetadata& metadata);
// The current snapshot and those before it, oldest first, back to one that is missing or is `stop`.
std::vector<Snapshot> Ancestry(const TableMetadata& metadata,
                               std::optional<std::int64_t> stop = std::nullopt);

}  // namespace growler::lake

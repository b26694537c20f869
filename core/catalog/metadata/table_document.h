// What lies behind a TableMetadata.
//
// The three lists that grow with every commit are kept as text, entry by entry, and shared between
// a table's versions. So a commit parses and prints only what it changes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/codec/json.h"
#include "growler/table_metadata.h"

namespace growler::catalog {

inline constexpr int kDefaultFormatVersion = 2;
inline constexpr int kMaxFormatVersion = 3;
inline constexpr std::int64_t kNoSnapshotId = -1;
inline constexpr std::int64_t kFirstPartitionId = 1000;

// A snapshot, or a line of either log.
struct Entry {
  std::string text;
  std::size_t values = 0;
  std::int64_t snapshot_id = 0;
  std::int64_t time = 0;
  std::int64_t sequence_number = 0;
  std::optional<std::int64_t> parent_id;
  std::string metadata_file;
};

using SharedEntry = std::shared_ptr<const Entry>;
using Entries = std::vector<SharedEntry>;

Result<SharedEntry> SnapshotEntry(const Json& snapshot);
SharedEntry SnapshotLogEntry(std::int64_t snapshot_id, std::int64_t time);
SharedEntry MetadataLogEntry(const std::string& file, std::int64_t time);

struct TableDocument {
  Json head;  // All but the three lists.
  Entries snapshots;
  Entries snapshot_log;
  Entries metadata_log;
  std::vector<std::int64_t> snapshot_ids;  // Sorted.
  bool known_sound = false;                // CheckSound has passed it.
  std::string head_text;                   // Set by Seal.

  static const TableDocument& Of(const TableMetadata& metadata) { return *metadata.document_; }
  static TableMetadata Seal(TableDocument document);

  [[nodiscard]] int format_version() const;
  [[nodiscard]] bool HasSnapshot(const Json& id) const;
  // Null if it is missing.
  [[nodiscard]] const Json* current_schema() const;
  // The snapshot that a branch or tag is at, and its type. Null if there is no such ref.
  [[nodiscard]] Json Ref(const std::string& name) const;

  // These need a sealed document.
  [[nodiscard]] Extent extent() const;
  void AppendJson(std::string& out) const;
  // Leaves out the snapshots that no ref is at.
  void AppendJsonOfRefs(std::string& out) const;
};

// Checks only what is needed to read the table.
Result<TableDocument> ParseTableDocument(Json json);

// Adds the members that format version 1 may leave out.
void SpellOutDefaults(TableDocument& document);

}  // namespace growler::catalog

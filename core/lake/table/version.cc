#include "core/lake/table/version.h"

#include <algorithm>
#include <utility>

#include "core/base/retry.h"
#include "core/catalog/metadata/table_document.h"
#include "core/catalog/operations.h"
#include "core/codec/avro.h"
#include "core/lake/rows/iceberg_json.h"
#include "core/lake/table/history.h"

namespace growler::lake {
namespace {

template <typename T>
Result<T> Naming(std::string_view url, Result<T> result) {
  if (result) return result;
  return Fail(ErrorCode::kCorruption, "Cannot read {}: {}", url, result.error().message);
}

Failure WrittenByAnother(const Table& table, const Snapshot& current) {
  std::string remedy = "Ingest into a new table";
  for (const Snapshot& snapshot : Ancestry(table.metadata)) {
    if (!snapshot.state.empty()) remedy = fmt::format("Roll it back to snapshot {}", snapshot.id);
  }
  return BadArgument(
      "Another engine wrote snapshot {} of {}, so its indexes no longer fit its files. {}",
      current.id, ToString(table.name), remedy);
}

// Expiry may have deleted the files of a version that is no longer current.
bool MayBeLostRace(ErrorCode code) {
  return code == ErrorCode::kCommitFailed || code == ErrorCode::kOutcomeUnknown ||
         code == ErrorCode::kTransactionConflict || code == ErrorCode::kFileNotFound;
}

}  // namespace

std::string Version::Extra(std::string_view name) const {
  return fmt::format("{}/{}", extras, name);
}

Result<Version> VersionWithoutSnapshotState(Table table) {
  const catalog::TableDocument& document = catalog::TableDocument::Of(table.metadata);
  const std::string name = ToString(table.name);
  const Properties properties = table.metadata.properties();
  const auto stored = properties.find(kSettingsProperty);
  const auto extras = properties.find(catalog::kExtrasProperty);
  if (stored == properties.end() || extras == properties.end()) {
    return BadArgument("Table {} was not made by growler lake ingest", name);
  }
  Layout layout;
  GROWLER_ASSIGN_OR_RETURN(layout.last_id,
                           Int32At(document.head, "The table metadata", "last-column-id"));
  GROWLER_ASSIGN_OR_RETURN(layout.settings, Naming(fmt::format("the property {}", stored->first),
                                                   ParseSettings(stored->second)));
  GROWLER_ASSIGN_OR_RETURN(layout.fields, FieldsOfSchema(*document.current_schema()));
  if (document.format_version() != 2 || MemberOf(document.head, "default-spec-id") != 0 ||
      !layout.Resolve()) {
    return BadArgument("Another engine changed the key, the partitions or the format version of {}",
                       name);
  }
  return Version{std::move(table), std::move(layout), std::make_shared<SnapshotState>(),
                 extras->second};
}

Result<Version> LoadVersion(const LakeContext& lake) {
  GROWLER_ASSIGN_OR_RETURN(Table table, catalog::LoadTable(lake.context, lake.table));
  GROWLER_ASSIGN_OR_RETURN(Version version, VersionWithoutSnapshotState(std::move(table)));
  const std::optional<Snapshot> current = CurrentSnapshot(version.table.metadata);
  if (!current) return version;
  if (current->state.empty()) return WrittenByAnother(version.table, *current);
  GROWLER_ASSIGN_OR_RETURN(SnapshotState state, ReadSnapshotState(lake, current->state));
  version.state = std::make_shared<SnapshotState>(std::move(state));
  return version;
}

Result<SnapshotState> ReadSnapshotState(const LakeContext& lake, const std::string& url) {
  GROWLER_ASSIGN_OR_RETURN(const std::string text, lake.context.files.Read(url));
  return Naming(url, ParseSnapshotState(text));
}

// It goes on for as long as somebody gets a commit in.
Status UntilSettled(const LakeContext& lake, const std::function<Status()>& attempt) {
  constexpr RetryPolicy kWithoutProgress{
      .max_tries = 5, .first_ceiling = Duration(40), .last_ceiling = Duration(40)};
  std::string seen;
  for (Backoff backoff(lake.context.env, kWithoutProgress);;) {
    Status status = attempt();
    if (status || !MayBeLostRace(status.error().code)) return status;
    const Result<Table> now = catalog::LoadTable(lake.context, lake.table);
    const bool moved = now && std::exchange(seen, now->metadata_location) != now->metadata_location;
    if (moved) backoff = Backoff(lake.context.env, kWithoutProgress);
    if (!backoff.Wait()) return status;
  }
}

// Iceberg reserves these ids, so that no column has one.
std::vector<Field> DeleteFields() {
  return {{2147483546, "file_path", {TypeKind::kString}, true},
          {2147483545, "pos", {TypeKind::kLong}, true}};
}

std::vector<Field> ChangelogFields(std::span<const Field> columns, bool stamped) {
  std::vector<Field> fields{{2147483543, kChangeType, {TypeKind::kString}, true},
                            {2147483542, kChangeOrdinal, {TypeKind::kLong}, true}};
  if (stamped) fields.push_back({2147483500, kChangeSchemaId, {TypeKind::kString}});
  fields.insert(fields.end(), columns.begin(), columns.end());
  return fields;
}

Result<Rows> ReadRows(const LakeContext& lake, const std::string& url,
                      std::span<const Field> fields, std::span<const std::uint32_t> positions) {
  GROWLER_ASSIGN_OR_RETURN(const std::string bytes, lake.context.files.Read(url));
  GROWLER_ASSIGN_OR_RETURN(Rows rows, Naming(url, lake.format.Decode(bytes, fields, positions)));
  if (positions.empty() || rows.size() == positions.size()) return rows;
  return Fail(ErrorCode::kCorruption, "{} lacks rows that its index names", url);
}

Result<Rows> ReadAllRows(const LakeContext& lake, const Layout& layout, const FileRecord& file) {
  GROWLER_ASSIGN_OR_RETURN(Rows rows, ReadRows(lake, file.url, layout.fields));
  if (std::cmp_equal(rows.size(), file.rows)) return rows;
  return Fail(ErrorCode::kCorruption, "{} has {} rows, not {}", file.url, rows.size(), file.rows);
}

Result<IndexFile> ReadIndex(const LakeContext& lake, const Version& version,
                            const std::string& name) {
  const std::string url = version.Extra(name);
  GROWLER_ASSIGN_OR_RETURN(std::string bytes, lake.context.files.Read(url));
  return Naming(url, IndexFile::Parse(std::move(bytes)));
}

Result<std::vector<std::string>> NamedIn(const LakeContext& lake,
                                         const std::vector<std::string>& files,
                                         std::int64_t field) {
  std::vector<std::string> all;
  for (const std::string& url : files) {
    GROWLER_ASSIGN_OR_RETURN(const std::string bytes, lake.context.files.Read(url));
    const auto named = StringsInAvro(bytes, field);
    if (!named)
      return Fail(ErrorCode::kCorruption, "Cannot read {}: {}", url, named.error().message);
    all.insert(all.end(), named->begin(), named->end());
  }
  return all;
}

Status ReadDeletes(const LakeContext& lake, const FileRecord& deletes, DeadRows& dead) {
  GROWLER_ASSIGN_OR_RETURN(const Rows rows, ReadRows(lake, deletes.url, DeleteFields()));
  auto file = dead.end();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::string_view row = rows[i];
    const std::string_view url = TakeCell(row).value();
    if (file == dead.end() || file->first != url) file = dead.find(url);
    const auto position = NumberIn<std::uint64_t>(TakeCell(row).value());
    if (file != dead.end() && position < file->second.size()) file->second[position] = true;
  }
  return {};
}

Result<DeadRows> DeadRowsOf(const LakeContext& lake, std::span<const FileRecord> bucket) {
  DeadRows dead;
  for (const FileRecord& file : bucket) {
    if (!file.deletes) dead[file.url].resize(static_cast<std::size_t>(file.rows));
  }
  for (const FileRecord& file : bucket) {
    if (file.deletes) GROWLER_RETURN_IF_ERROR(ReadDeletes(lake, file, dead));
  }
  return dead;
}

}  // namespace growler::lake

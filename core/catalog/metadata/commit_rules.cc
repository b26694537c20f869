#include "core/catalog/metadata/commit_rules.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/base/text.h"
#include "core/catalog/metadata/names.h"
#include "core/catalog/metadata/transforms.h"
#include "core/catalog/metadata/values.h"

namespace growler::catalog {
namespace {

// All that CheckLayout looks at.
constexpr std::array kLayoutMembers{
    "format-version", "last-column-id",  "last-partition-id",    "current-schema-id",
    "schema",         "schemas",         "default-spec-id",      "partition-spec",
    "sort-orders",    "partition-specs", "default-sort-order-id"};

// Fails if `number` is above the metadata's `counter`, which may be absent.
Status CheckCounted(const Json& head, const char* counter, std::int64_t number) {
  const std::optional<std::int64_t> last = AsInteger(MemberOf(head, counter));
  if (!last || number <= *last) return {};
  return BadArgument("The table metadata has {} {}, but uses {}", counter, *last, number);
}

Result<CheckedSchema> CheckStoredSchema(const TableDocument& document, const Json& schema) {
  GROWLER_ASSIGN_OR_RETURN(CheckedSchema checked, CheckSchema(schema, ColumnIds::kKept));
  if (document.format_version() < 3 && !checked.needs_version_3.empty()) {
    return BadArgument("The table has format version {}, which lacks {}", document.format_version(),
                       checked.needs_version_3);
  }
  GROWLER_RETURN_IF_ERROR(CheckCounted(document.head, "last-column-id", checked.last_column_id));
  return checked;
}

// Returns the current schema's columns.
Result<Columns> CheckSchemas(const TableDocument& document) {
  GROWLER_RETURN_IF_ERROR(CheckDistinctIds(document.head, "schemas", "schema-id"));
  const Json* current = document.current_schema();
  for (const Json& schema : MemberOf(document.head, "schemas")) {
    if (&schema != current) GROWLER_RETURN_IF_ERROR(CheckStoredSchema(document, schema));
  }
  GROWLER_ASSIGN_OR_RETURN(CheckedSchema checked, CheckStoredSchema(document, *current));
  GROWLER_RETURN_IF_ERROR(checked.writable);
  return std::move(checked.columns);
}

Status CheckSpec(const TableDocument& document, const Json& fields, const Columns* columns) {
  const Presence ids = document.format_version() == 1 ? Presence::kOptional : Presence::kRequired;
  GROWLER_RETURN_IF_ERROR(CheckPartitionFields(fields, ids, columns));
  for (const Json& field : fields) {
    const std::int64_t id = AsInteger(MemberOf(field, "field-id")).value_or(0);
    GROWLER_RETURN_IF_ERROR(CheckCounted(document.head, "last-partition-id", id));
  }
  return {};
}

Status CheckLayout(const TableDocument& document) {
  const Json& head = document.head;
  GROWLER_ASSIGN_OR_RETURN(const Columns columns, CheckSchemas(document));
  if (!head.contains("partition-specs")) {
    GROWLER_RETURN_IF_ERROR(CheckSpec(document, head.at("partition-spec"), &columns));
  }
  GROWLER_RETURN_IF_ERROR(CheckDistinctIds(head, "partition-specs", "spec-id"));
  for (const Json& spec : MemberOf(head, "partition-specs")) {
    GROWLER_RETURN_IF_ERROR(CheckMember(spec, "A partition spec", "fields", JsonKind::kArray));
    const bool is_default = spec.at("spec-id") == head.at("default-spec-id");
    GROWLER_RETURN_IF_ERROR(
        CheckSpec(document, spec.at("fields"), is_default ? &columns : nullptr));
  }
  GROWLER_RETURN_IF_ERROR(CheckPartitionNames(MemberOf(head, "partition-specs"), columns));
  GROWLER_RETURN_IF_ERROR(CheckDistinctIds(head, "sort-orders", "order-id"));
  for (const Json& order : MemberOf(head, "sort-orders")) {
    GROWLER_RETURN_IF_ERROR(CheckMember(order, "A sort order", "fields", JsonKind::kArray));
    const bool is_default = order.at("order-id") == head.at("default-sort-order-id");
    GROWLER_RETURN_IF_ERROR(CheckSortFields(order.at("fields"), is_default ? &columns : nullptr));
  }
  return {};
}

Status CheckSnapshots(const TableDocument& document) {
  const auto twin = std::ranges::adjacent_find(document.snapshot_ids);
  if (twin != document.snapshot_ids.end()) {
    return BadArgument("Two snapshots have snapshot-id {}", *twin);
  }
  std::int64_t highest = 0;
  for (const SharedEntry& snapshot : document.snapshots) {
    highest = std::max(highest, snapshot->sequence_number);
  }
  GROWLER_RETURN_IF_ERROR(CheckCounted(document.head, "last-sequence-number", highest));

  for (const auto& [name, ref] : MemberOf(document.head, "refs").items()) {
    GROWLER_RETURN_IF_ERROR(CheckRef(name, ref));
    const Json& id = ref.at("snapshot-id");
    if (!document.HasSnapshot(id)) {
      return BadArgument("The ref '{}' has snapshot-id {}, which is not among the snapshots", name,
                         id.dump());
    }
    if (name == "main" && id != MemberOf(document.head, "current-snapshot-id")) {
      return BadArgument("The ref 'main' must be at the current snapshot, not at {}", id.dump());
    }
  }
  return {};
}

// Java cannot load a table whose times run backwards by more than a minute.
Status CheckTimes(const Entries& log, std::string_view name, std::int64_t last_updated) {
  constexpr std::uint64_t kToleratedMilliseconds = 60'000;
  for (std::size_t i = 0; i < log.size(); ++i) {
    const std::int64_t time = log[i]->time;
    const std::int64_t next = i + 1 < log.size() ? log[i + 1]->time : last_updated;
    const auto fall = static_cast<std::uint64_t>(time) - static_cast<std::uint64_t>(next);
    if (next >= time || fall < kToleratedMilliseconds) continue;
    return BadArgument(
        "{} has the time {} ms, but {} is {} ms, a minute or more earlier. Is a clock wrong?", name,
        time, i + 1 < log.size() ? "the next entry's" : "the table's", next);
  }
  return {};
}

Status CheckIntegers(const Json& object, std::string_view owner,
                     std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    GROWLER_RETURN_IF_ERROR(CheckMember(object, owner, key, JsonKind::kInteger));
  }
  return {};
}

Status CheckBlobs(const Json& file) {
  constexpr std::string_view kFile = "A statistics file";
  constexpr std::string_view kBlob = "An entry of blob-metadata";
  GROWLER_RETURN_IF_ERROR(CheckIntegers(file, kFile, {"file-footer-size-in-bytes"}));
  GROWLER_RETURN_IF_ERROR(CheckMember(file, kFile, "blob-metadata", JsonKind::kArray));
  for (const Json& blob : file.at("blob-metadata")) {
    GROWLER_RETURN_IF_ERROR(TextAt(blob, kBlob, "type"));
    GROWLER_RETURN_IF_ERROR(CheckIntegers(blob, kBlob, {"snapshot-id", "sequence-number"}));
    GROWLER_RETURN_IF_ERROR(IntegersAt(blob, kBlob, "fields"));
    GROWLER_RETURN_IF_ERROR(PropertiesAt(blob, kBlob, "properties", Presence::kOptional));
  }
  return {};
}

// What only a registered file can have wrong, since the updates that set these check them.
Status CheckNewcomer(const Json& head) {
  const Json& uuid = MemberOf(head, "table-uuid");
  if (!uuid.is_null() && !IsUuid(AsText(uuid))) {
    return BadArgument("table-uuid must be a UUID, not {}", uuid.dump());
  }
  for (const char* list : {"statistics", "partition-statistics"}) {
    for (const Json& file : MemberOf(head, list)) {
      GROWLER_RETURN_IF_ERROR(CheckStatisticsFile(list, file));
    }
  }
  return {};
}

}  // namespace

Status CheckSound(const TableDocument& document, const TableDocument* base) {
  if (base == nullptr) GROWLER_RETURN_IF_ERROR(CheckNewcomer(document.head));
  const auto is_shared = [&](const char* key) {
    return MemberOf(base->head, key) == MemberOf(document.head, key);
  };
  if (base == nullptr || !base->known_sound || !std::ranges::all_of(kLayoutMembers, is_shared)) {
    GROWLER_RETURN_IF_ERROR(CheckLayout(document));
  }
  GROWLER_RETURN_IF_ERROR(CheckSnapshots(document));
  const auto last_updated = document.head.at("last-updated-ms").get<std::int64_t>();
  GROWLER_RETURN_IF_ERROR(CheckTimes(document.snapshot_log, "snapshot-log", last_updated));
  return CheckTimes(document.metadata_log, "metadata-log", last_updated);
}

Status CheckSuccession(const TableDocument& base, const TableDocument& next) {
  const std::string_view uuid = AsText(MemberOf(base.head, "table-uuid"));
  const std::string_view next_uuid = AsText(MemberOf(next.head, "table-uuid"));
  if (!uuid.empty() && uuid != next_uuid) {
    return BadArgument("A commit cannot change the table's UUID from {} to '{}'", uuid, next_uuid);
  }
  if (next.format_version() < base.format_version()) {
    return BadArgument("A commit cannot lower the format version from {} to {}",
                       base.format_version(), next.format_version());
  }
  // A number that was given out twice would make old data files mean something else.
  for (const char* key :
       {"last-column-id", "last-partition-id", "last-sequence-number", "next-row-id"}) {
    const Json& before = MemberOf(base.head, key);
    const Json& after = MemberOf(next.head, key);
    if (before.is_null() || after.is_null() || after >= before) continue;
    return BadArgument("A commit cannot lower {} from {} to {}", key, before.dump(), after.dump());
  }
  return {};
}

Status CheckStatisticsFile(std::string_view list, const Json& file) {
  const std::string owner = fmt::format("A file of '{}'", list);
  GROWLER_RETURN_IF_ERROR(CheckIntegers(file, owner, {"snapshot-id", "file-size-in-bytes"}));
  GROWLER_RETURN_IF_ERROR(TextAt(file, owner, "statistics-path"));
  return list == "statistics" ? CheckBlobs(file) : Status();
}

Status CheckRef(std::string_view name, const Json& ref) {
  const std::string owner = fmt::format("The ref '{}'", name);
  GROWLER_RETURN_IF_ERROR(CheckMember(ref, owner, "snapshot-id", JsonKind::kInteger));
  const std::string type = ToLowerAscii(AsText(MemberOf(ref, "type")));
  if (type != "branch" && (type != "tag" || name == "main")) {
    return BadArgument("{} needs 'type' to be branch{}", owner, name == "main" ? "" : " or tag");
  }
  for (const std::string_view key :
       {"max-ref-age-ms", "max-snapshot-age-ms", "min-snapshots-to-keep"}) {
    const auto setting = ref.find(key);
    if (setting == ref.end() || setting->is_null()) continue;
    const std::int64_t number = AsInteger(*setting).value_or(0);
    if (number <= 0 || (key == "min-snapshots-to-keep" && !FitsInt(number))) {
      return BadArgument("{} needs '{}' to be a positive whole number", owner, key);
    }
    if (type == "tag" && key != "max-ref-age-ms") {
      return BadArgument("{} is a tag, and only a branch has '{}'", owner, key);
    }
  }
  return {};
}

}  // namespace growler::catalog

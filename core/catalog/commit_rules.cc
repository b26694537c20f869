#include "core/catalog/commit_rules.h"

#include <cstdint>
#include <set>

#include "core/catalog/document.h"
#include "core/catalog/names.h"

namespace growler::catalog {
namespace {

using Ids = std::set<std::int64_t>;

Status CheckSuccession(const TableMetadata& base, const TableMetadata& changed) {
  if (const std::string uuid = base.uuid(); !uuid.empty() && uuid != changed.uuid()) {
    return BadArgument("A commit cannot change the table's UUID from {} to '{}'", uuid,
                       changed.uuid());
  }
  if (changed.format_version() < base.format_version()) {
    return BadArgument("A commit cannot lower the format version from {} to {}",
                       base.format_version(), changed.format_version());
  }
  // A number that was given out twice would make old data files mean something else.
  for (const char* key :
       {"last-column-id", "last-partition-id", "last-sequence-number", "next-row-id"}) {
    const Json& before = MemberOf(Document::Of(base), key);
    const Json& after = MemberOf(Document::Of(changed), key);
    if (before.is_null() || after.is_null() || after >= before) continue;
    return BadArgument("A commit cannot lower {} from {} to {}", key, before.dump(), after.dump());
  }
  return {};
}

// Fails if `number` is above the metadata's `counter`. Either may be absent.
Status CheckCounted(const Json& metadata, const char* counter, const Json& number) {
  const Json& last = MemberOf(metadata, counter);
  if (last.is_null() || number.is_null() || number <= last) return {};
  return BadArgument("The table metadata has {} {}, but uses {}", counter, last.dump(),
                     number.dump());
}

Result<Ids> DistinctIds(const Json& metadata, const char* list, const char* id_key) {
  const std::string owner = fmt::format("An entry of {}", list);
  Ids ids;
  for (const Json& entry : MemberOf(metadata, list)) {
    GROWLER_RETURN_IF_ERROR(CheckMember(entry, owner, id_key, Kind::kInteger));
    const auto id = entry.at(id_key).get<std::int64_t>();
    if (!ids.insert(id).second) return BadArgument("Two {} have {} {}", list, id_key, id);
  }
  return ids;
}

Result<NumberedSchema> CheckSchema(const Json& metadata, const Json& schema) {
  GROWLER_ASSIGN_OR_RETURN(NumberedSchema numbered, Renumber(schema, Presence::kRequired));
  if (const Json& version = metadata.at("format-version");
      version < 3 && !numbered.needs_version_3.empty()) {
    return BadArgument("The table has format version {}, which lacks {}", version.dump(),
                       numbered.needs_version_3);
  }
  if (!numbered.old_ids.empty()) {
    GROWLER_RETURN_IF_ERROR(CheckCounted(metadata, "last-column-id", *numbered.old_ids.rbegin()));
  }
  return numbered;
}

// Returns the ids of the current schema's columns.
Result<Ids> CheckSchemas(const TableMetadata& table) {
  const Json& metadata = Document::Of(table);
  GROWLER_RETURN_IF_ERROR(DistinctIds(metadata, "schemas", "schema-id"));
  for (const Json& schema : MemberOf(metadata, "schemas")) {
    if (schema.at("schema-id") == metadata.at("current-schema-id")) continue;
    GROWLER_RETURN_IF_ERROR(CheckSchema(metadata, schema));
  }
  GROWLER_ASSIGN_OR_RETURN(NumberedSchema current,
                           CheckSchema(metadata, Document::Of(table.schema())));
  GROWLER_RETURN_IF_ERROR(current.writable);
  return std::move(current.old_ids);
}

// `columns` is null for a spec or an order that is not the default, and so may name dropped ones.
Status CheckTransform(const Json& field, std::string_view owner, const Ids* columns) {
  GROWLER_RETURN_IF_ERROR(CheckMember(field, owner, "transform", Kind::kString));
  const bool several = field.contains("source-ids");
  GROWLER_RETURN_IF_ERROR(several ? CheckMember(field, owner, "source-ids", Kind::kArray)
                                  : CheckMember(field, owner, "source-id", Kind::kInteger));
  // Version 1 drops a partition field by making it void, and its column may go afterwards.
  if (columns == nullptr || field.at("transform") == "void") return {};
  // A number is iterated as one element.
  for (const Json& id : field.at(several ? "source-ids" : "source-id")) {
    if (id.is_number_integer() && columns->contains(id.get<std::int64_t>())) continue;
    return BadArgument("{} has source id {}, which is not in the current schema", owner, id.dump());
  }
  return {};
}

Status CheckPartitionFields(const Json& metadata, const Json& fields, const Ids* columns) {
  constexpr std::string_view kOwner = "A partition field";
  const Presence id =
      metadata.at("format-version") == 1 ? Presence::kOptional : Presence::kRequired;
  for (const Json& field : fields) {
    GROWLER_RETURN_IF_ERROR(CheckMember(field, kOwner, "name", Kind::kString));
    GROWLER_RETURN_IF_ERROR(CheckMember(field, kOwner, "field-id", Kind::kInteger, id));
    GROWLER_RETURN_IF_ERROR(
        CheckCounted(metadata, "last-partition-id", MemberOf(field, "field-id")));
    GROWLER_RETURN_IF_ERROR(CheckTransform(field, kOwner, columns));
  }
  return {};
}

Status CheckPartitionSpecs(const Json& metadata, const Ids& columns) {
  if (!metadata.contains("partition-specs")) {
    return CheckPartitionFields(metadata, metadata.at("partition-spec"), &columns);
  }
  GROWLER_RETURN_IF_ERROR(DistinctIds(metadata, "partition-specs", "spec-id"));
  for (const Json& spec : metadata.at("partition-specs")) {
    GROWLER_RETURN_IF_ERROR(CheckMember(spec, "A partition spec", "fields", Kind::kArray));
    const bool is_default = spec.at("spec-id") == metadata.at("default-spec-id");
    GROWLER_RETURN_IF_ERROR(
        CheckPartitionFields(metadata, spec.at("fields"), is_default ? &columns : nullptr));
  }
  return {};
}

Status CheckSortOrders(const Json& metadata, const Ids& columns) {
  constexpr std::string_view kOwner = "A sort field";
  GROWLER_RETURN_IF_ERROR(DistinctIds(metadata, "sort-orders", "order-id"));
  for (const Json& order : MemberOf(metadata, "sort-orders")) {
    GROWLER_RETURN_IF_ERROR(CheckMember(order, "A sort order", "fields", Kind::kArray));
    const bool is_default = order.at("order-id") == metadata.at("default-sort-order-id");
    for (const Json& field : order.at("fields")) {
      GROWLER_RETURN_IF_ERROR(CheckMember(field, kOwner, "direction", Kind::kString));
      GROWLER_RETURN_IF_ERROR(CheckMember(field, kOwner, "null-order", Kind::kString));
      GROWLER_RETURN_IF_ERROR(CheckTransform(field, kOwner, is_default ? &columns : nullptr));
    }
  }
  return {};
}

// An upgraded table keeps its version 1 snapshots, so only what those have is required.
Status CheckSnapshot(const Json& metadata, const Json& snapshot) {
  const std::string owner = "Snapshot " + snapshot.at("snapshot-id").dump();
  GROWLER_RETURN_IF_ERROR(CheckMember(snapshot, owner, "timestamp-ms", Kind::kInteger));
  GROWLER_RETURN_IF_ERROR(snapshot.contains("manifests")
                              ? CheckMember(snapshot, owner, "manifests", Kind::kArray)
                              : CheckMember(snapshot, owner, "manifest-list", Kind::kString));
  for (const char* key : {"sequence-number", "parent-snapshot-id"}) {
    GROWLER_RETURN_IF_ERROR(CheckMember(snapshot, owner, key, Kind::kInteger, Presence::kOptional));
  }
  GROWLER_RETURN_IF_ERROR(
      CheckMember(snapshot, owner, "summary", Kind::kObject, Presence::kOptional));
  return CheckCounted(metadata, "last-sequence-number", MemberOf(snapshot, "sequence-number"));
}

Status CheckRefs(const Json& metadata, const Ids& snapshots) {
  GROWLER_RETURN_IF_ERROR(
      CheckMember(metadata, "The table metadata", "refs", Kind::kObject, Presence::kOptional));
  for (const auto& [name, ref] : MemberOf(metadata, "refs").items()) {
    const std::string owner = fmt::format("The ref '{}'", name);
    GROWLER_RETURN_IF_ERROR(CheckMember(ref, owner, "type", Kind::kString));
    GROWLER_RETURN_IF_ERROR(CheckMember(ref, owner, "snapshot-id", Kind::kInteger));
    const Json& id = ref.at("snapshot-id");
    if (!snapshots.contains(id.get<std::int64_t>())) {
      return BadArgument("{} has snapshot-id {}, which is not among the snapshots", owner,
                         id.dump());
    }
    if (name == "main" && id != MemberOf(metadata, "current-snapshot-id")) {
      return BadArgument("{} must be at the current snapshot, not at {}", owner, id.dump());
    }
  }
  return {};
}

Status CheckSnapshots(const Json& metadata) {
  GROWLER_ASSIGN_OR_RETURN(const Ids ids, DistinctIds(metadata, "snapshots", "snapshot-id"));
  for (const Json& snapshot : MemberOf(metadata, "snapshots")) {
    GROWLER_RETURN_IF_ERROR(CheckSnapshot(metadata, snapshot));
  }
  for (const Json& entry : MemberOf(metadata, "snapshot-log")) {
    for (const char* key : {"snapshot-id", "timestamp-ms"}) {
      GROWLER_RETURN_IF_ERROR(CheckMember(entry, "An entry of snapshot-log", key, Kind::kInteger));
    }
  }
  return CheckRefs(metadata, ids);
}

}  // namespace

Status CheckCommit(const TableMetadata& base, const TableMetadata& changed) {
  const Json& metadata = Document::Of(changed);
  GROWLER_RETURN_IF_ERROR(CheckSuccession(base, changed));
  GROWLER_ASSIGN_OR_RETURN(const Ids columns, CheckSchemas(changed));
  GROWLER_RETURN_IF_ERROR(CheckPartitionSpecs(metadata, columns));
  GROWLER_RETURN_IF_ERROR(CheckSortOrders(metadata, columns));
  return CheckSnapshots(metadata);
}

}  // namespace growler::catalog

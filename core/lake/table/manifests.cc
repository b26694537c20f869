#include "core/lake/table/manifests.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/check.h"
#include "core/lake/rows/iceberg_json.h"
#include "core/model/ordered_bytes.h"

namespace growler::lake {
namespace {

class AvroOutput {
 public:
  AvroOutput& Long(std::int64_t number) {
    AppendVarint(bytes_, (static_cast<std::uint64_t>(number) << 1U) ^
                             static_cast<std::uint64_t>(number >> 63));
    return *this;
  }
  AvroOutput& Bytes(std::string_view bytes) { return Long(std::ssize(bytes)).Raw(bytes); }
  AvroOutput& Raw(std::string_view bytes) {
    bytes_ += bytes;
    return *this;
  }
  // The two branches of an optional field.
  AvroOutput& Absent() { return Long(0); }
  AvroOutput& Present() { return Long(1); }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

std::string AvroFile(const Json& schema, Properties header, std::int64_t count,
                     std::string_view records) {
  header["avro.schema"] = Dump(schema);
  header["avro.codec"] = "null";
  header["format-version"] = "2";
  const std::uint64_t hash = HashBytes(records);
  const std::string sync = fmt::format("{:016x}", hash);
  AvroOutput out;
  out.Raw("Obj\x01").Long(std::ssize(header));
  for (const auto& [key, value] : header) out.Bytes(key).Bytes(value);
  out.Long(0).Raw(sync);
  if (count > 0) out.Long(count).Bytes(records).Raw(sync);
  return out.bytes();
}

Json AvroField(int id, std::string_view name, const Json& type) {
  return {{"name", name}, {"type", type}, {"field-id", id}};
}

Json OptionalField(int id, std::string_view name, const Json& type) {
  Json field = AvroField(id, name, Json::array({"null", type}));
  field["default"] = nullptr;
  return field;
}

Json AvroRecord(std::string_view name, const std::vector<Json>& fields) {
  return {{"type", "record"}, {"name", name}, {"fields", fields}};
}

Json BoundsField(int id, std::string_view name) {
  const Json pair =
      AvroRecord(fmt::format("k{}_v{}", id + 1, id + 2),
                 {AvroField(id + 1, "key", "int"), AvroField(id + 2, "value", "bytes")});
  return OptionalField(id, name, {{"type", "array"}, {"logicalType", "map"}, {"items", pair}});
}

Json EntrySchema(const Layout& layout, const Json& spec) {
  const bool long_buckets =
      layout.settings.bucket_step > 0 && !layout.fields[layout.key.front()].type.is_narrow();
  std::vector<Json> partition;
  for (const Json& field : spec) {
    const std::string_view name = AsText(field.at("name"));
    const char* number = long_buckets ? "long" : "int";
    partition.push_back(OptionalField(field.at("field-id").get<int>(), name,
                                      name == kBucketField ? number : "string"));
  }
  const Json file = AvroRecord(
      "r2", {AvroField(134, "content", "int"), AvroField(100, "file_path", "string"),
             AvroField(101, "file_format", "string"),
             AvroField(102, "partition", AvroRecord("r102", partition)),
             AvroField(103, "record_count", "long"), AvroField(104, "file_size_in_bytes", "long"),
             BoundsField(125, "lower_bounds"), BoundsField(128, "upper_bounds")});
  return AvroRecord(
      "manifest_entry",
      {AvroField(0, "status", "int"), OptionalField(1, "snapshot_id", "long"),
       OptionalField(3, "sequence_number", "long"),
       OptionalField(4, "file_sequence_number", "long"), AvroField(2, "data_file", file)});
}

void WriteDataFile(AvroOutput& out, const FileRecord& file, const Bucket& bucket,
                   const Layout& layout) {
  out.Long(file.deletes ? 1 : 0).Bytes(file.url).Bytes("PARQUET");
  const Settings& settings = layout.settings;
  if (settings.shards) out.Present().Bytes(bucket.database).Present().Bytes(bucket.table);
  if (settings.buckets > 0 || settings.bucket_step > 0) out.Present().Long(bucket.number);
  out.Long(file.rows).Long(file.size);
  for (std::string bound : {file.lower, file.upper}) {
    if (file.upper.empty() || layout.key.empty()) {
      out.Absent();
      continue;
    }
    const Field& key = layout.fields[layout.key.front()];
    if (key.type.kind == TypeKind::kLong && bound.size() == 4) {  // It has been promoted.
      bound = BytesOf(std::int64_t{NumberIn<std::int32_t>(bound)});
    }
    out.Present().Long(1).Long(key.id).Bytes(bound).Long(0);
  }
}

}  // namespace

Manifest ManifestOf(bool deletes, const FilesByBucket& live, const FilesByBucket& removed,
                    const Layout& layout, const SnapshotNumbers& snapshot) {
  enum Status : std::uint8_t { kExisting, kAdded, kRemoved };
  Manifest manifest{.deletes = deletes, .min_sequence_number = snapshot.sequence_number};
  AvroOutput out;
  std::int64_t count = 0;
  const auto write = [&](Status status, const FileRecord& file, const Bucket& bucket) {
    if (file.deletes != deletes) return;
    out.Long(status).Present().Long(status == kRemoved ? snapshot.id : file.snapshot_id);
    out.Present().Long(file.sequence_number).Present().Long(file.sequence_number);
    WriteDataFile(out, file, bucket, layout);
    Amount& amount = *std::array{&manifest.existing, &manifest.added, &manifest.removed}[status];
    amount = {amount.files + 1, amount.rows + file.rows, amount.size + file.size};
    ++count;
    if (status == kRemoved) return;
    manifest.min_sequence_number = std::min(manifest.min_sequence_number, file.sequence_number);
  };
  for (const auto& [bucket, files] : live) {
    for (const FileRecord& file : files)
      write(file.snapshot_id == snapshot.id ? kAdded : kExisting, file, bucket);
  }
  for (const auto& [bucket, files] : removed) {
    for (const FileRecord& file : files) write(kRemoved, file, bucket);
  }
  const Json spec = PartitionFieldsOf(layout);
  Json schema = SchemaOf(layout, nullptr);
  schema["schema-id"] = snapshot.schema_id;
  manifest.bytes = AvroFile(EntrySchema(layout, spec),
                            {{"schema", Dump(schema)},
                             {"schema-id", std::to_string(snapshot.schema_id)},
                             {"partition-spec", Dump(spec)},
                             {"partition-spec-id", "0"},
                             {"content", deletes ? "deletes" : "data"}},
                            count, out.bytes());
  return manifest;
}

std::string ManifestListOf(std::span<const Manifest> manifests, const SnapshotNumbers& snapshot) {
  const Json schema = AvroRecord(
      "manifest_file",
      {AvroField(500, "manifest_path", "string"), AvroField(501, "manifest_length", "long"),
       AvroField(502, "partition_spec_id", "int"), AvroField(517, "content", "int"),
       AvroField(515, "sequence_number", "long"), AvroField(516, "min_sequence_number", "long"),
       AvroField(503, "added_snapshot_id", "long"), AvroField(504, "added_files_count", "int"),
       AvroField(505, "existing_files_count", "int"), AvroField(506, "deleted_files_count", "int"),
       AvroField(512, "added_rows_count", "long"), AvroField(513, "existing_rows_count", "long"),
       AvroField(514, "deleted_rows_count", "long")});
  AvroOutput out;
  std::int64_t count = 0;
  for (const Manifest& manifest : manifests) {
    if (manifest.empty()) continue;
    GROWLER_CHECK(!manifest.url.empty());
    ++count;
    out.Bytes(manifest.url).Long(std::ssize(manifest.bytes)).Long(0).Long(manifest.deletes ? 1 : 0);
    out.Long(snapshot.sequence_number).Long(manifest.min_sequence_number).Long(snapshot.id);
    out.Long(manifest.added.files).Long(manifest.existing.files).Long(manifest.removed.files);
    out.Long(manifest.added.rows).Long(manifest.existing.rows).Long(manifest.removed.rows);
  }
  return AvroFile(
      schema,
      {{"snapshot-id", std::to_string(snapshot.id)},
       {"parent-snapshot-id", snapshot.parent_id ? std::to_string(*snapshot.parent_id) : "null"},
       {"sequence-number", std::to_string(snapshot.sequence_number)}},
      count, out.bytes());
}

}  // namespace growler::lake

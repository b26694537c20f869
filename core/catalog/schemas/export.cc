#include "core/catalog/schemas/export.h"

#include <algorithm>

#include "core/base/digest.h"
#include "core/base/text.h"
#include "core/catalog/metadata/schema.h"
#include "core/catalog/metadata/table_document.h"
#include "core/catalog/operations.h"
#include "core/catalog/place.h"
#include "core/catalog/schemas/embedded_registry.h"
#include "core/catalog/schemas/writers.h"

namespace growler::catalog {
namespace {

constexpr std::size_t kMaxVersionBytes = 64;
constexpr std::size_t kMaxIdBytes = 1024;
// Confluent allows a subject 255.
constexpr std::size_t kMaxStemBytes = 200;
constexpr std::size_t kSubjectDigits = 8;

std::string PropertyOf(const Exportable& exportable, const char* key) {
  return std::string(AsText(MemberOf(*exportable.properties, key)));
}

// It needs no escape in a URL.
bool IsPlain(char c) { return IsAsciiAlphanumeric(c) || c == '.' || c == '-' || c == '_'; }

std::string SubjectStemOf(std::string name) {
  name.resize(std::min(name.size(), kMaxStemBytes));
  std::ranges::replace_if(name, std::not_fn(IsPlain), '_');
  return name;
}

// Tells a table from an earlier one of its name, whose schemas it need not be compatible with.
std::string SubjectEndingOf(std::string_view uuid) {
  return SubjectStemOf(fmt::format("-{:0<{}}", uuid.substr(0, kSubjectDigits), kSubjectDigits));
}

std::string StemIn(const std::string& subject) {
  return subject.substr(0, subject.size() - std::min(subject.size(), kSubjectDigits + 1));
}

Status CheckExportProperties(const Exportable& next) {
  // A slip in one of these names would otherwise leave records without an id, unnoticed.
  for (const auto& [key, value] : next.properties->items()) {
    const std::string lower = ToLowerAscii(key);
    if ((lower.starts_with("growler.change") || lower.starts_with("growler.schema")) &&
        key != kChangeDetectionProperty && key != kSchemaVersionProperty &&
        key != kSchemaWriterProperty) {
      return BadArgument("The property {} is none of {}, {} and {}", key, kChangeDetectionProperty,
                         kSchemaVersionProperty, kSchemaWriterProperty);
    }
  }
  const std::string flag = ToLowerAscii(PropertyOf(next, kChangeDetectionProperty));
  if (next.properties->contains(kChangeDetectionProperty) && flag != "true" && flag != "false") {
    return BadArgument("{} must be true or false, not {:?}", kChangeDetectionProperty, flag);
  }
  const std::string version = PropertyOf(next, kSchemaVersionProperty);
  if (version.size() <= kMaxVersionBytes && std::ranges::all_of(version, IsPlain)) return {};
  return BadArgument(
      "{} becomes part of an id, so it may have {} ASCII letters, digits, dots, hyphens and "
      "underscores",
      kSchemaVersionProperty, kMaxVersionBytes);
}

Status CheckSameRegistry(const Row& row, const SchemaRegistry& registry) {
  const std::string holder = StampOf(row).registry;
  if (holder == registry.name()) return {};
  return BadArgument("The schema registry of {} is {}, not {}", NameAt(row.key), holder,
                     registry.name());
}

Result<SchemaText> TextOfSchema(const CatalogContext& context, const std::string& writer,
                                const std::string& name, const Json& schema) {
  GROWLER_ASSIGN_OR_RETURN(CheckedSchema checked, CheckSchema(schema, ColumnIds::kKept));
  if (const auto own = context.options.schema_writers.find(writer);
      own != context.options.schema_writers.end()) {
    return own->second->Write(name, SchemaDocument::Wrap(std::move(checked.json)));
  }
  if (ToLowerAscii(writer) == "protobuf") return WriteProtobufSchema(name, checked.json);
  if (ToLowerAscii(writer) == "avro") return WriteAvroSchema(name, checked.json);
  return BadArgument("{} must be protobuf or avro, not {:?}", kSchemaWriterProperty, writer);
}

Result<std::string> Export(const CatalogContext& context, SchemaRegistry& registry,
                           const std::string& subject, const Exportable& next) {
  const std::string writer = PropertyOf(next, kSchemaWriterProperty);
  GROWLER_ASSIGN_OR_RETURN(
      const SchemaText text,
      TextOfSchema(context, writer.empty() ? registry.default_writer() : writer, StemIn(subject),
                   *next.schema));
  Result<std::string> id = registry.Export(subject, text, PropertyOf(next, kSchemaVersionProperty));
  if (!id || (!id->empty() && id->size() <= kMaxIdBytes && IsUtf8(*id))) return id;
  return Fail(ErrorCode::kRefused, "An id must be UTF-8 of 1 to {} bytes", kMaxIdBytes);
}

Failure NothingChanged(std::string_view action, const Row& row, const Error& cause) {
  const bool is_verdict =
      cause.code == ErrorCode::kInvalidArgument || cause.code == ErrorCode::kIncompatibleSchema;
  return Fail(is_verdict ? cause.code : ErrorCode::kSchemaRegistryFailed,
              "Cannot {} of {}, so the catalog is unchanged. {}", action, NameAt(row.key),
              cause.message);
}

// Empty if nothing has the name.
Result<std::string> CurrentSchemaId(const CatalogContext& context, const Place& place) {
  if (place.table.exists()) {
    return LoadTable(context, place.name).map([](const Table& table) { return table.schema_id; });
  }
  if (!place.view.exists()) return "";
  GROWLER_ASSIGN_OR_RETURN(const View view, LoadView(context, place.name));
  return SchemaIdIn(place.view, Exportable::OfView(view.metadata));
}

}  // namespace

Exportable Exportable::Of(const TableMetadata& table) {
  const TableDocument& document = TableDocument::Of(table);
  return {&MemberOf(document.head, "properties"), document.current_schema(),
          AsText(MemberOf(document.head, "table-uuid"))};
}

Exportable Exportable::OfView(const Json& view) {
  const Json* version =
      FindById(MemberOf(view, "versions"), "version-id", MemberOf(view, "current-version-id"));
  return {&MemberOf(view, "properties"),
          version == nullptr
              ? nullptr
              : FindById(MemberOf(view, "schemas"), "schema-id", MemberOf(*version, "schema-id")),
          AsText(MemberOf(view, "view-uuid"))};
}

std::string Exportable::digest() const {
  if (schema == nullptr || ToLowerAscii(PropertyOf(*this, kChangeDetectionProperty)) != "true")
    return "";
  return DigestOf(
      Dump(Json::array({uuid, MemberOf(*schema, "fields"), PropertyOf(*this, kSchemaWriterProperty),
                        PropertyOf(*this, kSchemaVersionProperty)})));
}

std::shared_ptr<SchemaRegistry> RegistryOf(const CatalogContext& context) {
  if (context.options.schema_registry) return context.options.schema_registry;
  return std::make_shared<EmbeddedRegistry>(context);
}

Result<Stamp> StampFor(const CatalogContext& context, const Row& row, const Exportable& next) {
  GROWLER_RETURN_IF_ERROR(CheckExportProperties(next));
  std::string digest = next.digest();
  Stamp stamp = StampOf(row);
  const std::string ending = SubjectEndingOf(next.uuid);
  if (!stamp.subject.ends_with(ending)) stamp = {};
  if (digest.empty()) return Stamp{.subject = stamp.subject, .registry = stamp.registry};
  if (stamp.digest == digest) return stamp;

  const std::shared_ptr<SchemaRegistry> registry = RegistryOf(context);
  if (!stamp.id.empty()) GROWLER_RETURN_IF_ERROR(CheckSameRegistry(row, *registry));
  if (stamp.subject.empty()) stamp.subject = SubjectStemOf(NameAt(row.key)) + ending;
  Result<std::string> id = Export(context, *registry, stamp.subject, next);
  if (!id) return NothingChanged("export the schema", row, id.error());
  return Stamp{std::move(*id), std::move(stamp.subject), registry->name(), std::move(digest)};
}

std::string SchemaIdIn(const Row& row, const Exportable& current) {
  const Stamp stamp = StampOf(row);
  return !stamp.id.empty() && stamp.digest == current.digest() ? stamp.id : "";
}

Status CheckDropReportable(const CatalogContext& context, const Row& row) {
  const Stamp stamp = StampOf(row);
  if (stamp.id.empty()) return {};
  const std::shared_ptr<SchemaRegistry> registry = RegistryOf(context);
  GROWLER_RETURN_IF_ERROR(CheckSameRegistry(row, *registry));
  const Result<SchemaText> found = registry->Find(stamp.id);
  if (found || found.error().code == ErrorCode::kNoSuchSchema) return {};
  return NothingChanged("report the drop", row, found.error());
}

void ReportDrop(const CatalogContext& context, const Row& row) {
  const Stamp stamp = StampOf(row);
  if (stamp.subject.empty()) return;
  const std::shared_ptr<SchemaRegistry> registry = RegistryOf(context);
  Status reported = CheckSameRegistry(row, *registry);
  if (reported) reported = registry->ReportDrop(stamp.subject);
  if (reported || !context.options.warn) return;
  context.options.warn(fmt::format("{} was dropped, but its subject {} may still be listed. {}",
                                   NameAt(row.key), stamp.subject, reported.error().message));
}

Result<std::vector<SchemaHistory>> SchemaHistoriesOf(const CatalogContext& context,
                                                     const TableName& name) {
  GROWLER_RETURN_IF_ERROR(CheckName(name));
  GROWLER_ASSIGN_OR_RETURN(const Place place, Place::Read(context, name));
  const Row& row = place.table.exists() ? place.table : place.view;
  const std::string own = StampOf(row).subject;
  const std::shared_ptr<SchemaRegistry> registry = RegistryOf(context);
  if (!own.empty()) GROWLER_RETURN_IF_ERROR(CheckSameRegistry(row, *registry));

  GROWLER_ASSIGN_OR_RETURN(std::vector<std::string> subjects, registry->Subjects());
  const std::string stem = SubjectStemOf(ToString(name));
  std::erase_if(subjects, [&](const std::string& subject) {
    return subject == own || StemIn(subject) != stem || subject[stem.size()] != '-';
  });
  if (!own.empty()) subjects.push_back(own);
  std::vector<SchemaHistory> histories;
  for (const std::string& subject : subjects) {
    GROWLER_ASSIGN_OR_RETURN(std::vector<SchemaVersion> versions, registry->History(subject));
    histories.push_back({subject, std::move(versions)});
  }
  if (own.empty()) return histories;
  histories.back().current_id = CurrentSchemaId(context, place).value_or("");
  return histories;
}

}  // namespace growler::catalog

#include "core/lake/rows/iceberg_json.h"

#include "core/base/check.h"
#include "core/catalog/metadata/table_document.h"
#include "core/lake/rows/values.h"

namespace growler::lake {

Result<std::vector<Field>> FieldsOfSchema(const Json& schema) {
  std::vector<Field> fields;
  for (const Json& field : MemberOf(schema, "fields")) {
    const std::string_view name = AsText(MemberOf(field, "name"));
    const Json& spelled = MemberOf(field, "type");
    const std::optional<ColumnType> type = ParseType(AsText(spelled));
    if (!type) {
      return BadArgument("Column '{}' is a {}, which growler lake does not read", name,
                         AsText(spelled.is_object() ? MemberOf(spelled, "type") : spelled));
    }
    GROWLER_ASSIGN_OR_RETURN(const auto id, Int32At(field, "A column", "id"));
    fields.push_back({id, std::string(name), *type, MemberOf(field, "required") == true});
  }
  return fields;
}

Json SchemaOf(const Layout& layout, const Json& earlier) {
  Json schema{{"type", "struct"}, {"fields", Json::array()}};
  for (const Field& field : layout.fields) {
    const Json* known = FindById(MemberOf(earlier, "fields"), "id", field.id);
    Json& json = schema["fields"].emplace_back(known != nullptr ? *known : Json::object());
    json.update({{"id", field.id},
                 {"name", field.name},
                 {"type", NameOfType(field.type)},
                 {"required", field.required}});
  }
  if (layout.key.empty()) return schema;
  for (const auto* places : {&layout.key, &layout.shard}) {
    for (const std::size_t place : *places)
      schema["identifier-field-ids"].push_back(layout.fields[place].id);
  }
  return schema;
}

Json PartitionFieldsOf(const Layout& layout) {
  Json fields = Json::array();
  const auto add = [&](std::size_t place, std::string_view name, const std::string& transform) {
    fields.push_back({{"source-id", layout.fields[place].id},
                      {"field-id", catalog::kFirstPartitionId + std::ssize(fields)},
                      {"name", name},
                      {"transform", transform}});
  };
  for (const std::size_t place : layout.shard) add(place, layout.fields[place].name, "identity");
  const Settings& settings = layout.settings;
  if (settings.buckets > 0) {
    add(layout.key.front(), kBucketField, fmt::format("bucket[{}]", settings.buckets));
  } else if (settings.bucket_step > 0) {
    add(layout.key.front(), kBucketField, fmt::format("truncate[{}]", settings.bucket_step));
  }
  return fields;
}

}  // namespace growler::lake

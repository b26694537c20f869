// An Avro record with logical types, and each column's id as Iceberg's own Avro files have it.
#include <algorithm>
#include <array>

#include "core/base/parse_number.h"
#include "core/catalog/metadata/names.h"
#include "core/catalog/schemas/writers.h"

namespace growler::catalog {
namespace {

struct AvroPrimitive {
  std::string_view iceberg;
  std::string_view avro;
  std::string_view logical;
};

// The others have the same name in both.
constexpr auto kAvroPrimitives = std::to_array<AvroPrimitive>({
    {"binary", "bytes"},
    {"date", "int", "date"},
    {"geography", "bytes"},
    {"geometry", "bytes"},
    {"time", "long", "time-micros"},
    {"timestamp", "long", "local-timestamp-micros"},
    {"timestamp_ns", "long", "local-timestamp-nanos"},
    {"timestamptz", "long", "timestamp-micros"},
    {"timestamptz_ns", "long", "timestamp-nanos"},
    {"unknown", "null"},
    {"uuid", "string", "uuid"},
    {"variant", "bytes"},
});

// CheckSchema has passed the type, so the number is there.
int NumberAfter(char mark, std::string_view spelled) {
  spelled.remove_prefix(spelled.find_first_not_of(' ', spelled.find(mark) + 1));
  return ParseNumber<int>(spelled.substr(0, spelled.find_first_of(" ,)]"))).value();
}

class AvroTypes {
 public:
  explicit AvroTypes(std::string record) : record_(std::move(record)) {}

  [[nodiscard]] Json RecordOf(const std::string& name, const Json& fields) const {
    Json record{{"type", "record"}, {"name", name}, {"fields", Json::array()}};
    const std::vector<std::string> identifiers = IdentifiersOf(fields);
    for (std::size_t i = 0; i < identifiers.size(); ++i) {
      const Json& field = fields[i];
      const bool required = field.at("required") == true;
      Json& written = record["fields"].emplace_back(
          Json{{"name", identifiers[i]},
               {"type", TypeOf(field.at("type"), field.at("id"), required)},
               {"field-id", field.at("id")}});
      if (field.at("name") != identifiers[i]) written["iceberg-field-name"] = field.at("name");
      if (field.contains("doc")) written["doc"] = field.at("doc");
      if (!required) {
        written["default"] = nullptr;
      } else if (field.contains("initial-default") && written.at("type") == field.at("type")) {
        written["default"] = field.at("initial-default");
      }
    }
    return record;
  }

 private:
  [[nodiscard]] Json TypeOf(const Json& type, const Json& id, bool required) const {
    // Named types are known by the column's id, which outlives a change of its name.
    std::string name = fmt::format("{}_{}", record_, id.dump());
    std::ranges::replace(name, '-', '_');
    Json written = type.is_object() ? NestedOf(type, name) : PrimitiveOf(type, name);
    return required || written == "null" ? written : Json::array({"null", written});
  }

  [[nodiscard]] Json PartOf(const Json& type, const std::string& part) const {
    return TypeOf(type.at(part), type.at(part + "-id"), type.value(part + "-required", true));
  }

  [[nodiscard]] Json NestedOf(const Json& type, const std::string& name) const {
    if (type.at("type") == "struct") return RecordOf(name, type.at("fields"));
    if (type.at("type") == "list") return {{"type", "array"}, {"items", PartOf(type, "element")}};
    if (type.at("key") == "string") return {{"type", "map"}, {"values", PartOf(type, "value")}};
    Json entry{{"type", "record"}, {"name", name}};
    for (const char* part : {"key", "value"}) {
      entry["fields"].push_back({{"name", part}, {"type", PartOf(type, part)}});
    }
    return {{"type", "array"}, {"items", std::move(entry)}};
  }

  static Json PrimitiveOf(const Json& type, const std::string& name) {
    const std::string_view primitive = PrimitiveNameOf(type);
    if (primitive == "fixed") {
      return {{"type", "fixed"}, {"name", name}, {"size", NumberAfter('[', AsText(type))}};
    }
    if (primitive == "decimal") {
      return {{"type", "bytes"},
              {"logicalType", "decimal"},
              {"precision", NumberAfter('(', AsText(type))},
              {"scale", NumberAfter(',', AsText(type))}};
    }
    const auto* known = std::ranges::find(kAvroPrimitives, primitive, &AvroPrimitive::iceberg);
    if (known == kAvroPrimitives.end()) return primitive;
    if (known->logical.empty()) return known->avro;
    return {{"type", known->avro}, {"logicalType", known->logical}};
  }

  std::string record_;
};

}  // namespace

Result<SchemaText> WriteAvroSchema(std::string_view name, const Json& schema) {
  const RecordName names = RecordNameOf(name);
  Json record = AvroTypes(names.name).RecordOf(names.name, schema.at("fields"));
  record["namespace"] = names.package;
  return SchemaText{"AVRO", Dump(record)};
}

}  // namespace growler::catalog

#include "core/catalog/metadata/schema.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/catalog/metadata/names.h"
#include "core/catalog/metadata/values.h"

namespace growler {
namespace catalog {
namespace {

// Leaves room for the levels that table metadata puts around a schema or a column's type.
constexpr int kMaxSchemaDepth = kMaxJsonDepth - 10;
constexpr std::size_t kMaxColumnPathBytes = 4096;
// A struct's name is repeated in that of each column inside it.
constexpr std::size_t kMaxAllPathsBytes = std::size_t{32} << 20;
constexpr std::size_t kMaxColumns = 50'000;
constexpr int kMaxDecimalPrecision = 38;

constexpr auto kPlainTypes =
    std::to_array<std::string_view>({"boolean", "int", "long", "float", "double", "date", "time",
                                     "timestamp", "timestamptz", "string", "uuid", "binary"});
constexpr auto kVersion3Types = std::to_array<std::string_view>(
    {"timestamp_ns", "timestamptz_ns", "unknown", "variant", "geometry", "geography"});
constexpr auto kEdgeAlgorithms =
    std::to_array<std::string_view>({"spherical", "vincenty", "thomas", "andoyer", "karney"});
constexpr std::array kDefaultKeys{"initial-default", "write-default"};

// Each of these two skips spaces, and then takes what it is asked for from the front of `text`.
bool Take(std::string_view& text, std::string_view token) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  if (!text.starts_with(token)) return false;
  text.remove_prefix(token.size());
  return true;
}

bool TakeNumber(std::string_view& text, int& number) {
  Take(text, "");
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  number = ParseNumber<int>(digits).value_or(-1);
  return number >= 0 && Take(text, digits);
}

struct Primitive {
  std::string spelling;  // Iceberg's.
  bool holds_values = true;
  int size = 0;
  int scale = 0;
};

// Nothing unless the type is a primitive of format version 2.
std::optional<Primitive> ParsePrimitive(std::string_view text) {
  if (std::ranges::find(kPlainTypes, text) != kPlainTypes.end())
    return Primitive{std::string(text)};
  int size = 0;
  int scale = 0;
  if (Take(text, "fixed[")) {
    if (TakeNumber(text, size) && Take(text, "]") && text.empty()) {
      return Primitive{fmt::format("fixed[{}]", size), size > 0, size};
    }
  } else if (Take(text, "decimal(") && TakeNumber(text, size) && Take(text, ",") &&
             TakeNumber(text, scale) && Take(text, ")") && text.empty() &&
             size <= kMaxDecimalPrecision) {
    return Primitive{fmt::format("decimal({}, {})", size, scale), size > 0 && scale <= size, size,
                     scale};
  }
  return std::nullopt;
}

// Only geometry(CRS) and geography(CRS, ALGORITHM) have parameters, whose letter case is kept.
std::optional<Primitive> ParseVersion3Type(std::string_view text) {
  std::string_view parameters = text.substr(std::min(text.size(), text.find('(')));
  const std::string name = ToLowerAscii(text.substr(0, text.size() - parameters.size()));
  if (std::ranges::count(kVersion3Types, name) == 0) return std::nullopt;
  Primitive primitive{name + std::string(parameters)};
  if (parameters.empty()) return primitive;
  if (!name.starts_with("geo") || parameters.find(')') != parameters.size() - 1)
    return std::nullopt;
  if (name == "geometry" || parameters.find(',') == std::string_view::npos) return primitive;
  parameters.remove_suffix(1);
  TakeUntil(",", parameters);
  // PyIceberg quotes it.
  std::string algorithm = ToLowerAscii(parameters);
  std::erase_if(algorithm, [](char c) { return c == ' ' || c == '\''; });
  if (std::ranges::count(kEdgeAlgorithms, algorithm) == 0) return std::nullopt;
  return primitive;
}

// Where a struct's field, a list's element or a map's key or value is described.
struct Slot {
  Json* owner;
  std::string path;
  const char* id_key;
  const char* type_key;
  const char* required_key;  // Null for a map's key, which is always required.
  bool may_identify;         // Whether it, or a field inside it, can be an identifier field.
  bool in_collection = true;
  ColumnFacts* facts = nullptr;  // Null if it came without an id.
};

class SchemaChecker {
 public:
  explicit SchemaChecker(ColumnIds ids)
      : ids_(ids == ColumnIds::kKept ? Presence::kRequired : Presence::kOptional) {}

  Result<CheckedSchema> Run(Json schema) && {
    GROWLER_RETURN_IF_ERROR(CheckMember(schema, "The schema", "type", JsonKind::kString));
    if (schema["type"] != "struct") return BadArgument("The schema's type must be struct");
    GROWLER_RETURN_IF_ERROR(VisitNested(schema, {.may_identify = true, .in_collection = false}));
    GROWLER_RETURN_IF_ERROR(RenumberIdentifiers(schema));
    result_.json = std::move(schema);
    return std::move(result_);
  }

 private:
  Result<std::vector<Slot>> SlotsOf(Json& type, const Slot& outer) {
    const std::string& path = outer.path;
    const std::string owner = path.empty() ? "The schema" : "The type of column " + path;
    const std::string prefix = path.empty() ? "" : path + '.';
    GROWLER_RETURN_IF_ERROR(CheckMember(type, owner, "type", JsonKind::kString));
    if (type["type"] == "list") {
      return std::vector<Slot>{
          {&type, prefix + "element", "element-id", "element", "element-required", false}};
    }
    if (type["type"] == "map") {
      return std::vector<Slot>{
          {&type, prefix + "key", "key-id", "key", nullptr, false},
          {&type, prefix + "value", "value-id", "value", "value-required", false}};
    }
    if (type["type"] != "struct") return BadArgument("{} must be struct, list or map", owner);
    GROWLER_RETURN_IF_ERROR(CheckMember(type, owner, "fields", JsonKind::kArray));
    std::vector<Slot> slots;
    for (Json& field : type["fields"]) {
      GROWLER_RETURN_IF_ERROR(CheckMember(field, "A column", "name", JsonKind::kString));
      const auto& name = field["name"].get_ref<const std::string&>();
      if (name.empty()) return BadArgument("A column's name must not be empty");
      if (++columns_ > kMaxColumns) return BadArgument("A schema may have {} columns", kMaxColumns);
      GROWLER_RETURN_IF_ERROR(
          CheckMember(field, "A column", "doc", JsonKind::kString, Presence::kOptional));
      slots.push_back({&field, prefix + name, "id", "type", "required", outer.may_identify,
                       outer.in_collection});
    }
    return slots;
  }

  // As in Java, all of a type's own slots are numbered before any that lie inside them.
  Status VisitNested(Json& type, const Slot& outer) {
    GROWLER_ASSIGN_OR_RETURN(std::vector<Slot> slots, SlotsOf(type, outer));
    for (Slot& slot : slots) GROWLER_RETURN_IF_ERROR(Number(slot));
    for (const Slot& slot : slots) GROWLER_RETURN_IF_ERROR(VisitType(slot));
    return {};
  }

  Status Number(Slot& slot) {
    if (slot.path.size() > kMaxColumnPathBytes) {
      return BadArgument("A column's dotted name may have {} bytes", kMaxColumnPathBytes);
    }
    path_bytes_ += slot.path.size();
    if (path_bytes_ > kMaxAllPathsBytes) {
      return BadArgument("A schema's dotted names may have {} bytes in all", kMaxAllPathsBytes);
    }
    if (!paths_.insert(slot.path).second) return BadArgument("Two columns are named {}", slot.path);
    Json& owner = *slot.owner;
    const std::string column = "Column " + slot.path;
    GROWLER_RETURN_IF_ERROR(CheckMember(owner, column, slot.id_key, JsonKind::kInteger, ids_));
    if (slot.required_key != nullptr) {
      GROWLER_RETURN_IF_ERROR(
          CheckMember(owner, column, slot.required_key, JsonKind::kBoolean, ids_));
      const bool required = owner.value(slot.required_key, false);
      owner[slot.required_key] = required;
      slot.may_identify = slot.may_identify && required;
    }
    const std::optional<std::int64_t> old_id = AsInteger(MemberOf(owner, slot.id_key));
    const std::int64_t id = ids_ == Presence::kRequired ? *old_id : result_.last_column_id + 1;
    if (!FitsInt(id)) return BadArgument("{} has id {}, which is not 32 bits", column, id);
    result_.last_column_id = std::max(result_.last_column_id, id);
    if (old_id) {
      const auto [place, is_new] =
          result_.columns.emplace(*old_id, ColumnFacts{id, slot.path, "", slot.in_collection});
      if (!is_new) return BadArgument("Two columns have id {}", *old_id);
      slot.facts = &place->second;
    }
    owner[slot.id_key] = id;
    // Null is what an absent default means, and Java cannot read it.
    for (const char* key : kDefaultKeys) {
      if (MemberOf(owner, key).is_null()) owner.erase(key);
    }
    if (owner.contains("initial-default")) NeedVersion3("the initial-default of " + slot.path);
    return {};
  }

  Status VisitType(const Slot& slot) {
    Json& type = (*slot.owner)[slot.type_key];
    if (type.is_object()) {
      NoteDefaults(slot, {.name = "nested"});
      return VisitNested(type, slot);
    }
    if (!type.is_string()) return BadArgument("Column {} needs a type", slot.path);

    const std::string name = ToLowerAscii(AsText(type));
    std::optional<Primitive> primitive = ParsePrimitive(name);
    if (!primitive) {
      primitive = ParseVersion3Type(AsText(type));
      NeedVersion3("the type " + name);
    }
    if (!primitive) {
      return BadArgument(
          "Column {} has the unknown type '{}'. The primitive types are {}, fixed[N], and "
          "decimal(P,S) with P up to {}",
          slot.path, name, fmt::join(kPlainTypes, ", "), kMaxDecimalPrecision);
    }
    type = primitive->spelling;
    NotePrimitive(slot, *primitive);
    return {};
  }

  void NotePrimitive(const Slot& slot, const Primitive& primitive) {
    const Json& owner = *slot.owner;
    const std::string type = primitive.spelling.substr(0, primitive.spelling.find_first_of("(["));
    if (slot.facts != nullptr) slot.facts->type = type;
    if (slot.may_identify && type != "float" && type != "double") {
      identifying_.insert(owner.at(slot.id_key).get<std::int64_t>());
    }
    if (!primitive.holds_values && result_.writable) {
      result_.writable = BadArgument(
          "Column {} cannot have the type {}: fixed[N] needs N of at least 1, and decimal(P,S) "
          "needs P of at least 1 and S of at most P",
          slot.path, primitive.spelling);
    }
    const bool required = slot.required_key == nullptr || owner.at(slot.required_key) == true;
    if (type == "unknown" && required && result_.writable) {
      result_.writable =
          BadArgument("Column {} is of type unknown, so it cannot be required", slot.path);
    }
    NoteDefaults(slot, {type, primitive.size, primitive.scale});
  }

  void NoteDefaults(const Slot& slot, const PrimitiveType& type) {
    for (const char* key : kDefaultKeys) {
      if (!result_.writable || !slot.owner->contains(key)) continue;
      Json& value = slot.owner->at(key);
      if (const Status status = CheckValue(type, value); !status) {
        result_.writable = BadArgument("The {} of the {} column {} is wrong: {}", key, type.name,
                                       slot.path, status.error().message);
      } else if (type.name == "float" || type.name == "double") {
        value = value.get<double>();  // Java reads 1.0 but not 1, and JavaScript writes only 1.
      }
    }
  }

  Status RenumberIdentifiers(Json& schema) const {
    constexpr const char* kKey = "identifier-field-ids";
    GROWLER_RETURN_IF_ERROR(
        CheckMember(schema, "The schema", kKey, JsonKind::kArray, Presence::kOptional));
    if (!schema.contains(kKey)) return {};
    for (Json& id : schema[kKey]) {
      const Columns& columns = result_.columns;
      const auto found = AsInteger(id) ? columns.find(*AsInteger(id)) : columns.end();
      if (found == columns.end() || !identifying_.contains(found->second.id)) {
        return BadArgument(
            "Identifier field {} must be the id of a required primitive column, not a float or "
            "double, and not inside a list, a map or an optional struct",
            id.dump());
      }
      id = found->second.id;
    }
    return {};
  }

  void NeedVersion3(std::string feature) {
    if (result_.needs_version_3.empty()) result_.needs_version_3 = std::move(feature);
  }

  Presence ids_;
  std::size_t columns_ = 0;
  std::size_t path_bytes_ = 0;
  CheckedSchema result_;
  std::set<std::string> paths_;
  Ids identifying_;
};

Result<Schema> SchemaOf(Json json) {
  GROWLER_ASSIGN_OR_RETURN(const CheckedSchema checked, CheckSchema(json, ColumnIds::kFresh));
  GROWLER_RETURN_IF_ERROR(checked.writable);
  return SchemaDocument::Wrap(std::move(json));
}

bool IsSameSchema(const Json& one, const Json& other) {
  const auto identifiers = [](const Json& schema) {
    return IntegersAt(schema, "", "identifier-field-ids").value_or(Ids());
  };
  return MemberOf(one, "fields") == MemberOf(other, "fields") &&
         identifiers(one) == identifiers(other);
}

}  // namespace

Schema SchemaDocument::Wrap(Json checked) {
  auto document = std::make_shared<SchemaDocument>();
  document->json = std::move(checked);
  return Schema(std::move(document));
}

Result<CheckedSchema> CheckSchema(Json schema, ColumnIds ids) {
  return SchemaChecker(ids).Run(std::move(schema));
}

Placement PlaceSchema(Json schema, Json& schemas) {
  for (const Json& known : schemas) {
    const std::optional<std::int64_t> id = AsInteger(MemberOf(known, "schema-id"));
    if (id && IsSameSchema(known, schema)) return {*id};
  }
  const std::int64_t id = NextId(schemas, "schema-id", 0);
  schema["schema-id"] = id;
  schemas.push_back(std::move(schema));
  return {id, true};
}

}  // namespace catalog

Schema::Schema(std::shared_ptr<const catalog::SchemaDocument> document)
    : document_(std::move(document)) {}

Result<Schema> Schema::Of(const std::vector<Column>& columns) {
  Json fields = Json::array();
  for (const Column& column : columns) {
    if (!IsUtf8(column.name) || !IsUtf8(column.type)) {
      return BadArgument("A column's name and type must be UTF-8");
    }
    Json type = column.type;
    if (column.type.starts_with('{')) {
      GROWLER_ASSIGN_OR_RETURN(type, ParseJson(column.type, catalog::kMaxSchemaDepth));
    }
    fields.push_back(
        {{"name", column.name}, {"type", std::move(type)}, {"required", column.required}});
  }
  return catalog::SchemaOf({{"type", "struct"}, {"fields", std::move(fields)}});
}

Result<Schema> Schema::Parse(std::string_view json) {
  GROWLER_ASSIGN_OR_RETURN(Json parsed, ParseJson(json, catalog::kMaxSchemaDepth));
  return catalog::SchemaOf(std::move(parsed));
}

std::vector<Column> Schema::columns() const {
  std::vector<Column> columns;
  for (const Json& field : document_->json.at("fields")) {
    const Json& type = field.at("type");
    columns.push_back({.name = field.at("name").get<std::string>(),
                       .type = type.is_string() ? type.get<std::string>() : type.dump(),
                       .required = field.value("required", false)});
  }
  return columns;
}

std::string Schema::ToJson() const { return document_->json.dump(); }

}  // namespace growler

#include "core/catalog/metadata/transforms.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/catalog/metadata/names.h"

namespace growler::catalog {
namespace {

struct Transform {
  std::string_view name;
  bool has_width;
  bool takes_timestamps;
  std::string_view other_types;  // Each between spaces.

  [[nodiscard]] bool Takes(const std::string& type) const {
    if (type.starts_with("timestamp")) return takes_timestamps;
    return other_types.find(' ' + type + ' ') != std::string_view::npos;
  }
};

constexpr auto kTransforms = std::to_array<Transform>({
    {"identity", false, true,
     " boolean int long float double decimal date time string uuid fixed binary unknown "},
    {"bucket", true, true, " int long decimal date time string uuid fixed binary "},
    {"truncate", true, false, " int long decimal string binary "},
    {"year", false, true, " date "},
    {"month", false, true, " date "},
    {"day", false, true, " date "},
    {"hour", false, true, ""},
    {"void", false, true, ""},
});

bool IsWidth(std::string_view bracketed) {
  if (!bracketed.starts_with('[') || !bracketed.ends_with(']')) return false;
  return ParseNumber<std::int32_t>(bracketed.substr(1, bracketed.size() - 2)) > 0;
}

// Null if it is unknown.
const Transform* TransformOf(const Json& field) {
  const std::string text = ToLowerAscii(AsText(MemberOf(field, "transform")));
  for (const Transform& transform : kTransforms) {
    if (!text.starts_with(transform.name)) continue;
    const std::string_view rest = std::string_view(text).substr(transform.name.size());
    if (transform.has_width ? IsWidth(rest) : rest.empty()) return &transform;
  }
  return nullptr;
}

const char* SourceKeyOf(const Json& field) {
  return field.contains("source-ids") ? "source-ids" : "source-id";
}

Result<const ColumnFacts*> SourceColumn(const Json& id, std::string_view owner,
                                        const Columns& columns) {
  const auto found = AsInteger(id) ? columns.find(*AsInteger(id)) : columns.end();
  if (found != columns.end()) return &found->second;
  return BadArgument("{} has source id {}, which is not in the current schema", owner, id.dump());
}

Status CheckTransform(const Json& field, std::string_view owner, const Columns* columns) {
  GROWLER_ASSIGN_OR_RETURN(const std::string name, TextAt(field, owner, "transform"));
  const char* source_key = SourceKeyOf(field);
  GROWLER_RETURN_IF_ERROR(
      CheckMember(field, owner, source_key,
                  field.contains("source-ids") ? JsonKind::kArray : JsonKind::kInteger));
  const Transform* transform = TransformOf(field);
  // Version 1 drops a partition field by making it void, and its column may go afterwards.
  if (columns == nullptr || (transform != nullptr && transform->name == "void")) return {};
  // A number is iterated as one element.
  for (const Json& id : field.at(source_key)) {
    GROWLER_ASSIGN_OR_RETURN(const ColumnFacts* column, SourceColumn(id, owner, *columns));
    if (column->type.empty() || column->in_collection) {
      return BadArgument("{} has the source {}, which is no primitive outside lists and maps",
                         owner, column->path);
    }
    if (transform != nullptr && !transform->Takes(column->type)) {
      return BadArgument("{} cannot apply {} to {}, which is of type {}", owner, name, column->path,
                         column->type);
    }
  }
  return {};
}

Status CheckEither(const Json& field, const char* key, std::string_view one,
                   std::string_view other) {
  const std::string word = ToLowerAscii(AsText(MemberOf(field, key)));
  if (word == one || word == other) return {};
  return BadArgument("A sort field needs '{}' to be {} or {}", key, one, other);
}

}  // namespace

Status CheckPartitionFields(const Json& fields, Presence field_ids, const Columns* columns) {
  constexpr std::string_view kOwner = "A partition field";
  for (const Json& field : fields) {
    GROWLER_RETURN_IF_ERROR(CheckMember(field, kOwner, "name", JsonKind::kString));
    GROWLER_RETURN_IF_ERROR(CheckMember(field, kOwner, "field-id", JsonKind::kInteger, field_ids));
    GROWLER_RETURN_IF_ERROR(CheckTransform(field, kOwner, columns));
  }
  return {};
}

Status CheckSortFields(const Json& fields, const Columns* columns) {
  for (const Json& field : fields) {
    GROWLER_RETURN_IF_ERROR(CheckTransform(field, "A sort field", columns));
    GROWLER_RETURN_IF_ERROR(CheckEither(field, "direction", "asc", "desc"));
    GROWLER_RETURN_IF_ERROR(CheckEither(field, "null-order", "nulls-first", "nulls-last"));
  }
  return {};
}

Status SpellNewFields(Json& fields) {
  for (Json& field : fields) {
    if (TransformOf(field) == nullptr) {
      return BadArgument(
          "The transform {} is none of identity, bucket[N], truncate[N], year, month, day, hour "
          "and "
          "void, with N at least 1",
          MemberOf(field, "transform").dump());
    }
    for (const char* key : {"transform", "direction", "null-order"}) {
      if (MemberOf(field, key).is_string()) field[key] = ToLowerAscii(AsText(field[key]));
    }
    if (!field.contains("source-ids")) continue;
    const Json ids = field["source-ids"];
    if (ids.size() != 1 || !AsInteger(ids[0])) {
      return BadArgument("The transform {} takes one source id", field["transform"].dump());
    }
    field["source-id"] = ids[0];
    field.erase("source-ids");
  }
  return {};
}

Status CheckPartitionNames(const Json& specs, const Columns& columns) {
  std::multimap<std::string_view, std::int64_t> sources;
  for (const Json& spec : specs) {
    std::set<std::string_view> names;
    for (const Json& field : spec.at("fields")) {
      const std::string_view name = AsText(field.at("name"));
      if (name.empty()) return BadArgument("A partition field's name must not be empty");
      if (!names.insert(name).second) return BadArgument("Two partition fields are named {}", name);
      const std::optional<std::int64_t> source = AsInteger(MemberOf(field, "source-id"));
      if (source && columns.contains(*source)) sources.emplace(name, *source);
    }
  }
  for (const auto& [id, column] : columns) {
    const auto [first, last] = sources.equal_range(column.path);
    for (auto namesake = first; namesake != last; ++namesake) {
      if (namesake->second == id) continue;
      return BadArgument("Partition field {} has the name of a column that is not its source",
                         column.path);
    }
  }
  return {};
}

Status RenumberSources(Json& fields, const Columns& columns) {
  constexpr std::string_view kOwner = "A partition or sort field";
  for (Json& field : fields) {
    GROWLER_RETURN_IF_ERROR(CheckTransform(field, kOwner, nullptr));
    for (Json& id : field[SourceKeyOf(field)]) {
      GROWLER_ASSIGN_OR_RETURN(const ColumnFacts* column, SourceColumn(id, kOwner, columns));
      id = column->id;
    }
  }
  return {};
}

}  // namespace growler::catalog

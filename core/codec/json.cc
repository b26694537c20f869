#include "core/codec/json.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/check.h"

namespace growler {
namespace {

// Each takes up to 200 bytes once it is parsed.
constexpr std::size_t kMaxJsonValues = 2'000'000;

bool IsKind(const Json& value, JsonKind kind) {
  switch (kind) {
    case JsonKind::kString:
      return value.is_string();
    case JsonKind::kInteger:
      return AsInteger(value).has_value();
    case JsonKind::kBoolean:
      return value.is_boolean();
    case JsonKind::kArray:
      return value.is_array();
    case JsonKind::kObject:
      return value.is_object();
  }
  return false;
}

}  // namespace

// Runs before the parser, which would spend gigabytes on a file of nothing but brackets.
Extent ExtentOf(std::string_view text) {
  Extent extent{.bytes = text.size()};
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') ++i;
    } else if (c == '[' || c == '{') {
      extent.depth = std::max(extent.depth, ++depth);
      ++extent.values;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if (c == ',') {
      ++extent.values;
    }
  }
  return extent;
}

Status CheckExtent(const Extent& extent, int max_depth) {
  if (extent.bytes > kMaxDocumentBytes) {
    return BadArgument("The document is larger than the limit of {} bytes", kMaxDocumentBytes);
  }
  if (extent.depth > max_depth) {
    return BadArgument("The JSON nests more than {} levels deep", max_depth);
  }
  if (extent.values <= kMaxJsonValues) return {};
  return BadArgument("The JSON holds more than {} values", kMaxJsonValues);
}

Result<Json> ParseJson(std::string_view text, int max_depth) {
  GROWLER_RETURN_IF_ERROR(CheckExtent({.bytes = text.size()}));
  GROWLER_RETURN_IF_ERROR(CheckExtent(ExtentOf(text), max_depth));
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    // Between the library's tag and its echo of the input, which may be huge, is the cause.
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(' ') + 1);
    return BadArgument("Not valid JSON: {}", cause.substr(0, cause.find("; last read")));
  }
}

std::string Printable(const std::string& text) {
  const bool plain = std::ranges::none_of(text, [](unsigned char c) { return c < ' '; });
  return plain ? text : Dump(text);
}

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

const Json& MemberOf(const Json& object, const char* key) {
  static const Json kAbsent;
  const auto member = object.find(key);
  return member == object.end() ? kAbsent : *member;
}

Status CheckMember(const Json& object, std::string_view owner, const char* key, JsonKind kind,
                   Presence presence) {
  constexpr auto kKindNames =
      std::to_array({"a string", "a whole number", "true or false", "an array", "an object"});
  if (!object.is_object()) return BadArgument("{} must be a JSON object", owner);
  const auto member = object.find(key);
  if (member == object.end() ? presence == Presence::kOptional : IsKind(*member, kind)) return {};
  return BadArgument("{} needs '{}' to be {}", owner, key,
                     kKindNames.at(static_cast<std::size_t>(kind)));
}

std::optional<std::int64_t> AsInteger(const Json& value) {
  const bool fits = value.is_number_unsigned()
                        ? std::in_range<std::int64_t>(value.get<std::uint64_t>())
                        : value.is_number_integer();
  return fits ? std::optional(value.get<std::int64_t>()) : std::nullopt;
}

std::string_view AsText(const Json& value) {
  return value.is_string() ? value.get_ref<const std::string&>() : std::string_view();
}

Result<std::int64_t> IntegerAt(const Json& object, std::string_view owner, const char* key) {
  GROWLER_RETURN_IF_ERROR(CheckMember(object, owner, key, JsonKind::kInteger));
  return object.at(key).get<std::int64_t>();
}

Result<std::int32_t> Int32At(const Json& object, std::string_view owner, const char* key) {
  GROWLER_ASSIGN_OR_RETURN(const std::int64_t number, IntegerAt(object, owner, key));
  if (FitsInt(number)) return static_cast<std::int32_t>(number);
  return BadArgument("{} has {} {}, which is not 32 bits", owner, key, number);
}

Result<std::string> TextAt(const Json& object, std::string_view owner, const char* key,
                           Presence presence) {
  GROWLER_RETURN_IF_ERROR(CheckMember(object, owner, key, JsonKind::kString, presence));
  return std::string(AsText(MemberOf(object, key)));
}

Result<Ids> IntegersAt(const Json& object, std::string_view owner, const char* key) {
  GROWLER_RETURN_IF_ERROR(CheckMember(object, owner, key, JsonKind::kArray));
  Ids ids;
  for (const Json& value : object.at(key)) {
    const std::optional<std::int64_t> id = AsInteger(value);
    if (!id) return BadArgument("{} needs '{}' to hold only whole numbers", owner, key);
    ids.insert(*id);
  }
  return ids;
}

Result<std::vector<std::string>> TextsAt(const Json& object, std::string_view owner,
                                         const char* key, Presence presence) {
  GROWLER_RETURN_IF_ERROR(CheckMember(object, owner, key, JsonKind::kArray, presence));
  std::vector<std::string> texts;
  for (const Json& value : MemberOf(object, key)) {
    if (!value.is_string()) return BadArgument("{} needs '{}' to hold only strings", owner, key);
    texts.emplace_back(AsText(value));
  }
  return texts;
}

Result<TextsByName> PropertiesAt(const Json& object, std::string_view owner, const char* key,
                                 Presence presence) {
  GROWLER_RETURN_IF_ERROR(CheckMember(object, owner, key, JsonKind::kObject, presence));
  TextsByName properties;
  for (const auto& [name, value] : MemberOf(object, key).items()) {
    if (!value.is_string()) {
      return BadArgument("{} needs '{}' in '{}' to be a string", owner, name, key);
    }
    properties.emplace_hint(properties.end(), name, AsText(value));
  }
  return properties;
}

const Json* FindById(const Json& list, const char* id_key, const Json& id) {
  for (const Json& entry : list) {
    if (MemberOf(entry, id_key) == id) return &entry;
  }
  return nullptr;
}

std::int64_t NextId(const Json& list, const char* id_key, std::int64_t first) {
  for (const Json& entry : list) {
    const std::optional<std::int64_t> id = AsInteger(MemberOf(entry, id_key));
    if (id && FitsInt(*id)) first = std::max(first, *id + 1);
  }
  return first;
}

Status CheckDistinctIds(const Json& object, const char* list, const char* id_key) {
  const std::string owner = fmt::format("An entry of {}", list);
  Ids ids;
  for (const Json& entry : MemberOf(object, list)) {
    GROWLER_ASSIGN_OR_RETURN(const std::int64_t id, IntegerAt(entry, owner, id_key));
    if (!FitsInt(id)) return BadArgument("{} has {} {}, which is not 32 bits", owner, id_key, id);
    if (!ids.insert(id).second) return BadArgument("Two {} have {} {}", list, id_key, id);
  }
  return {};
}

bool FitsInt(std::int64_t number) { return std::in_range<std::int32_t>(number); }

}  // namespace growler

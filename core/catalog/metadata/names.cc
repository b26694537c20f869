#include "core/catalog/metadata/names.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/codec/url.h"

namespace growler {

std::string ToString(const Namespace& name) {
  std::string dotted;
  for (const std::string& level : name) {
    if (&level != name.data()) dotted += '.';
    dotted += level;
  }
  return dotted;
}

std::string ToString(const TableName& name) {
  return name.parent.empty() ? name.name : ToString(name.parent) + '.' + name.name;
}

namespace catalog {
namespace {

// A table's dotted name is the sort key of the index. A namespace leaves room for ".t".
constexpr std::size_t kMaxTableNameBytes = 1024;
constexpr std::size_t kMaxNamespaceBytes = kMaxTableNameBytes - 2;

bool IsControl(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }

bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// Whether it starts with a slash, or with a URL's scheme and a slash.
bool IsAbsolute(std::string_view location) {
  if (location.starts_with('/')) return true;
  const auto in_scheme = [](char c) {
    return IsLetter(c) || (c >= '0' && c <= '9') || c == '+' || c == '-' || c == '.';
  };
  const std::size_t colon = location.find(":/");
  return colon != std::string_view::npos && IsLetter(location.front()) &&
         std::ranges::all_of(location.substr(0, colon), in_scheme);
}

Status CheckPart(std::string_view what, std::string_view part) {
  if (part.empty()) return BadArgument("A {} must not be empty", what);
  if (!IsUtf8(part)) return BadArgument("A {} must be UTF-8", what);
  if (part.find('.') != std::string_view::npos) {
    return BadArgument("A {} must not contain a dot: {}", what, part);
  }
  return {};
}

Status CheckLength(std::string_view what, std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return {};
  return BadArgument("A {} may have {} bytes, but this one has {}", what, limit, text.size());
}

}  // namespace

Failure NoSuchNamespace(const Namespace& name) {
  return Fail(ErrorCode::kNoSuchNamespace, "Namespace does not exist: {}", ToString(name));
}

Failure NoSuchTable(const TableName& name) {
  return Fail(ErrorCode::kNoSuchTable, "Table does not exist: {}", ToString(name));
}

Failure NoSuch(Relation relation, const TableName& name) {
  if (relation == Relation::kTable) return NoSuchTable(name);
  return Fail(ErrorCode::kNoSuchView, "View does not exist: {}", ToString(name));
}

std::string_view NounFor(Relation relation) {
  return relation == Relation::kTable ? "Table" : "View";
}

Failure StaleBase(const TableName& name, std::string_view base, std::string_view current) {
  return Fail(ErrorCode::kCommitFailed, "Cannot commit to {}: it is now at {}, not {}",
              ToString(name), current, base);
}

Status CheckName(const Namespace& name) {
  if (name.empty()) return BadArgument("A namespace needs at least one level");
  GROWLER_RETURN_IF_ERROR(CheckLength("namespace", ToString(name), kMaxNamespaceBytes));
  for (const std::string& level : name) {
    GROWLER_RETURN_IF_ERROR(CheckPart("namespace level", level));
  }
  return {};
}

Status CheckName(const TableName& name) {
  GROWLER_RETURN_IF_ERROR(CheckLength("table's full name", ToString(name), kMaxTableNameBytes));
  GROWLER_RETURN_IF_ERROR(CheckPart("table name", name.name));
  if (name.parent.empty()) {
    return BadArgument("A table needs a namespace, as in db.{}", name.name);
  }
  return CheckName(name.parent);
}

Status CheckLocation(std::string_view location) {
  if (location.empty()) return BadArgument("A location must not be empty");
  if (!IsUtf8(location) || std::ranges::any_of(location, IsControl)) {
    return BadArgument("A location must be UTF-8 without control characters");
  }
  GROWLER_RETURN_IF_ERROR(CheckLength("location", location, kMaxLocationBytes));
  // A relative one would mean another file to each program that reads it.
  if (IsAbsolute(location)) return {};
  return BadArgument("A location must be an absolute path or a URL, not '{}'", location);
}

Status CheckClientFolder(std::string_view location) {
  if (location.find_first_of("#?") == std::string_view::npos) return {};
  return BadArgument("{} must not hold '#' or '?': clients cut a path there, and write elsewhere",
                     location);
}

Status CheckLocationProperty(const Properties& properties, std::string_view key) {
  const auto property = properties.find(key);
  if (property == properties.end()) return {};
  const Status status = CheckLocation(property->second);
  if (status) return {};
  return BadArgument("Cannot use the property {}: {}", key, status.error().message);
}

Status CheckProperties(const Properties& properties) {
  for (const auto& [key, value] : properties) {
    if (key.empty()) return BadArgument("A property's key must not be empty");
    if (!IsUtf8(key) || !IsUtf8(value)) return BadArgument("A property must be UTF-8");
  }
  return {};
}

Status CheckChanges(const PropertyChanges& changes) {
  for (const std::string& key : changes.remove) {
    if (changes.set.contains(key)) return BadArgument("Cannot both set and remove '{}'", key);
  }
  return CheckProperties(changes.set);
}

Properties Changed(Properties properties, const PropertyChanges& changes) {
  for (const std::string& key : changes.remove) properties.erase(key);
  for (const auto& [key, value] : changes.set) properties[key] = value;
  return properties;
}

Namespace SplitLevels(std::string_view dotted) {
  Namespace levels(1);
  for (const char c : dotted) {
    if (c == '.') {
      levels.emplace_back();
    } else {
      levels.back() += c;
    }
  }
  return levels;
}

std::string ToFolderName(std::string_view name) {
  return PercentEncode(name, [](char c) {
    return !IsControl(c) && std::string_view(R"(/\%?#:)").find(c) == std::string_view::npos;
  });
}

std::string ExtrasFolderFor(std::string_view location, std::string_view table_uuid) {
  return fmt::format("{}/_growler.extras/{}", location.substr(0, location.rfind('/')), table_uuid);
}

std::string_view WithoutTrailingSlashes(std::string_view location) {
  while (location.ends_with('/')) location.remove_suffix(1);
  return location;
}

}  // namespace catalog
}  // namespace growler

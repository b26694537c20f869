// Reading JSON that anyone may have written. Slow to compile: keep it out of public headers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "growler/result.h"

namespace growler {

using Json = nlohmann::json;
using TextsByName = std::map<std::string, std::string, std::less<>>;
using Ids = std::set<std::int64_t>;

inline constexpr std::size_t kMaxDocumentBytes = std::size_t{128} << 20;
// Bounds every recursion over a document, the JSON library's included.
inline constexpr int kMaxJsonDepth = 200;

struct Extent {
  std::size_t bytes = 0;
  int depth = 0;
  std::size_t values = 0;  // An empty array or object counts twice.
};

Extent ExtentOf(std::string_view text);
Status CheckExtent(const Extent& extent, int max_depth = kMaxJsonDepth);
Result<Json> ParseJson(std::string_view text, int max_depth = kMaxJsonDepth);
// Also for text that is not UTF-8.
std::string Dump(const Json& json);
// Quotes text that would break the line or steer the terminal.
std::string Printable(const std::string& text);

enum class JsonKind : std::uint8_t { kString, kInteger, kBoolean, kArray, kObject };
enum class Presence : std::uint8_t { kRequired, kOptional };

// Fails unless `object` is one, and its member `key` is of that kind. `owner` names it for people.
Status CheckMember(const Json& object, std::string_view owner, const char* key, JsonKind kind,
                   Presence presence = Presence::kRequired);

// Null, which is empty when iterated, if there is no such member.
const Json& MemberOf(const Json& object, const char* key);
// Nothing unless it is a whole number that fits.
std::optional<std::int64_t> AsInteger(const Json& value);
// Empty unless it is a string.
std::string_view AsText(const Json& value);

// Each of these fails as CheckMember does. An optional member that is absent gives nothing.
Result<std::int64_t> IntegerAt(const Json& object, std::string_view owner, const char* key);
Result<std::int32_t> Int32At(const Json& object, std::string_view owner, const char* key);
Result<std::string> TextAt(const Json& object, std::string_view owner, const char* key,
                           Presence presence = Presence::kRequired);
Result<Ids> IntegersAt(const Json& object, std::string_view owner, const char* key);
Result<std::vector<std::string>> TextsAt(const Json& object, std::string_view owner,
                                         const char* key, Presence presence = Presence::kRequired);
Result<TextsByName> PropertiesAt(const Json& object, std::string_view owner, const char* key,
                                 Presence presence = Presence::kRequired);

// The first entry of `list` whose member `id_key` is `id`, or null.
const Json* FindById(const Json& list, const char* id_key, const Json& id);
// One more than the highest id in `list`, and at least `first`.
std::int64_t NextId(const Json& list, const char* id_key, std::int64_t first);
// Fails unless each entry of the member `list` has an id of its own, which fits Java's int.
Status CheckDistinctIds(const Json& object, const char* list, const char* id_key);
bool FitsInt(std::int64_t number);

}  // namespace growler

#include "core/catalog/metadata/updates.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/catalog/metadata/names.h"
#include "core/catalog/metadata/values.h"

namespace growler::catalog {
namespace {

Applied AssignUuid(const Json& update, Json& stored) {
  GROWLER_ASSIGN_OR_RETURN(std::string uuid, TextAt(update, "assign-uuid", "uuid"));
  if (stored.is_string()) {
    if (IsSameUuid(AsText(stored), uuid)) return false;
    return BadArgument("Cannot reassign uuid {} as {}", AsText(stored), uuid);
  }
  if (!IsUuid(uuid)) return BadArgument("assign-uuid needs a UUID, not '{}'", uuid);
  stored = std::move(uuid);
  return true;
}

}  // namespace

Status CostlyUpdates::Count() {
  constexpr int kMax = 1000;
  if (++count_ <= kMax) return {};
  return BadArgument("A commit may make {} updates to schemas, specs, orders and versions", kMax);
}

Applied ApplyCommonUpdate(std::string_view action, const Json& update, const char* uuid_key,
                          Json& metadata) {
  if (action == "assign-uuid") return AssignUuid(update, metadata[uuid_key]);
  if (action == "set-location") {
    GROWLER_ASSIGN_OR_RETURN(const std::string location, TextAt(update, action, "location"));
    GROWLER_RETURN_IF_ERROR(CheckLocation(location));
    const Json trimmed = WithoutTrailingSlashes(location);
    return std::exchange(metadata["location"], trimmed) != trimmed;
  }
  if (action == "set-properties") {
    GROWLER_ASSIGN_OR_RETURN(const Properties set, PropertiesAt(update, action, "updates"));
    GROWLER_RETURN_IF_ERROR(CheckProperties(set));
    for (const auto& [key, value] : set) metadata["properties"][key] = value;
    return !set.empty();
  }
  if (action == "remove-properties") {
    GROWLER_ASSIGN_OR_RETURN(const auto keys, TextsAt(update, action, "removals"));
    for (const std::string& key : keys) metadata["properties"].erase(key);
    return !keys.empty();
  }
  return std::nullopt;
}

Result<std::int64_t> IdOrLastAdded(const Json& update, std::string_view owner, const char* key,
                                   std::optional<std::int64_t> last_added) {
  GROWLER_ASSIGN_OR_RETURN(const std::int64_t id, IntegerAt(update, owner, key));
  if (id != -1) return id;
  if (last_added) return *last_added;
  return BadArgument("{} has {} -1, but this commit has added none before it", owner, key);
}

bool IsSameUuid(std::string_view one, std::string_view other) {
  return ToLowerAscii(one) == ToLowerAscii(other);
}

}  // namespace growler::catalog

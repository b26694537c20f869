#include "core/catalog/metadata/view_metadata.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/catalog/metadata/names.h"
#include "core/catalog/metadata/schema.h"
#include "core/catalog/metadata/settings.h"
#include "core/catalog/metadata/updates.h"

namespace growler::catalog {
namespace {

constexpr int kViewFormatVersion = 1;

Status CheckViewFormat(const Json& object, std::string_view owner) {
  GROWLER_ASSIGN_OR_RETURN(const auto version, IntegerAt(object, owner, "format-version"));
  if (version == kViewFormatVersion) return {};
  return BadArgument("Views have format version {}, not {}", kViewFormatVersion, version);
}

Status CheckViewVersion(const Json& version) {
  constexpr std::string_view kOwner = "A view version";
  for (const char* key : {"version-id", "timestamp-ms", "schema-id"}) {
    GROWLER_RETURN_IF_ERROR(IntegerAt(version, kOwner, key));
  }
  GROWLER_RETURN_IF_ERROR(PropertiesAt(version, kOwner, "summary"));
  GROWLER_RETURN_IF_ERROR(TextAt(version, kOwner, "default-catalog", Presence::kOptional));
  GROWLER_RETURN_IF_ERROR(TextsAt(version, kOwner, "default-namespace"));
  GROWLER_RETURN_IF_ERROR(CheckMember(version, kOwner, "representations", JsonKind::kArray));
  for (const Json& representation : version.at("representations")) {
    GROWLER_ASSIGN_OR_RETURN(const auto type, TextAt(representation, "A representation", "type"));
    if (ToLowerAscii(type) != "sql") continue;
    for (const char* key : {"sql", "dialect"}) {
      GROWLER_RETURN_IF_ERROR(TextAt(representation, "An SQL representation", key));
    }
  }
  return {};
}

std::multiset<std::string> DialectsOf(const Json& version) {
  std::multiset<std::string> dialects;
  for (const Json& representation : version.at("representations")) {
    if (ToLowerAscii(AsText(representation.at("type"))) != "sql") continue;
    dialects.insert(ToLowerAscii(AsText(representation.at("dialect"))));
  }
  return dialects;
}

const Json* CurrentVersion(const Json& view) {
  return FindById(view.at("versions"), "version-id", view.at("current-version-id"));
}

bool IsSameVersion(const Json& one, const Json& other) {
  constexpr std::array kKeys{"summary", "representations", "default-catalog", "default-namespace",
                             "schema-id"};
  return std::ranges::all_of(
      kKeys, [&](const char* key) { return MemberOf(one, key) == MemberOf(other, key); });
}

Status CheckDialectsKept(const Json& base, const Json& view) {
  constexpr const char* kAllowed = "replace.drop-dialect.allowed";
  const Json* previous = CurrentVersion(base);
  if (previous == nullptr || FlagProperty(view, kAllowed, false)) return {};
  const std::multiset<std::string> before = DialectsOf(*previous);
  const std::multiset<std::string> after = DialectsOf(*CurrentVersion(view));
  if (std::ranges::all_of(before, [&](const auto& dialect) { return after.contains(dialect); })) {
    return {};
  }
  return BadArgument(
      "Cannot replace view due to loss of view dialects ({}=false):\nPrevious dialects: [{}]\nNew "
      "dialects: [{}]",
      kAllowed, fmt::join(before, ", "), fmt::join(after, ", "));
}

// One commit's updates to a view.
class ViewUpdates {
 public:
  ViewUpdates(const Json& base, Env& env) : base_(base), env_(env) {
    view_.emplace("properties", Json::object());
  }

  Result<std::optional<Json>> Run(const Json& updates) && {
    bool changed = false;
    for (const Json& update : updates) {
      GROWLER_ASSIGN_OR_RETURN(const std::string action, TextAt(update, "An update", "action"));
      GROWLER_ASSIGN_OR_RETURN(const std::optional<bool> effect, Apply(action, update));
      if (!effect) return BadArgument("A view has no update '{}'", action);
      changed |= *effect;
    }
    if (!changed) return std::nullopt;
    GROWLER_RETURN_IF_ERROR(CheckViewUsable(view_));
    GROWLER_RETURN_IF_ERROR(CheckDialectsKept(base_, view_));
    LogCurrentVersion();
    GROWLER_RETURN_IF_ERROR(ExpireVersions());
    return std::optional<Json>(std::in_place, std::move(view_));
  }

 private:
  Applied Apply(std::string_view action, const Json& update) {
    if (action == "upgrade-format-version") {
      GROWLER_RETURN_IF_ERROR(CheckViewFormat(update, action));
      return false;
    }
    if (action == "add-schema") return AddSchema(MemberOf(update, "schema"));
    if (action == "add-view-version") return AddVersion(MemberOf(update, "view-version"));
    if (action == "set-current-view-version") return SetCurrent(update);
    return ApplyCommonUpdate(action, update, "view-uuid", view_);
  }

  Applied AddSchema(const Json& schema) {
    GROWLER_RETURN_IF_ERROR(costly_.Count());
    GROWLER_ASSIGN_OR_RETURN(CheckedSchema checked, CheckSchema(schema, ColumnIds::kKept));
    const Placement placement = PlaceSchema(std::move(checked.json), view_["schemas"]);
    last_schema_ = placement.id;
    return placement.added;
  }

  Applied AddVersion(Json version) {
    GROWLER_RETURN_IF_ERROR(costly_.Count());
    GROWLER_RETURN_IF_ERROR(CheckViewVersion(version));
    GROWLER_ASSIGN_OR_RETURN(version["schema-id"],
                             IdOrLastAdded(version, "A view version", "schema-id", last_schema_));
    Json& versions = view_["versions"];
    for (const Json& known : versions) {
      last_version_ = known.at("version-id").get<std::int64_t>();
      if (IsSameVersion(known, version)) return false;
    }
    if (FindById(view_["schemas"], "schema-id", version["schema-id"]) == nullptr) {
      return BadArgument("Cannot add version with unknown schema: {}", version["schema-id"].dump());
    }
    const std::multiset<std::string> dialects = DialectsOf(version);
    if (const auto twin = std::ranges::adjacent_find(dialects); twin != dialects.end()) {
      return BadArgument("Invalid view version: Cannot add multiple queries for dialect {}", *twin);
    }
    const auto sent = version["version-id"].get<std::int64_t>();
    const std::int64_t id = NextId(versions, "version-id", std::max<std::int64_t>(sent, 0));
    if (!FitsInt(id)) return BadArgument("The version-id {} is not 32 bits", id);
    version["version-id"] = id;
    versions.push_back(std::move(version));
    added_.insert(id);
    last_version_ = id;
    return true;
  }

  Applied SetCurrent(const Json& update) {
    GROWLER_RETURN_IF_ERROR(costly_.Count());
    GROWLER_ASSIGN_OR_RETURN(
        const std::int64_t id,
        IdOrLastAdded(update, "set-current-view-version", "view-version-id", last_version_));
    if (FindById(view_["versions"], "version-id", id) == nullptr) {
      return BadArgument("Cannot set current version to unknown version: {}", id);
    }
    return std::exchange(view_["current-version-id"], id) != id;
  }

  void LogCurrentVersion() {
    const auto id = view_["current-version-id"].get<std::int64_t>();
    if (id == base_.at("current-version-id")) return;
    const Json time = added_.contains(id) ? CurrentVersion(view_)->at("timestamp-ms")
                                          : Json(env_.Now().time_since_epoch().count());
    view_["version-log"].push_back({{"version-id", id}, {"timestamp-ms", time}});
  }

  Status ExpireVersions() {
    constexpr const char* kHistory = "version.history.num-entries";
    GROWLER_ASSIGN_OR_RETURN(const auto history, NumberProperty(view_, kHistory, 10));
    if (history <= 0) return BadArgument("{} must be positive but was {}", kHistory, history);
    const auto id_of = [](const Json& entry) { return entry.at("version-id").get<std::int64_t>(); };
    auto& versions = view_["versions"].get_ref<Json::array_t&>();
    Ids all;
    for (const Json& version : versions) all.insert(id_of(version));
    Ids kept = added_;
    kept.insert(view_["current-version-id"].get<std::int64_t>());
    for (const std::int64_t id : all | std::views::reverse) {
      if (std::ssize(kept) < history) kept.insert(id);
    }
    const auto expires = [&](const Json& entry) { return !kept.contains(id_of(entry)); };
    if (std::erase_if(versions, expires) == 0) return {};
    // As in a table's log, nothing is told of the time before a gap.
    auto& log = view_["version-log"].get_ref<Json::array_t&>();
    log.erase(log.begin(), std::find_if(log.rbegin(), log.rend(), expires).base());
    return {};
  }

  const Json& base_;
  Env& env_;
  Json view_ = base_;
  std::optional<std::int64_t> last_schema_;
  std::optional<std::int64_t> last_version_;
  Ids added_;
  CostlyUpdates costly_;
};

}  // namespace

Result<Json> ParseViewMetadata(std::string_view text) {
  constexpr std::string_view kOwner = "The view metadata";
  GROWLER_ASSIGN_OR_RETURN(Json view, ParseJson(text));
  GROWLER_RETURN_IF_ERROR(TextAt(view, kOwner, "view-uuid"));
  GROWLER_RETURN_IF_ERROR(CheckViewFormat(view, kOwner));
  GROWLER_RETURN_IF_ERROR(TextAt(view, kOwner, "location"));
  GROWLER_RETURN_IF_ERROR(IntegerAt(view, kOwner, "current-version-id"));
  GROWLER_RETURN_IF_ERROR(PropertiesAt(view, kOwner, "properties", Presence::kOptional));
  for (const char* list : {"schemas", "versions", "version-log"}) {
    GROWLER_RETURN_IF_ERROR(CheckMember(view, kOwner, list, JsonKind::kArray));
  }
  for (const Json& schema : view["schemas"]) {
    GROWLER_RETURN_IF_ERROR(CheckSchema(schema, ColumnIds::kKept));
  }
  for (const Json& version : view["versions"]) GROWLER_RETURN_IF_ERROR(CheckViewVersion(version));
  for (const Json& entry : view["version-log"]) {
    for (const char* key : {"version-id", "timestamp-ms"}) {
      GROWLER_RETURN_IF_ERROR(IntegerAt(entry, "An entry of version-log", key));
    }
  }
  return view;
}

Status CheckViewUsable(const Json& view) {
  GROWLER_RETURN_IF_ERROR(CheckDistinctIds(view, "versions", "version-id"));
  const Json* version = CurrentVersion(view);
  if (version == nullptr) {
    return BadArgument("The view has current-version-id {}, which is not among its versions",
                       view.at("current-version-id").dump());
  }
  const Json& schema_id = version->at("schema-id");
  if (FindById(view.at("schemas"), "schema-id", schema_id) != nullptr) return {};
  return BadArgument("The view's current version has schema-id {}, which is not among its schemas",
                     schema_id.dump());
}

Result<Json> FirstViewMetadata(const Json& request, std::string_view location, Env& env) {
  constexpr std::string_view kOwner = "The request";
  GROWLER_RETURN_IF_ERROR(CheckLocation(location));
  GROWLER_RETURN_IF_ERROR(CheckMember(request, kOwner, "view-version", JsonKind::kObject));
  GROWLER_ASSIGN_OR_RETURN(const Properties properties,
                           PropertiesAt(request, kOwner, "properties", Presence::kOptional));
  Json version = request.at("view-version");
  version["version-id"] = 1;
  version["schema-id"] = -1;
  const Json blank = {{"view-uuid", env.NewUuid()},  {"format-version", kViewFormatVersion},
                      {"location", location},        {"current-version-id", 0},
                      {"schemas", Json::array()},    {"versions", Json::array()},
                      {"version-log", Json::array()}};
  const Json updates = {
      {{"action", "add-schema"}, {"schema", MemberOf(request, "schema")}},
      {{"action", "add-view-version"}, {"view-version", std::move(version)}},
      {{"action", "set-current-view-version"}, {"view-version-id", -1}},
      {{"action", "set-properties"}, {"updates", properties}},
  };
  GROWLER_ASSIGN_OR_RETURN(std::optional<Json> view, NextViewMetadata(updates, blank, env));
  return std::move(view).value();
}

Result<std::optional<Json>> NextViewMetadata(const Json& updates, const Json& base, Env& env) {
  return ViewUpdates(base, env).Run(updates);
}

}  // namespace growler::catalog

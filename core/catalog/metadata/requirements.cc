#include "core/catalog/metadata/requirements.h"

#include <algorithm>
#include <array>

#include "core/catalog/metadata/names.h"
#include "core/catalog/metadata/table_document.h"
#include "core/catalog/metadata/updates.h"

namespace growler::catalog {
namespace {

struct IdRequirement {
  std::string_view type;
  const char* key;
  const char* member;
  std::string_view subject;
};

constexpr auto kIdRequirements = std::to_array<IdRequirement>({
    {"assert-last-assigned-field-id", "last-assigned-field-id", "last-column-id",
     "last assigned field id"},
    {"assert-current-schema-id", "current-schema-id", "current-schema-id", "current schema"},
    {"assert-last-assigned-partition-id", "last-assigned-partition-id", "last-partition-id",
     "last assigned partition id"},
    {"assert-default-spec-id", "default-spec-id", "default-spec-id", "default partition spec"},
    {"assert-default-sort-order-id", "default-sort-order-id", "default-sort-order-id",
     "default sort order"},
});

template <typename... Args>
Failure Unmet(fmt::format_string<Args...> format, Args&&... args) {
  return Fail(ErrorCode::kCommitFailed, "Requirement failed: {}",
              fmt::format(format, std::forward<Args>(args)...));
}

Status RequireUuid(const Json& requirement, std::string_view subject, const Json& actual) {
  GROWLER_ASSIGN_OR_RETURN(const std::string uuid, TextAt(requirement, "A requirement", "uuid"));
  if (IsSameUuid(uuid, AsText(actual))) return {};
  return Unmet("{} does not match: expected {} != {}", subject, AsText(actual), uuid);
}

Status RequireRef(const Json& requirement, const TableDocument& table) {
  constexpr std::string_view kOwner = "assert-ref-snapshot-id";
  GROWLER_ASSIGN_OR_RETURN(const std::string name, TextAt(requirement, kOwner, "ref"));
  const Json& wanted = MemberOf(requirement, "snapshot-id");
  if (!wanted.is_null()) GROWLER_RETURN_IF_ERROR(IntegerAt(requirement, kOwner, "snapshot-id"));
  const Json ref = table.Ref(name);
  const Json& actual = MemberOf(ref, "snapshot-id");
  if (actual == wanted) return {};
  if (ref.is_null()) return Unmet("branch or tag {} is missing, expected {}", name, wanted.dump());
  const std::string_view type = AsText(MemberOf(ref, "type"));
  if (wanted.is_null()) return Unmet("{} {} was created concurrently", type, name);
  return Unmet("{} {} has changed: expected id {} != {}", type, name, wanted.dump(), actual.dump());
}

Status Require(const Json& requirement, const TableDocument& table) {
  GROWLER_ASSIGN_OR_RETURN(const std::string type, TextAt(requirement, "A requirement", "type"));
  if (type == "assert-create") return Unmet("table already exists");
  if (type == "assert-ref-snapshot-id") return RequireRef(requirement, table);
  if (type == "assert-table-uuid") {
    return RequireUuid(requirement, "UUID", MemberOf(table.head, "table-uuid"));
  }
  const auto* known = std::ranges::find(kIdRequirements, type, &IdRequirement::type);
  if (known == kIdRequirements.end()) return BadArgument("A table has no requirement '{}'", type);
  GROWLER_ASSIGN_OR_RETURN(const std::int64_t wanted, IntegerAt(requirement, type, known->key));
  const Json& actual = MemberOf(table.head, known->member);
  if (actual == wanted) return {};
  return Unmet("{} changed: expected id {} != {}", known->subject, wanted, actual.dump());
}

Status RequireAll(const Json& requirements, const TableDocument& table) {
  for (const Json& requirement : requirements) GROWLER_RETURN_IF_ERROR(Require(requirement, table));
  return {};
}

}  // namespace

Result<bool> RequireCreation(const Json& requirements) {
  const auto creations =
      std::count_if(requirements.begin(), requirements.end(),
                    [](const Json& one) { return MemberOf(one, "type") == "assert-create"; });
  if (creations == 0 || creations == std::ssize(requirements)) return creations > 0;
  return BadArgument("assert-create cannot go with other requirements");
}

Status CheckRequirements(const Json& requirements, const TableMetadata& table) {
  if (table.format_version() > 1) return RequireAll(requirements, TableDocument::Of(table));
  TableDocument spelled_out = TableDocument::Of(table);
  SpellOutDefaults(spelled_out);
  return RequireAll(requirements, spelled_out);
}

Status CheckViewRequirements(const Json& requirements, const Json& view) {
  for (const Json& requirement : requirements) {
    GROWLER_ASSIGN_OR_RETURN(const std::string type, TextAt(requirement, "A requirement", "type"));
    if (type != "assert-view-uuid") return BadArgument("A view has no requirement '{}'", type);
    GROWLER_RETURN_IF_ERROR(RequireUuid(requirement, "view UUID", view.at("view-uuid")));
  }
  return {};
}

}  // namespace growler::catalog

#include "core/catalog/metadata/layout_updates.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/catalog/metadata/names.h"
#include "core/catalog/metadata/table_document.h"
#include "core/catalog/metadata/transforms.h"

namespace growler::catalog {
namespace {

// Of partition specs and sort orders alike. Field ids do not count.
bool HaveSameFields(const Json& one, const Json& other) {
  constexpr std::array kKeys{"source-id", "source-ids", "transform",
                             "name",      "direction",  "null-order"};
  const auto same = [&](const Json& left, const Json& right) {
    return std::ranges::all_of(
        kKeys, [&](const char* key) { return MemberOf(left, key) == MemberOf(right, key); });
  };
  const Json& left = MemberOf(one, "fields");
  const Json& right = MemberOf(other, "fields");
  return std::equal(left.begin(), left.end(), right.begin(), right.end(), same);
}

Result<Json> WithFields(const Json& update, std::string_view action, const char* key) {
  GROWLER_RETURN_IF_ERROR(CheckMember(update, action, key, JsonKind::kObject));
  GROWLER_RETURN_IF_ERROR(
      CheckMember(update.at(key), fmt::format("The {}", key), "fields", JsonKind::kArray));
  return update.at(key);
}

void RaiseTo(std::int64_t number, Json& counter) {
  counter = std::max(number, counter.get<std::int64_t>());
}

}  // namespace

Applied LayoutUpdates::Apply(std::string_view action, const Json& update) {
  Applied applied = std::nullopt;
  if (action == "add-schema") applied = AddSchema(update);
  if (action == "add-spec") applied = AddSpec(update);
  if (action == "add-sort-order") applied = AddSortOrder(update);
  if (action == "set-current-schema") applied = Choose(schemas_, update, "schema-id");
  if (action == "set-default-spec") applied = Choose(specs_, update, "spec-id");
  if (action == "set-default-sort-order") applied = Choose(orders_, update, "sort-order-id");
  if (action == "remove-schemas") applied = Remove(schemas_, update, "schema-ids");
  if (action == "remove-partition-specs") applied = Remove(specs_, update, "spec-ids");
  if (applied && applied->has_value()) GROWLER_RETURN_IF_ERROR(costly_.Count());
  return applied;
}

Status LayoutUpdates::Finish() const {
  for (const Part* part : {&schemas_, &specs_, &orders_}) {
    const Json& id = head_.at(part->choice);
    if (FindById(head_.at(part->list), part->id_key, id) != nullptr) continue;
    return BadArgument("The table has {} {}, but no such {}", part->choice, id.dump(), part->noun);
  }
  return {};
}

Applied LayoutUpdates::AddSchema(const Json& update) {
  GROWLER_RETURN_IF_ERROR(CheckMember(update, "add-schema", "schema", JsonKind::kObject));
  GROWLER_ASSIGN_OR_RETURN(CheckedSchema schema,
                           CheckSchema(update.at("schema"), ColumnIds::kKept));
  GROWLER_RETURN_IF_ERROR(schema.writable);
  RaiseTo(schema.last_column_id, head_["last-column-id"]);
  const Placement placement = PlaceSchema(std::move(schema.json), head_["schemas"]);
  schemas_.last_added = placement.id;
  columns_by_schema_id_[placement.id] = std::move(schema.columns);
  return placement.added;
}

Applied LayoutUpdates::AddSpec(const Json& update) {
  GROWLER_ASSIGN_OR_RETURN(Json spec, WithFields(update, "add-spec", "spec"));
  GROWLER_ASSIGN_OR_RETURN(const Columns* columns, CurrentColumns());
  Json& fields = spec["fields"];
  GROWLER_RETURN_IF_ERROR(CheckPartitionFields(fields, Presence::kOptional, columns));
  GROWLER_RETURN_IF_ERROR(SpellNewFields(fields));
  if (!Place(specs_, std::move(spec), 0)) return false;
  GROWLER_RETURN_IF_ERROR(NumberPartitionFields(head_[specs_.list].back()["fields"]));
  return true;
}

Applied LayoutUpdates::AddSortOrder(const Json& update) {
  GROWLER_ASSIGN_OR_RETURN(Json order, WithFields(update, "add-sort-order", "sort-order"));
  GROWLER_ASSIGN_OR_RETURN(const Columns* columns, CurrentColumns());
  const bool sorts = !order["fields"].empty();
  GROWLER_RETURN_IF_ERROR(CheckSortFields(order["fields"], columns));
  GROWLER_RETURN_IF_ERROR(SpellNewFields(order["fields"]));
  if (!Place(orders_, std::move(order), 1)) return false;
  if (!sorts) {  // Iceberg keeps id 0 for that.
    head_[orders_.list].back()[orders_.id_key] = 0;
    orders_.last_added = 0;
  }
  return true;
}

Applied LayoutUpdates::Choose(const Part& part, const Json& update, const char* key) {
  GROWLER_ASSIGN_OR_RETURN(const std::int64_t id, IdOrLastAdded(update, AsText(update.at("action")),
                                                                key, part.last_added));
  if (FindById(head_[part.list], part.id_key, id) == nullptr) {
    return BadArgument("Cannot set {} to {}: there is no such {}", part.choice, id, part.noun);
  }
  return std::exchange(head_[part.choice], id) != id;
}

Applied LayoutUpdates::Remove(const Part& part, const Json& update, const char* key) {
  GROWLER_ASSIGN_OR_RETURN(const Ids ids, IntegersAt(update, AsText(update.at("action")), key));
  const auto is_named = [&](const Json& id) {
    return AsInteger(id) && ids.contains(*AsInteger(id));
  };
  if (is_named(head_[part.choice])) {
    return BadArgument("Cannot remove the {} {}", &part == &schemas_ ? "current" : "default",
                       part.noun);
  }
  return std::erase_if(head_[part.list].get_ref<Json::array_t&>(), [&](const Json& entry) {
           return is_named(MemberOf(entry, part.id_key));
         }) > 0;
}

// Adds the entry under a new id, unless its equal is there.
bool LayoutUpdates::Place(Part& part, Json entry, std::int64_t first_id) {
  Json& list = head_[part.list];
  for (const Json& known : list) {
    part.last_added = AsInteger(MemberOf(known, part.id_key));
    if (part.last_added && HaveSameFields(known, entry)) return false;
  }
  part.last_added = NextId(list, part.id_key, first_id);
  entry[part.id_key] = *part.last_added;
  list.push_back(std::move(entry));
  return true;
}

Status LayoutUpdates::NumberPartitionFields(Json& fields) {
  const bool by_position = head_["format-version"] == 1;
  Json& last = head_["last-partition-id"];
  Ids ids;
  for (Json& field : fields) {
    const std::int64_t position = kFirstPartitionId + std::ssize(ids);
    if (!FitsInt(last.get<std::int64_t>())) return BadArgument("last-partition-id is not 32 bits");
    field.emplace("field-id", by_position ? position : last.get<std::int64_t>() + 1);
    const auto id = field["field-id"].get<std::int64_t>();
    if (!FitsInt(id) || !ids.insert(id).second) {
      return BadArgument("A partition field needs a 32-bit field-id of its own, not {}", id);
    }
    if (by_position && id != position) {
      return BadArgument("In format version 1, partition field ids run 1000, 1001 and so on");
    }
    RaiseTo(id, last);
  }
  return {};
}

Result<const Columns*> LayoutUpdates::CurrentColumns() {
  const Json& id = head_[schemas_.choice];
  const Json* schema = FindById(head_[schemas_.list], schemas_.id_key, id);
  if (schema == nullptr) return BadArgument("A spec or a sort order needs a current schema first");
  if (!columns_by_schema_id_.contains(id)) {
    GROWLER_ASSIGN_OR_RETURN(CheckedSchema checked, CheckSchema(*schema, ColumnIds::kKept));
    columns_by_schema_id_[id] = std::move(checked.columns);
  }
  return &columns_by_schema_id_[id];
}

}  // namespace growler::catalog

#include "core/engine/planning/member_rules.h"

#include <array>

#include "core/base/check.h"
#include "core/model/limits.h"

namespace growler::engine {
namespace {

constexpr std::string_view kCapacityField = "returnConsumedCapacity";
constexpr std::string_view kMetricsField = "returnItemCollectionMetrics";
constexpr std::string_view kOnFailureField = "returnValuesOnConditionCheckFailure";
constexpr std::string_view kJoinerField = "conditionalOperator";
constexpr std::int64_t kMaxScanSegments = 1'000'000;

std::string ComparisonField(std::string_view parameter, std::string_view attribute) {
  return fmt::format("{}.{}.member.comparisonOperator", parameter, attribute);
}

void Constrain(const Comparisons& comparisons, std::string_view field, Constraints& constraints) {
  if (!comparisons) return;
  for (const auto& [name, each] : *comparisons) {
    constraints.Present(each.comparison.is_set(), ComparisonField(field, name))
        .Known(each.comparison, ComparisonField(field, name));
  }
}

void Constrain(const Expected& expected, Constraints& constraints) {
  if (!expected) return;
  for (const auto& [name, each] : *expected) {
    constraints.Known(each.comparison, ComparisonField("expected", name));
  }
}

// Each operation lists its faults in an order of its own.

Status ListFaults(const PutItemRequest& request, bool has_item) {
  Constraints constraints;
  if (!has_item) constraints.TableName(request.table, "tableName");
  Constrain(request.expected, constraints);
  return constraints.Known(request.return_values, "returnValues")
      .Known(request.conditional_operator, kJoinerField)
      .Present(has_item, "item")
      .Known(request.return_on_failure, kOnFailureField)
      .Known(request.return_capacity, kCapacityField)
      .Known(request.return_metrics, kMetricsField)
      .Check();
}

Status ListFaults(const UpdateItemRequest& request, bool has_key) {
  Constraints constraints;
  constraints.Known(request.return_capacity, kCapacityField);
  if (!has_key) constraints.TableName(request.table, "tableName");
  Constrain(request.expected, constraints);
  if (request.attribute_updates) {
    for (const auto& [name, update] : *request.attribute_updates) {
      constraints.Known(update.action, fmt::format("attributeUpdates.{}.member.action", name));
    }
  }
  return constraints.Known(request.return_values, "returnValues")
      .Known(request.conditional_operator, kJoinerField)
      .Known(request.return_on_failure, kOnFailureField)
      .Known(request.return_metrics, kMetricsField)
      .Present(has_key, "key")
      .Check();
}

Status ListFaults(const DeleteItemRequest& request, bool has_key) {
  Constraints constraints;
  if (!has_key) constraints.TableName(request.table, "tableName");
  Constrain(request.expected, constraints);
  return constraints.Known(request.return_values, "returnValues")
      .Known(request.conditional_operator, kJoinerField)
      .Known(request.return_on_failure, kOnFailureField)
      .Known(request.return_capacity, kCapacityField)
      .Known(request.return_metrics, kMetricsField)
      .Present(has_key, "key")
      .Check();
}

Constraints ConstrainPageRead(const auto& request, std::string_view filter_field) {
  Constraints constraints;
  if (request.index) constraints.Name(*request.index, "indexName");
  constraints.Known(request.select, "select").Known(request.return_capacity, kCapacityField);
  Constrain(request.attributes_to_get, "attributesToGet", constraints);
  Constrain(request.legacy_filter, filter_field, constraints);
  return constraints;
}

void ConstrainAction(const TransactAction& action, std::size_t number, Constraints& constraints) {
  constexpr std::array<std::string_view, 4> kTags = {"put", "update", "delete", "conditionCheck"};
  const auto field = [&](std::string_view member) {
    return fmt::format("transactItems.{}.member.{}.{}", number, kTags.at(action.index()), member);
  };
  std::visit(
      [&](const auto& typed) {
        if (!IsTableName(typed.table)) constraints.TableName(typed.table, field("tableName"));
        if (typed.return_on_failure.unrecognized() != nullptr) {
          constraints.Known(typed.return_on_failure, field(kOnFailureField));
        }
      },
      action);
  const auto* update = std::get_if<UpdateItemRequest>(&action);
  const auto* check = std::get_if<ConditionCheck>(&action);
  if (update != nullptr && !update->update) constraints.Present(false, field("updateExpression"));
  if (check != nullptr && !check->condition) {
    constraints.Present(false, field("conditionExpression"));
  }
}

}  // namespace

void Constrain(const AttributesToGet& names, std::string_view field, Constraints& constraints) {
  if (names) constraints.Count(names->size(), field, 1, names->max_size());
}

Status CheckMembers(const GetItemRequest& request) {
  GROWLER_RETURN_IF_ERROR(CheckItemTableName(request.table));
  Constraints constraints;
  Constrain(request.attributes_to_get, "attributesToGet", constraints);
  return constraints.Known(request.return_capacity, kCapacityField).Check();
}

Status CheckMembers(const PutItemRequest& request) {
  GROWLER_RETURN_IF_ERROR(CheckItemTableName(request.table));
  return ListFaults(request, /*has_item=*/true);
}

Status CheckMembers(const UpdateItemRequest& request) {
  GROWLER_RETURN_IF_ERROR(Constraints().TableName(request.table, "tableName").Check());
  return ListFaults(request, /*has_key=*/true);
}

Status CheckMembers(const DeleteItemRequest& request) {
  GROWLER_RETURN_IF_ERROR(CheckItemTableName(request.table));
  return ListFaults(request, /*has_key=*/true);
}

Status CheckMembers(const QueryRequest& request) {
  GROWLER_RETURN_IF_ERROR(CheckItemTableName(request.table));
  if (request.conditional_operator.unrecognized() != nullptr) {
    // ALL for AND is DynamoDB's slip.
    return Invalid("Failed to satisfy constraint: Member must satisfy enum value set: [ALL, OR]");
  }
  Constraints constraints = ConstrainPageRead(request, "queryFilter");
  Constrain(request.key_conditions, "keyConditions", constraints);
  // Worded unlike Scan's.
  if (request.limit && *request.limit < 1) {
    constraints.Violated(std::nullopt, "Limit", "have value greater than or equal to 1");
  }
  return constraints.Check();
}

Status CheckMembers(const ScanRequest& request) {
  GROWLER_RETURN_IF_ERROR(CheckItemTableName(request.table));
  return ConstrainPageRead(request, "scanFilter")
      .Known(request.conditional_operator, kJoinerField)
      .Number(request.total_segments, "totalSegments", 1, kMaxScanSegments)
      .Number(request.segment, "segment", 0, kMaxScanSegments - 1)
      .Number(request.limit, "limit", 1)
      .Check();
}

Status CheckMembers(const TransactGetItemsRequest& request) {
  Constraints constraints;
  constraints.Count(request.gets.size(), "transactItems", 1, kMaxTransactionActions);
  for (std::size_t i = 0; i < request.gets.size(); ++i) {
    if (IsTableName(request.gets[i].table)) continue;
    constraints.TableName(request.gets[i].table,
                          fmt::format("transactItems.{}.member.get.tableName", i + 1));
  }
  return constraints.Known(request.return_capacity, kCapacityField).Check();
}

Status CheckMembers(const TransactWriteItemsRequest& request) {
  Constraints constraints;
  if (request.token) {
    constraints.Text(*request.token, "clientRequestToken", 1, kMaxClientTokenLength);
  }
  constraints.Count(request.actions.size(), "transactItems", 1, kMaxTransactionActions);
  for (std::size_t i = 0; i < request.actions.size(); ++i) {
    ConstrainAction(request.actions[i], i + 1, constraints);
  }
  return constraints.Known(request.return_capacity, kCapacityField)
      .Known(request.return_metrics, kMetricsField)
      .Check();
}

Status RefuseWithoutSubject(const PutItemRequest& request) { return ListFaults(request, false); }
Status RefuseWithoutSubject(const UpdateItemRequest& request) { return ListFaults(request, false); }
Status RefuseWithoutSubject(const DeleteItemRequest& request) { return ListFaults(request, false); }

}  // namespace growler::engine

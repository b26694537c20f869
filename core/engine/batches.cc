// BatchGetItem and BatchWriteItem.

#include <algorithm>
#include <set>

#include "core/engine/constraints.h"
#include "core/engine/item_read.h"
#include "core/engine/item_write.h"
#include "core/engine/key_rules.h"
#include "core/engine/operations.h"
#include "core/model/check.h"
#include "core/model/item_rules.h"
#include "core/model/limits.h"

namespace growler::engine {
namespace {

Failure NoRequestItems(std::string_view operation) {
  return Invalid("The requestItems parameter is required for {}", operation);
}

Failure TooManyItems(std::string_view operation) {
  return Invalid("Too many items requested for the {} call", operation);
}

Failure RepeatedKey() { return Invalid("Provided list of item keys contains duplicates"); }

Status CheckFields(const BatchGetItemRequest& request) {
  if (request.tables.empty()) return NoRequestItems(BatchGetItemRequest::kOperation);
  Constraints constraints;
  std::size_t total = 0;
  for (const auto& [table, wanted] : request.tables) {
    GROWLER_RETURN_IF_ERROR(CheckTableName(table));
    total += wanted.keys.size();
    if (!wanted.keys.empty() && wanted.keys.size() <= kMaxBatchGets) continue;
    constraints.Violated(std::nullopt, fmt::format("RequestItems.{}.member.Keys", table),
                         wanted.keys.empty()
                             ? "have length greater than or equal to 1"
                             : fmt::format("have length less than or equal to {}", kMaxBatchGets));
  }
  GROWLER_RETURN_IF_ERROR(
      constraints.Known(request.return_capacity, "returnConsumedCapacity").Check());
  if (total > kMaxBatchGets) return TooManyItems(BatchGetItemRequest::kOperation);
  return {};
}

Status CheckFields(const BatchWriteItemRequest& request) {
  if (request.tables.empty()) return NoRequestItems(BatchWriteItemRequest::kOperation);
  std::size_t total = 0;
  for (const auto& [table, writes] : request.tables) {
    GROWLER_RETURN_IF_ERROR(CheckTableName(table));
    total += writes.size();
    if (!writes.empty() && writes.size() <= kMaxBatchWrites) continue;
    return Invalid(
        "1 validation error detected: Value '{{{}=[{}]}}' at 'requestItems' failed to satisfy "
        "constraint: Map value must satisfy constraint: [Member must have length less than or "
        "equal to {}, Member must have length greater than or equal to 1]",
        table, writes.empty() ? "" : "...", kMaxBatchWrites);
  }
  GROWLER_RETURN_IF_ERROR(Constraints()
                              .Known(request.return_capacity, "returnConsumedCapacity")
                              .Known(request.return_metrics, "returnItemCollectionMetrics")
                              .Check());
  if (total > kMaxBatchWrites) return TooManyItems(BatchWriteItemRequest::kOperation);
  return {};
}

// `bytes` is the size of the response so far. Keys past its limit are handed back unprocessed.
Status GetFromTable(const std::string& name, const KeysToGet& wanted, const View& view,
                    BatchGetItemResponse& response, std::size_t& bytes) {
  GROWLER_ASSIGN_OR_RETURN(const ItemRead read,
                           ItemRead::Prepare(wanted.projection, wanted.names, view));
  GROWLER_ASSIGN_OR_RETURN(const TableRef table, view.FindTable(name));
  std::vector<Item>& found = response.responses[name];
  KeysToGet left{{}, wanted.projection, wanted.names, wanted.consistent_read};
  std::set<std::string> seen;
  for (const Item& key : wanted.keys) {
    GROWLER_RETURN_IF_ERROR(ValidateItem(key));
    GROWLER_ASSIGN_OR_RETURN(const std::string stored_key, LocateKey(*table, key));
    if (!seen.insert(stored_key).second) return RepeatedKey();
    std::optional<Item> item;
    if (bytes <= kMaxBatchGetBytes) {
      GROWLER_ASSIGN_OR_RETURN(item, read.Load(stored_key, view));
      bytes += item ? SizeOf(*item) : 0;
    }
    if (bytes > kMaxBatchGetBytes) {
      left.keys.push_back(key);
    } else if (item) {
      found.push_back(std::move(*item));
    }
  }
  if (!left.keys.empty()) response.unprocessed_keys[name] = std::move(left);
  return {};
}

struct LocatedWrite {
  ItemWrite write;
  TableRef table;
  std::string key;
};

Result<std::vector<LocatedWrite>> LocateAll(const BatchWriteItemRequest& request,
                                            const View& view) {
  std::vector<LocatedWrite> located;
  for (const auto& [name, writes] : request.tables) {
    for (const BatchWrite& each : writes) {
      GROWLER_ASSIGN_OR_RETURN(ItemWrite write, Prepare(name, each));
      GROWLER_ASSIGN_OR_RETURN(TableRef table, view.FindTable(name));
      // A batch reports a put's key as it does a delete's.
      if (!CheckShape(write, *table)) return KeyMismatch();
      GROWLER_ASSIGN_OR_RETURN(std::string key, Locate(write, *table));
      if (std::ranges::count(located, key, &LocatedWrite::key) > 0) return RepeatedKey();
      located.push_back({std::move(write), std::move(table), std::move(key)});
    }
  }
  return located;
}

}  // namespace

PlanFor<BatchGetItemRequest> PlanOperation(const BatchGetItemRequest& request, const View& view) {
  GROWLER_RETURN_IF_ERROR(CheckFields(request));
  Planned<BatchGetItemResponse> plan;
  std::size_t bytes = 0;
  for (const auto& [name, wanted] : request.tables) {
    GROWLER_RETURN_IF_ERROR(GetFromTable(name, wanted, view, plan.response, bytes));
  }
  return plan;
}

PlanFor<BatchWriteItemRequest> PlanOperation(const BatchWriteItemRequest& request,
                                             const View& view) {
  GROWLER_RETURN_IF_ERROR(CheckFields(request));
  GROWLER_ASSIGN_OR_RETURN(const std::vector<LocatedWrite> writes, LocateAll(request, view));
  std::vector<std::string_view> keys;
  keys.reserve(writes.size());
  for (const LocatedWrite& each : writes) keys.emplace_back(each.key);
  view.Lock(keys);

  Planned<BatchWriteItemResponse> plan;
  for (const auto& [write, table, key] : writes) {
    GROWLER_ASSIGN_OR_RETURN(AppliedWrite applied, Apply(write, table, key, view));
    plan.changes.items.push_back(std::move(applied.change));
  }
  return plan;
}

}  // namespace growler::engine

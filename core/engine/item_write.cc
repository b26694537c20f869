#include "core/engine/item_write.h"

#include <algorithm>
#include <array>

#include "core/engine/constraints.h"
#include "core/engine/key_rules.h"
#include "core/expression/bind.h"
#include "core/expression/condition.h"
#include "core/expression/update.h"
#include "core/model/check.h"
#include "core/model/item_rules.h"
#include "core/model/limits.h"

namespace growler::engine {
namespace {

using expression::Grammar;
using Kind = ItemWrite::Kind;

constexpr std::string_view kReturnOnFailureField = "returnValuesOnConditionCheckFailure";

Failure ItemTooLarge() { return Invalid("Item size has exceeded the maximum allowed size"); }

Status CheckFields(const auto& request) {
  GROWLER_RETURN_IF_ERROR(CheckTableName(request.table));
  return Constraints()
      .Known(request.return_capacity, "returnConsumedCapacity")
      .Known(request.return_metrics, "returnItemCollectionMetrics")
      .Known(request.return_values, "returnValues")
      .Known(request.return_on_failure, kReturnOnFailureField)
      .Check();
}

Status CheckReturnsOldOrNothing(const Enum<ReturnValues>& wanted) {
  if (!wanted.is_set() || wanted == ReturnValues::kNone || wanted == ReturnValues::kAllOld)
    return {};
  return Invalid("ReturnValues can only be ALL_OLD or NONE");
}

Result<ItemWrite> Start(Kind kind, std::string_view table, const Item& subject) {
  GROWLER_RETURN_IF_ERROR(ValidateItem(subject));
  if (kind == Kind::kPut && SizeOf(subject) > kMaxItemBytes) return ItemTooLarge();
  return ItemWrite{.kind = kind, .table = table, .subject = &subject};
}

Result<ItemWrite> StartConditional(Kind kind, const Item& subject, const auto& request,
                                   const View& view) {
  GROWLER_ASSIGN_OR_RETURN(ItemWrite write, Start(kind, request.table, subject));
  write.return_item_on_failure = request.return_on_failure == ReturnOnFailure::kAllOld;
  const expression::Parameter condition{"ConditionExpression", Grammar::kCondition,
                                        request.condition, write.condition};
  if constexpr (requires { request.update; }) {
    GROWLER_RETURN_IF_ERROR(
        Bind(view.expressions, request.names, request.values,
             {{"UpdateExpression", Grammar::kUpdate, request.update, write.update}, condition}));
  } else {
    GROWLER_RETURN_IF_ERROR(Bind(view.expressions, request.names, request.values, {condition}));
  }
  return write;
}

// An item and its entry in any one local index must fit the limit together.
bool Fits(const Table& table, const Item& item) {
  const std::size_t bytes = SizeOf(item);
  return bytes <= kMaxItemBytes && std::ranges::none_of(table.indexes, [&](const Index& index) {
           return !index.global && IsIndexed(index, item) &&
                  bytes + SizeOf(ProjectForIndex(table, index, item)) > kMaxItemBytes;
         });
}

Status CheckLeavesKeyAlone(const expression::Expression& update, const Table& table) {
  for (const expression::Node& action : update.root().operands) {
    const std::string_view name = update.PathOf(action.operands.front()).front().name;
    if (!table.key.Has(name)) continue;
    return InvalidParameter("Cannot update attribute {}. This attribute is part of the key", name);
  }
  return {};
}

Status ApplyUpdateTo(const ItemWrite& write, AppliedWrite& applied) {
  ItemChange& change = applied.change;
  const Item& start = change.before ? *change.before : *write.subject;
  if (!write.update) {
    change.after = start;
    return {};
  }
  GROWLER_ASSIGN_OR_RETURN(expression::Updated updated, ApplyUpdate(*write.update, start));
  GROWLER_RETURN_IF_ERROR(ValidateItem(updated.item));
  if (!Fits(*change.table, updated.item)) return expression::UpdatedItemTooLarge();
  GROWLER_RETURN_IF_ERROR(CheckIndexKeys(*change.table, start, updated.item));
  change.after = std::move(updated.item);
  applied.written = std::move(updated.written);
  return {};
}

}  // namespace

Result<ItemWrite> Prepare(const PutItemRequest& request, const View& view) {
  GROWLER_RETURN_IF_ERROR(CheckFields(request));
  GROWLER_RETURN_IF_ERROR(CheckReturnsOldOrNothing(request.return_values));
  return StartConditional(Kind::kPut, request.item, request, view);
}

Result<ItemWrite> Prepare(const UpdateItemRequest& request, const View& view) {
  GROWLER_RETURN_IF_ERROR(CheckFields(request));
  return StartConditional(Kind::kUpdate, request.key, request, view);
}

Result<ItemWrite> Prepare(const DeleteItemRequest& request, const View& view) {
  GROWLER_RETURN_IF_ERROR(CheckFields(request));
  GROWLER_RETURN_IF_ERROR(CheckReturnsOldOrNothing(request.return_values));
  return StartConditional(Kind::kDelete, request.key, request, view);
}

Result<ItemWrite> Prepare(const ConditionCheck& request, const View& view) {
  GROWLER_RETURN_IF_ERROR(CheckTableName(request.table));
  GROWLER_RETURN_IF_ERROR(
      Constraints().Known(request.return_on_failure, kReturnOnFailureField).Check());
  return StartConditional(Kind::kCheck, request.key, request, view);
}

Result<ItemWrite> Prepare(std::string_view table, const BatchWrite& request) {
  if (const auto* put = std::get_if<BatchPut>(&request)) return Start(Kind::kPut, table, put->item);
  return Start(Kind::kDelete, table, std::get<BatchDelete>(request).key);
}

Status CheckShape(const ItemWrite& write, const Table& table) {
  return write.kind == Kind::kPut ? CheckItemShape(table, *write.subject)
                                  : CheckKeyShape({&table}, *write.subject);
}

Result<std::string> Locate(const ItemWrite& write, const Table& table) {
  GROWLER_RETURN_IF_ERROR(CheckKeyValues(table.key, *write.subject));
  if (write.update) GROWLER_RETURN_IF_ERROR(CheckLeavesKeyAlone(*write.update, table));
  return Keyspace{&table}.StoredKey(*write.subject);
}

Result<AppliedWrite> Apply(const ItemWrite& write, TableRef table, std::string key,
                           const View& view) {
  if (write.kind == Kind::kPut) {
    GROWLER_RETURN_IF_ERROR(CheckIndexKeys(*table, Item(), *write.subject));
    if (!Fits(*table, *write.subject)) return ItemTooLarge();
  }
  GROWLER_ASSIGN_OR_RETURN(std::optional<Item> before, view.Load(key));
  const Item nothing;
  if (write.condition && !Holds(*write.condition, before ? *before : nothing)) {
    return Failure(Error{.code = ErrorCode::kConditionalCheckFailed,
                         .message = "The conditional request failed",
                         .item = write.return_item_on_failure ? std::move(before) : std::nullopt});
  }

  AppliedWrite applied{{std::move(table), std::move(key), std::move(before)}};
  if (write.kind == Kind::kPut) applied.change.after = *write.subject;
  if (write.kind == Kind::kCheck) applied.change.after = applied.change.before;
  if (write.kind == Kind::kUpdate) GROWLER_RETURN_IF_ERROR(ApplyUpdateTo(write, applied));
  return applied;
}

Result<AppliedWrite> PlanAlone(const ItemWrite& write, const View& view) {
  GROWLER_ASSIGN_OR_RETURN(TableRef table, view.FindTable(write.table));
  GROWLER_RETURN_IF_ERROR(CheckShape(write, *table));
  GROWLER_ASSIGN_OR_RETURN(std::string key, Locate(write, *table));
  view.Lock(std::array{std::string_view(key)});
  return Apply(write, std::move(table), std::move(key), view);
}

}  // namespace growler::engine

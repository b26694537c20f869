// PutItem, UpdateItem and DeleteItem, which differ only in their ItemWrite.

#include "core/base/check.h"
#include "core/engine/items/item_write.h"
#include "core/engine/planning/capacity.h"
#include "core/engine/planning/operations.h"
#include "core/expression/document.h"
#include "core/expression/update.h"

namespace growler::engine {
namespace {

std::optional<Item> PartsOf(const std::optional<Item>& item, std::vector<expression::Path> paths) {
  if (!item) return std::nullopt;
  Item parts = expression::Projector(std::move(paths)).Project(*item);
  return parts.empty() ? std::nullopt : std::optional(std::move(parts));
}

std::optional<Item> Returned(ReturnValues wanted, const ItemWrite& write,
                             const AppliedWrite& applied) {
  const ItemChange& change = applied.change;
  switch (wanted) {
    case ReturnValues::kAllOld:
      return change.before;
    case ReturnValues::kAllNew:
      return change.after;
    case ReturnValues::kUpdatedOld:
      return write.update ? PartsOf(change.before, TargetsOf(*write.update)) : std::nullopt;
    case ReturnValues::kUpdatedNew:
      return PartsOf(change.after, applied.written);
    case ReturnValues::kNone:
      break;
  }
  return std::nullopt;
}

template <typename TypedRequest>
PlanFor<TypedRequest> PlanWrite(const TypedRequest& request, const PlanContext& context) {
  GROWLER_ASSIGN_OR_RETURN(ItemWrite write, Prepare(request, context));
  const ReturnValues wanted = request.return_values.value().value_or(ReturnValues::kNone);
  Meter meter(request.return_capacity);
  write.reply_needs_before = wanted != ReturnValues::kNone || meter.is_running();
  GROWLER_ASSIGN_OR_RETURN(AppliedWrite applied, PlanAlone(write, context));
  meter.Write(request.table, applied.change);
  Planned<typename TypedRequest::Response> plan{
      {Returned(wanted, write, applied), meter.TakeOne(),
       MetricsOf(context.storage, request.return_metrics, *applied.change.table, *write.subject)}};
  plan.changes.items.push_back(std::move(applied.change));
  return plan;
}

}  // namespace

PlanFor<PutItemRequest> PlanOperation(const PutItemRequest& request, const PlanContext& context) {
  return PlanWrite(request, context);
}

PlanFor<UpdateItemRequest> PlanOperation(const UpdateItemRequest& request,
                                         const PlanContext& context) {
  return PlanWrite(request, context);
}

PlanFor<DeleteItemRequest> PlanOperation(const DeleteItemRequest& request,
                                         const PlanContext& context) {
  return PlanWrite(request, context);
}

}  // namespace growler::engine

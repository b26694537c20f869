#include "core/engine/item_read.h"
#include "core/engine/key_rules.h"
#include "core/engine/operations.h"
#include "core/model/check.h"

namespace growler::engine {

PlanFor<GetItemRequest> PlanOperation(const GetItemRequest& request, const View& view) {
  GROWLER_ASSIGN_OR_RETURN(const ItemRead read, ItemRead::Prepare(request, view));
  GROWLER_ASSIGN_OR_RETURN(const TableRef table, view.FindTable(request.table));
  GROWLER_ASSIGN_OR_RETURN(const std::string key, LocateKey(*table, request.key));
  GROWLER_ASSIGN_OR_RETURN(std::optional<Item> item, read.Load(key, view));
  return Planned<GetItemResponse>{{std::move(item)}};
}

}  // namespace growler::engine

#include "core/engine/item_read.h"

#include "core/engine/constraints.h"
#include "core/expression/bind.h"
#include "core/model/check.h"
#include "core/model/item_rules.h"

namespace growler::engine {

Result<ItemRead> ItemRead::Prepare(const std::optional<std::string>& projection, const Names& names,
                                   const View& view) {
  ItemRead read;
  GROWLER_RETURN_IF_ERROR(expression::Bind(
      view.expressions, names, Item(),
      {{"ProjectionExpression", expression::Grammar::kProjection, projection, read.projection_}}));
  if (read.projection_) read.projector_.emplace(read.projection_->paths);
  return read;
}

Result<ItemRead> ItemRead::Prepare(const GetItemRequest& request, const View& view) {
  GROWLER_RETURN_IF_ERROR(CheckTableName(request.table));
  GROWLER_RETURN_IF_ERROR(
      Constraints().Known(request.return_capacity, "returnConsumedCapacity").Check());
  GROWLER_RETURN_IF_ERROR(ValidateItem(request.key));
  return Prepare(request.projection, request.names, view);
}

Result<std::optional<Item>> ItemRead::Load(std::string_view key, const View& view) const {
  GROWLER_ASSIGN_OR_RETURN(std::optional<Item> item, view.Load(key));
  if (item && projector_) item = projector_->Project(*item);
  return item;
}

}  // namespace growler::engine

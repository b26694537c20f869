// The steps of reading items by key, shared by GetItem, batches and transactions.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/engine/view.h"
#include "core/expression/document.h"
#include "growler/item_requests.h"

namespace growler::engine {

// What to keep of each item that is read. It points into its request.
class ItemRead {
 public:
  static Result<ItemRead> Prepare(const std::optional<std::string>& projection, const Names& names,
                                  const View& view);
  // Also checks the rest of the request, as far as that needs no table.
  static Result<ItemRead> Prepare(const GetItemRequest& request, const View& view);

  Result<std::optional<Item>> Load(std::string_view key, const View& view) const;

 private:
  std::optional<expression::Expression> projection_;  // Owns the text of the projector's paths.
  std::optional<expression::Projector> projector_;
};

}  // namespace growler::engine

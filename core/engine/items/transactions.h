#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/engine/items/item_write.h"
#include "core/engine/planning/operations.h"

namespace growler::engine {

// The writes of one transaction, whichever operation asked for them.
struct WriteTransaction {
  std::vector<ItemWrite> writes;
  std::optional<std::string> token;
  std::uint64_t digest = 0;  // Of the request, if it has a token.
  Enum<ReturnCapacity> return_capacity;
  Enum<ReturnMetrics> return_metrics;
};

PlanFor<TransactWriteItemsRequest> PlanWrites(const WriteTransaction& transaction,
                                              const PlanContext& context);

}  // namespace growler::engine

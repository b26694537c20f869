// The constraints on the members of batch requests, and on their sizes.
#pragma once

#include "growler/item_requests.h"
#include "growler/result.h"

namespace growler::engine {

Status CheckMembers(const BatchGetItemRequest& request);
Status CheckMembers(const BatchWriteItemRequest& request);

}  // namespace growler::engine

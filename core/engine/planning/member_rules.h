// The constraints on the members of item requests, which come before every other check.
#pragma once

#include <cstddef>
#include <string_view>

#include "core/engine/planning/constraints.h"
#include "growler/item_requests.h"

namespace growler::engine {

inline constexpr std::size_t kMaxClientTokenLength = 36;

Status CheckMembers(const GetItemRequest& request);
Status CheckMembers(const PutItemRequest& request);
Status CheckMembers(const UpdateItemRequest& request);
Status CheckMembers(const DeleteItemRequest& request);
Status CheckMembers(const QueryRequest& request);
Status CheckMembers(const ScanRequest& request);
Status CheckMembers(const TransactGetItemsRequest& request);
Status CheckMembers(const TransactWriteItemsRequest& request);

// The refusal of a write that came without its Item or Key, which a typed request cannot show.
Status RefuseWithoutSubject(const PutItemRequest& request);
Status RefuseWithoutSubject(const UpdateItemRequest& request);
Status RefuseWithoutSubject(const DeleteItemRequest& request);

void Constrain(const AttributesToGet& names, std::string_view field, Constraints& constraints);

}  // namespace growler::engine

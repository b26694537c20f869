// Time to live, which may delete an expired item at any moment or not for days.
#pragma once

#include <cstddef>

#include "sim/services/dynamodb/tracked_engine.h"

namespace growler::sim {

// Of more expired items that one request meets, none, one or all are deleted.
inline constexpr std::size_t kMaxExpiriesCombined = 3;

// A deletion shows only in the next request that meets the item, so it is enough to try it just
// before each.
void ExpireBefore(const Request& request, TrackedEngine& tracked);

}  // namespace growler::sim

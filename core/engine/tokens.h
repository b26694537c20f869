// ClientRequestTokens, which make a transaction safe to send again for ten minutes.
#pragma once

#include <cstdint>
#include <optional>

#include "core/engine/changes.h"
#include "core/engine/view.h"
#include "growler/item_requests.h"

namespace growler::engine {

// The record to commit with a transaction that has a token, or nothing if this very transaction
// has already succeeded. The token must be locked.
Result<std::optional<Mutation>> ClaimToken(const TransactWriteItemsRequest& request,
                                           const View& view);

// Tokens are filed under the ten-minute period of their use, so that old ones lie in one range.
KeyRange ExpiredTokens(std::uint32_t database_id, Time now);

}  // namespace growler::engine

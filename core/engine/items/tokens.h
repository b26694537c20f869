// ClientRequestTokens, which make a transaction safe to send again for ten minutes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/engine/planning/plan_context.h"
#include "core/engine/storage/changes.h"
#include "core/engine/storage/records.h"
#include "growler/item_requests.h"

namespace growler::engine {

// One transaction's use of a token. The token must be locked.
class TokenUse {
 public:
  // `digest` stands for the transaction's actions. Fails if the token was used for others.
  static Result<TokenUse> Begin(const std::string& token, std::uint64_t digest,
                                const PlanContext& context);

  // Whether this very transaction has already succeeded.
  [[nodiscard]] bool is_replay() const { return is_replay_; }
  // A replay is charged as a read of the items as they were when it first succeeded.
  [[nodiscard]] std::size_t ChargedBytesOf(std::size_t action) const;

  // What to commit with a transaction that is no replay, given a change for each action.
  Mutation Record(const std::vector<ItemChange>& changes);

 private:
  std::string key_;
  TokenRecord record_;
  bool is_replay_ = false;
};

std::uint64_t DigestOf(const TransactWriteItemsRequest& request);

// Tokens are filed under the ten-minute period of their use, so expired ones lie below this key.
std::string FirstLiveTokenKey(std::uint32_t database_id, Time now);

}  // namespace growler::engine

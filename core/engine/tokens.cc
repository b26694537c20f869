#include "core/engine/tokens.h"

#include <algorithm>

#include "core/engine/key_layout.h"
#include "core/engine/records.h"
#include "core/model/check.h"
#include "core/model/item_codec.h"
#include "core/model/ordered_bytes.h"

namespace growler::engine {
namespace {

constexpr std::chrono::minutes kTokenLifetime{10};

std::string PeriodPrefix(std::uint32_t database_id, Time time) {
  const auto period = std::max<std::int64_t>(0, time.time_since_epoch() / kTokenLifetime);
  return PrefixOf(database_id, RecordKind::kToken, static_cast<std::uint64_t>(period));
}

template <typename Action>
Item Describe(const Action& action) {
  Item names;
  for (const auto& [placeholder, name] : action.names) names.Set(placeholder, name);
  Item description{{"table", action.table},
                   {"condition", action.condition.value_or("")},
                   {"names", std::move(names)},
                   {"values", action.values},
                   {"return", action.return_on_failure == ReturnOnFailure::kAllOld}};
  if constexpr (requires { action.item; }) description.Set("item", action.item);
  if constexpr (requires { action.key; }) description.Set("key", action.key);
  if constexpr (requires { action.update; }) description.Set("update", action.update.value_or(""));
  return description;
}

std::uint64_t DigestOf(const TransactWriteItemsRequest& request) {
  std::string digests;
  for (const TransactAction& action : request.actions) {
    const Item description = std::visit([](const auto& typed) { return Describe(typed); }, action);
    digests.push_back(static_cast<char>(action.index()));
    AppendBigEndian(digests, HashBytes(EncodeItem(description)));
  }
  return HashBytes(digests);
}

}  // namespace

Result<std::optional<Mutation>> ClaimToken(const TransactWriteItemsRequest& request,
                                           const View& view) {
  GROWLER_CHECK(request.token.has_value());
  const TokenRecord claim{DigestOf(request), view.env.Now()};
  const auto key_at = [&](Time time) {
    return PeriodPrefix(view.schema.database_id, time) + *request.token;
  };

  for (const Time time : {claim.finished_at, claim.finished_at - kTokenLifetime}) {
    GROWLER_ASSIGN_OR_RETURN(const std::optional<std::string> bytes,
                             view.storage.Get(key_at(time)));
    if (!bytes) continue;
    GROWLER_ASSIGN_OR_RETURN(const TokenRecord earlier, DecodeTokenRecord(*bytes));
    if (claim.finished_at - earlier.finished_at >= kTokenLifetime) continue;
    if (earlier.request_digest == claim.request_digest) return std::optional<Mutation>();
    return Fail(ErrorCode::kIdempotentParameterMismatch,
                "The request uses the same client token as a previous, but non-identical request.");
  }
  return std::optional(Mutation{key_at(claim.finished_at), EncodeTokenRecord(claim)});
}

KeyRange ExpiredTokens(std::uint32_t database_id, Time now) {
  return {PrefixOf(database_id, RecordKind::kToken),
          PeriodPrefix(database_id, now - kTokenLifetime)};
}

}  // namespace growler::engine

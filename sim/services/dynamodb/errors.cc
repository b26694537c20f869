#include "sim/services/dynamodb/errors.h"

#include <array>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "core/engine/planning/access.h"

namespace growler::sim {
namespace {

struct Throttle {
  ErrorCode code;
  const char* message;
  const char* reason;  // Of a transaction's action, if it can be one.
};

constexpr std::array kThrottles{
    Throttle{ErrorCode::kThrottling,
             "Throughput exceeds the current capacity of the table or index", "ThrottlingError"},
    Throttle{ErrorCode::kProvisionedThroughputExceeded,
             "The level of configured provisioned throughput for the table was exceeded",
             "ProvisionedThroughputExceeded"},
    Throttle{ErrorCode::kRequestLimitExceeded,
             "Throughput exceeds the current throughput limit for the account", nullptr},
};

bool IsOnItems(const Request& request) {
  const engine::Access access = engine::AccessOf(request);
  return access.kind != engine::Access::Kind::kChangeTable && !access.tables.empty() &&
         !std::holds_alternative<DescribeTableRequest>(request);
}

std::size_t ActionsIn(const Request& request) {
  if (const auto* get = std::get_if<TransactGetItemsRequest>(&request)) return get->gets.size();
  if (const auto* script = std::get_if<ExecuteTransactionRequest>(&request))
    return script->statements.size();
  const auto* write = std::get_if<TransactWriteItemsRequest>(&request);
  return write != nullptr ? write->actions.size() : 0;
}

}  // namespace

Failure Throttled(const Request& request, FaultInjector& injector) {
  if (!IsOnItems(request)) return FailWith(ErrorCode::kThrottling, "Rate exceeded");
  const Throttle& throttle = kThrottles.at(injector.Parameter(kThrottles.size()));
  std::vector<CancellationReason> reasons(ActionsIn(request));
  if (reasons.empty() || throttle.reason == nullptr) {
    return FailWith(throttle.code, throttle.message);
  }
  reasons[injector.Parameter(reasons.size())] = {throttle.reason, throttle.message};
  return TransactionCancelled(std::move(reasons));
}

StatementError ThrottledStatement() {
  return {kThrottles.front().reason, kThrottles.front().message};
}

Failure ServerError() { return FailWith(ErrorCode::kInternalServerError, "Internal server error"); }

Failure Silence() { return FailWith(ErrorCode::kNoReply, "The request timed out"); }

Failure TransactionInProgress() {
  return FailWith(ErrorCode::kTransactionInProgress,
                  "The transaction with the given request token is already in progress");
}

}  // namespace growler::sim

#include "core/base/retry.h"

#include <algorithm>
#include <cstdint>

namespace growler {

bool IsRetryable(const Error& error) {
  switch (error.code) {
    case ErrorCode::kTransactionConflict:
    case ErrorCode::kLimitExceeded:  // How streams and the control plane throttle.
    case ErrorCode::kUnreachable:
      return true;
    case ErrorCode::kTransactionCanceled:
      return std::ranges::any_of(error.reasons, [](const CancellationReason& reason) {
        return reason.code == "TransactionConflict" || reason.code == "ThrottlingError" ||
               reason.code == "ProvisionedThroughputExceeded";
      });
    default:
      return error.outcome_unknown() || std::ranges::count(kThrottlingErrors, error.code) > 0;
  }
}

bool IsRetryableStatus(int status) {
  constexpr std::array kFinal{400, 401, 403, 404, 409, 413};
  return std::ranges::count(kFinal, status) == 0;
}

Backoff::Backoff(Env& env, const RetryPolicy& policy)
    : env_(&env),
      tries_left_(policy.max_tries),
      ceiling_(policy.first_ceiling),
      last_ceiling_(policy.last_ceiling) {
  if (policy.time_limit) deadline_ = env.Now() + *policy.time_limit;
}

// Saved traces of the catalog depend on these calls to the Env.
bool Backoff::Wait() {
  constexpr Duration kLeastCeiling(20);
  if ((deadline_ && env_->Now() >= *deadline_) || --tries_left_ <= 0) return false;
  if (const auto half = static_cast<std::uint64_t>(ceiling_.count() / 2); half > 0) {
    env_->Sleep(Duration(half + (env_->Random() % half)));
  }
  ceiling_ = std::min(std::max(2 * ceiling_, kLeastCeiling), last_ceiling_);
  return true;
}

}  // namespace growler

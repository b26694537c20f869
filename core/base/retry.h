// Which failures are worth another try, and how long to wait for it.
#pragma once

#include <array>
#include <chrono>
#include <limits>
#include <optional>

#include "growler/env.h"
#include "growler/result.h"

namespace growler {

inline constexpr std::array kThrottlingErrors{ErrorCode::kThrottling,
                                              ErrorCode::kProvisionedThroughputExceeded,
                                              ErrorCode::kRequestLimitExceeded};

// Whether the same request may succeed later. Whether it is safe to repeat is the caller's to know.
bool IsRetryable(const Error& error);
// The same for the status of an HTTP reply that was no success.
bool IsRetryableStatus(int status);

// Each wait is drawn from the upper half of a ceiling, which doubles. The jitter keeps rivals from
// meeting again.
struct RetryPolicy {
  int max_tries = std::numeric_limits<int>::max();
  std::optional<Duration> time_limit;  // No wait begins later than this after the first try.
  Duration first_ceiling{0};           // With zero, the first retry is at once.
  Duration last_ceiling = std::chrono::seconds(2);
};

// Counts the tries of one thing, and waits between them.
class Backoff {
 public:
  Backoff(Env& env, const RetryPolicy& policy);

  // Call after a failed try. False, at once, if that was the last.
  [[nodiscard]] bool Wait();

 private:
  Env* env_;
  int tries_left_;
  std::optional<Time> deadline_;
  Duration ceiling_;
  Duration last_ceiling_;
};

// Repeats `attempt` while its error is retryable. An endpoint that cannot be reached ends it too,
// because a wrong address is the usual cause, and somebody is waiting to hear of it.
template <typename Attempt>
auto Retry(Env& env, const RetryPolicy& policy, const Attempt& attempt) -> decltype(attempt()) {
  for (Backoff backoff(env, policy);;) {
    auto result = attempt();
    if (result || result.error().code == ErrorCode::kUnreachable) return result;
    if (!IsRetryable(result.error()) || !backoff.Wait()) return result;
  }
}

}  // namespace growler

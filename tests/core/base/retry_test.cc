#include "core/base/retry.h"

#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/check.h"

namespace growler {
namespace {

using testing::ElementsAre;

// Its jitter is always zero.
struct RecordingEnv final : Env {
  Time Now() override { return now; }
  std::uint64_t Random() override { return 0; }
  void Sleep(Duration duration) override {
    now += duration;
    sleeps.push_back(duration.count());
  }

  Time now;
  std::vector<std::int64_t> sleeps;
};

std::vector<std::int64_t> SleepsOf(const RetryPolicy& policy) {
  RecordingEnv env;
  Backoff backoff(env, policy);
  while (backoff.Wait()) {
  }
  return env.sleeps;
}

int TriesAfter(ErrorCode code) {
  RecordingEnv env;
  int tries = 0;
  const Status status = Retry(env, {.max_tries = 3}, [&]() -> Status {
    ++tries;
    return FailWith(code, "no");
  });
  EXPECT_EQ(status.error().code, code);
  return tries;
}

TEST(RetryTest, TheFirstRetryIsAtOnceAndThenWaitsDoubleToTheirCeiling) {
  EXPECT_THAT(SleepsOf({.max_tries = 11}), ElementsAre(10, 20, 40, 80, 160, 320, 640, 1000, 1000));
}

TEST(RetryTest, NoWaitBeginsAfterTheTimeLimit) {
  EXPECT_THAT(SleepsOf({.time_limit = Duration(150), .first_ceiling = Duration(100)}),
              ElementsAre(50, 100));
}

TEST(RetryTest, OnlyErrorsThatMayPassAreRetried) {
  EXPECT_EQ(TriesAfter(ErrorCode::kThrottling), 3);
  EXPECT_EQ(TriesAfter(ErrorCode::kNoReply), 3);
  EXPECT_EQ(TriesAfter(ErrorCode::kValidation), 1);
  EXPECT_EQ(TriesAfter(ErrorCode::kUnreachable), 1);
}

TEST(RetryTest, ACancelledTransactionIsRetryableByItsReasons) {
  EXPECT_TRUE(IsRetryable(TransactionCancelled({{}, {"TransactionConflict"}}).value()));
  EXPECT_FALSE(IsRetryable(TransactionCancelled({{}, {"ConditionalCheckFailed"}}).value()));
}

}  // namespace
}  // namespace growler

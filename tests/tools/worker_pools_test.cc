#include "tools/http/worker_pools.h"

#include <gtest/gtest.h>

namespace growler::server {
namespace {

TEST(Lanes, OnlyALargePageAfterAnotherIsALongRead) {
  const Item key{{"pk", "a"}};
  EXPECT_EQ(LaneOf(ScanRequest{.table = "t"}), Lane::kFirstPage);
  EXPECT_EQ(LaneOf(ScanRequest{.limit = 100, .exclusive_start_key = key}), Lane::kFirstPage);
  EXPECT_EQ(LaneOf(ScanRequest{.limit = 101, .exclusive_start_key = key}), Lane::kLongRead);
  EXPECT_EQ(LaneOf(ScanRequest{.exclusive_start_key = key}), Lane::kLongRead);
}

TEST(Lanes, AStatementGoesByWhatItDoes) {
  EXPECT_EQ(LaneOf(ExecuteStatementRequest{{"SELECT * FROM t"}}), Lane::kFirstPage);
  EXPECT_EQ(LaneOf(ExecuteStatementRequest{.statement = {"SELECT * FROM t"}, .next_token = "x"}),
            Lane::kLongRead);
  EXPECT_EQ(LaneOf(ExecuteStatementRequest{{"DELETE FROM t WHERE pk = 'a'"}}), Lane::kWaiting);
}

}  // namespace
}  // namespace growler::server

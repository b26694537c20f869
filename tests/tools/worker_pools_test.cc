#include "tools/http/worker_pools.h"

#include <gtest/gtest.h>

namespace growler::server {
namespace {

TEST(WorkerPools, OnlyALargePageAfterAnotherIsALongRead) {
  const Item key{{"pk", "a"}};
  EXPECT_EQ(WorkerPoolOf(ScanRequest{.table = "t"}), WorkerPool::kFirstPage);
  EXPECT_EQ(WorkerPoolOf(ScanRequest{.limit = 100, .exclusive_start_key = key}),
            WorkerPool::kFirstPage);
  EXPECT_EQ(WorkerPoolOf(ScanRequest{.limit = 101, .exclusive_start_key = key}),
            WorkerPool::kLongRead);
  EXPECT_EQ(WorkerPoolOf(ScanRequest{.exclusive_start_key = key}), WorkerPool::kLongRead);
}

TEST(WorkerPools, AStatementGoesByWhatItDoes) {
  EXPECT_EQ(WorkerPoolOf(ExecuteStatementRequest{{"SELECT * FROM t"}}), WorkerPool::kFirstPage);
  EXPECT_EQ(
      WorkerPoolOf(ExecuteStatementRequest{.statement = {"SELECT * FROM t"}, .next_token = "x"}),
      WorkerPool::kLongRead);
  EXPECT_EQ(WorkerPoolOf(ExecuteStatementRequest{{"DELETE FROM t WHERE pk = 'a'"}}),
            WorkerPool::kWaiting);
}

}  // namespace
}  // namespace growler::server

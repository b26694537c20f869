#include "sim/report/call_text.h"

#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/check.h"
#include "sim/report/timeline.h"
#include "sim/runtime/virtual_clock.h"
#include "sim/services/dynamodb/dynamo_text.h"

namespace growler::sim {
namespace {

using testing::ElementsAre;

CallText TextByIds() {
  return CallText({.name_item = [](std::string_view /*table*/,
                                   const Item& item) { return *item.Find<std::string>("id"); },
                   .name_attribute = [](std::string_view name) -> std::string_view {
                     if (name == "id" || name == "noise") return "";
                     return name == "long_name" ? "short" : name;
                   },
                   .number_files = true});
}

std::vector<std::string> Lines(std::vector<CallLine> call) {
  std::vector<std::string> lines = LinesOf({.call = std::move(call)});
  for (std::string& line : lines) line.erase(0, 2);
  return lines;
}

std::vector<std::string> Lines(CallText& text, const Request& request,
                               const Result<Response>& reply) {
  return Lines(DescribeDynamoCall(text, request, &reply, PendingCall::Phase::kSent));
}

std::vector<std::string> Lines(const Request& request, const Result<Response>& reply) {
  CallText text = TextByIds();
  return Lines(text, request, reply);
}

TEST(CallTextTest, EqualUuidsAndFilesGetEqualNumbers) {
  VirtualClock env;
  const std::string old_version = env.NewUuid();
  const Item item{{"id", "x"}, {"long_name", "s3://bucket/one"}, {"v", old_version}};
  const UpdateItemRequest update{
      .key = {{"id", "x"}},
      .update = "SET noise = if_not_exists(noise, :n), #v = :new, n = :n REMOVE long_name",
      .condition = "#v = :old",
      .names = {{"#v", "v"}},
      .values = {{":n", 1}, {":new", env.NewUuid()}, {":old", old_version}}};

  CallText text = TextByIds();
  EXPECT_THAT(Lines(text, GetItemRequest{.key = item}, Response(GetItemResponse{item})),
              ElementsAre("GetItem x -> {short: f1, v: v1}"));
  EXPECT_THAT(Lines(text, update, Response(UpdateItemResponse{})),
              ElementsAre("UpdateItem x SET v = v2, n = 1 REMOVE short if v = v1 -> ok"));
  EXPECT_EQ(text.ShowFile("s3://bucket/one"), "f1");
}

TEST(CallTextTest, TransactionHasALineForEachAction) {
  const TransactWriteItemsRequest transaction{
      .actions = {PutItemRequest{.item = {{"id", "x"}, {"n", 1}}},
                  DeleteItemRequest{.key = {{"id", "y"}}, .condition = "attribute_exists(id)"}}};
  const Error error{.code = ErrorCode::kTransactionCanceled,
                    .reasons = {{}, {.code = "ConditionalCheckFailed"}}};
  EXPECT_THAT(Lines(transaction, Failure(error)),
              ElementsAre("TransactWriteItems -> cancelled [None, ConditionalCheckFailed]",
                          "  Put x {n: 1}", "  Delete y if attribute_exists(id)"));
}

TEST(CallTextTest, EachItemOfATransactionalReadStandsBesideItsKey) {
  const TransactGetItemsRequest request{.gets = {{.key = {{"id", "x"}}}, {.key = {{"id", "y"}}}}};
  const TransactGetItemsResponse response{.responses = {{}, {Item{{"id", "y"}, {"n", 1}}}}};
  EXPECT_THAT(Lines(request, Response(response)),
              ElementsAre("TransactGetItems", "  x -> none", "  y -> {n: 1}"));
}

TEST(CallTextTest, BatchSaysWhatWasLeft) {
  const BatchWrite put = BatchPut{{{"id", "x"}}};
  const BatchWriteItemRequest batch{.tables = {{"t", {put, BatchDelete{{{"id", "y"}}}}}}};
  EXPECT_THAT(Lines(batch, Response(BatchWriteItemResponse{{{"t", {put}}}})),
              ElementsAre("BatchWriteItem -> ok, 1 unprocessed", "  Put x {}", "  Delete y"));
}

TEST(CallTextTest, StatementsAreShownOnOneLineWithTheirParameters) {
  const Statement select{"SELECT *\n  FROM t WHERE id = ? AND a <> '?' AND b = ?", List{"x"}, true};
  const ExecuteStatementResponse found{std::vector{Item{{"id", "x"}, {"n", 1}}}};
  EXPECT_THAT(
      Lines(ExecuteStatementRequest{select}, Response(found)),
      ElementsAre(R"(ExecuteStatement SELECT * FROM t WHERE id = "x" AND a <> '?' AND b = ?)"
                  " (consistent) -> [{n: 1}]"));
  const BatchExecuteStatementResponse results{{{}, {.error = StatementError{"DuplicateItem"}}}};
  EXPECT_THAT(Lines(BatchExecuteStatementRequest{{{"DELETE"}, {"INSERT"}}}, Response(results)),
              ElementsAre("BatchExecuteStatement -> ok, DuplicateItem", "  DELETE", "  INSERT"));
}

TEST(CallTextTest, MalformedUpdateIsStillShown) {
  const UpdateItemRequest update{.key = {{"id", "x"}}, .update = "SET a = (:missing, SET"};
  EXPECT_THAT(
      Lines(update, Invalid("bad syntax")),
      ElementsAre("UpdateItem x SET a = (:missing, SET -> ValidationException: bad syntax"));
}

}  // namespace
}  // namespace growler::sim

// The records of tests/formats/format-1 that lapse, read at the time when they were written.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "growler/database.h"
#include "store/os/temporary_directory.h"
#include "store/seeded_env.h"
#include "tests/support/results.h"

namespace growler {
namespace {

class FormatOne : public testing::Test {
 protected:
  FormatOne() {
    std::filesystem::copy(GROWLER_FORMATS "/format-1/data", copy_.path(),
                          std::filesystem::copy_options::recursive);
    db_.emplace(Must(Database::Open({.directory = copy_.path(), .env = &env_})));
    // With its stored lead of a minute, the database's clock is then past the last write.
    created_at_ = Must(db_->DescribeTable({"orders"})).table.created_at;
    env_.Sleep(created_at_ + std::chrono::seconds(30) - env_.Now());
  }

  TemporaryDirectory copy_;
  SeededEnv env_{1};
  std::optional<Database> db_;
  Time created_at_;
};

TEST_F(FormatOne, ItsOpenAndItsClosedStreamCanBeRead) {
  std::map<std::string, std::string> changes;
  for (const StreamSummary& stream : Must(db_->Send(ListStreamsRequest{})).streams) {
    const std::string shard =
        Must(db_->Send(DescribeStreamRequest{stream.arn})).stream.shards.at(0).id;
    const auto start =
        Must(db_->Send(GetShardIteratorRequest{stream.arn, shard, IteratorType::kTrimHorizon}));
    for (const StreamRecord& record : Must(db_->Send(GetRecordsRequest{start.iterator})).records) {
      const auto& image =
          record.change.new_image ? record.change.new_image : record.change.old_image;
      changes[stream.table] +=
          (record.change.new_image ? "+" : "-") + *image->Find<std::string>("pk");
    }
  }
  EXPECT_EQ(changes,
            (decltype(changes){{"dropped", "+gone"}, {"orders", "+ada+ada+ada+bob-bob+counter"}}));
}

TEST_F(FormatOne, ItsTokenIsRemembered) {
  const PutItemRequest once{.table = "orders",
                            .item = {{"pk", "counter"}, {"sk", Decimal(1)}},
                            .condition = "attribute_not_exists(pk)"};
  EXPECT_OK(db_->TransactWriteItems({{once}, "once"}));
  EXPECT_TRUE(Fails(db_->TransactWriteItems({{once}, "twice"}), ErrorCode::kTransactionCanceled));
}

TEST_F(FormatOne, ItsRecoveryLogBringsBackADeletedItem) {
  ASSERT_OK(
      db_->Send(RestoreTableToPointInTimeRequest{.table = "earlier",
                                                 .source_table = "orders",
                                                 .time = created_at_ + std::chrono::seconds(50)}));
  EXPECT_TRUE(Must(db_->GetItem({"earlier", {{"pk", "bob"}, {"sk", Decimal(7)}}})).item);
  EXPECT_FALSE(Must(db_->GetItem({"earlier", {{"pk", "counter"}, {"sk", Decimal(1)}}})).item);
}

}  // namespace
}  // namespace growler

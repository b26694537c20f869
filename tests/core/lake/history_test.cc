#include "core/lake/table/history.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "core/lake/table/retention.h"
#include "tests/core/lake/lake_fixture.h"

namespace growler::lake {
namespace {

using SnapshotIds = std::vector<std::int64_t>;

// Snapshots 1 to `count` follow each other a second apart, and each has ten changes.
TableMetadata Chain(int count, int current, std::string_view more = R"("properties": {})",
                    int expired_after = 0) {
  std::vector<std::string> snapshots;
  for (int id = 1; id <= count; ++id) {
    snapshots.push_back(fmt::format(
        R"({{"snapshot-id": {0}, {1} "sequence-number": {0}, "timestamp-ms": {0}000,
             "manifest-list": "list", "summary": {{"operation": "append", "growler.ledger": "s",
             "growler.first-ordinal": "{2}", "growler.changes": "10"}}}})",
        id, id > 1 ? fmt::format(R"("parent-snapshot-id": {},)", id - 1) : "", (id - 1) * 10));
  }
  return MetadataWith(
      fmt::format(R"("last-sequence-number": {}, "current-snapshot-id": {}, "snapshots": [{}], {})",
                  count + expired_after, current, fmt::join(snapshots, ","), more));
}

SnapshotIds IdsOf(const std::vector<Snapshot>& snapshots) {
  SnapshotIds ids;
  ids.reserve(snapshots.size());
  for (const Snapshot& snapshot : snapshots) ids.push_back(snapshot.id);
  return ids;
}

Snapshot ForeignSnapshot(std::string_view summary) {
  return AllSnapshots(
             MetadataWith(fmt::format(
                 R"("last-sequence-number": 1, "snapshots": [{{"snapshot-id": 1, "sequence-number": 1,
         "timestamp-ms": 0, "manifest-list": "list", "summary": {{"operation": "append", {}}}}}])",
                 summary)))
      .at(0);
}

// At the time of snapshot 5.
Unretained UnretainedIn(const TableMetadata& table, std::optional<std::size_t> keep = {}) {
  return Must(FindUnretained(table, keep, Time(Duration(5000))));
}

TEST(HistoryTest, AncestryRunsFromTheOldestToTheCurrentSnapshot) {
  EXPECT_EQ(IdsOf(Ancestry(Chain(4, 3))), (SnapshotIds{1, 2, 3}));
  EXPECT_EQ(IdsOf(Ancestry(Chain(4, 3), 1)), (SnapshotIds{2, 3}));
  EXPECT_TRUE(Ancestry(MetadataWith()).empty());
}

TEST(HistoryTest, AnotherEnginesAppendIsNumberedByItsRecordCounts) {
  const Snapshot append = ForeignSnapshot(R"("added-records": "3", "total-records": "10")");
  EXPECT_EQ(append.first_ordinal, 7);
  EXPECT_EQ(append.changes, 3);
  EXPECT_THAT(ForeignSnapshot(R"("added-records": "-3")").malformed,
              testing::HasSubstr("added-records"));
}

TEST(HistoryTest, ARollbackMarksTheOrdinalsThatWillBeUsedAgain) {
  EXPECT_TRUE(ReusedOrdinals(Chain(4, 4)).empty());
  const OrdinalRange reused = ReusedOrdinals(Chain(4, 2));
  EXPECT_EQ(reused.from, 21);
  EXPECT_EQ(reused.to, 40);
}

TEST(HistoryTest, ARolledBackSnapshotThatHasExpiredMayHaveUsedAnyLaterOrdinal) {
  const OrdinalRange reused = ReusedOrdinals(Chain(2, 2, R"("refs": {})", /*expired_after=*/1));
  EXPECT_FALSE(reused.Contains(20));
  EXPECT_TRUE(reused.Contains(21) && reused.Contains(1'000'000'000));
}

TEST(RetentionTest, ABranchKeepsWhatIsRecentAndItsMinimum) {
  const auto expired = [](std::string_view properties) {
    return UnretainedIn(Chain(5, 5, fmt::format(R"("properties": {{{}}})", properties))).snapshots;
  };
  EXPECT_EQ(expired(""), SnapshotIds{});
  EXPECT_EQ(expired(R"("history.expire.max-snapshot-age-ms": "2000")"), (SnapshotIds{1, 2}));
  EXPECT_EQ(expired(R"("growler.lake.max-snapshots": "2")"), (SnapshotIds{1, 2, 3}));
  EXPECT_EQ(expired(R"("history.expire.max-snapshot-age-ms": "0",
                       "history.expire.min-snapshots-to-keep": "4")"),
            SnapshotIds{1});
}

TEST(RetentionTest, ACountToKeepSparesTagsUntilTheyExpire) {
  const Unretained unretained = UnretainedIn(Chain(5, 5, R"("refs": {
      "main": {"type": "branch", "snapshot-id": 5},
      "kept": {"type": "tag", "snapshot-id": 2},
      "old": {"type": "tag", "snapshot-id": 1, "max-ref-age-ms": 3999}})"),
                                             2);
  EXPECT_EQ(unretained.snapshots, (SnapshotIds{1, 3}));
  EXPECT_THAT(unretained.refs, testing::ElementsAre("old"));
}

TEST(RetentionTest, TheCurrentSnapshotAlwaysStaysAndWhatARollbackLeftOnlyWhileRecent) {
  const char* age = R"("properties": {"history.expire.max-snapshot-age-ms": "1000"})";
  EXPECT_EQ(UnretainedIn(Chain(5, 2, age)).snapshots, (SnapshotIds{1, 3}));
}

TEST(RetentionTest, AMalformedPropertyIsNamed) {
  EXPECT_TRUE(Fails(CheckRetention({{"growler.lake.max-snapshots", "0"}}), kRefused,
                    "growler.lake.max-snapshots must be a whole number of snapshots from 1"));
}

}  // namespace
}  // namespace growler::lake

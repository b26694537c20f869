#include "core/lake/sources/high_water_marks.h"

#include <cstdint>
#include <set>
#include <string>

#include <gtest/gtest.h>

#include "core/base/split_mix.h"
#include "tests/support/results.h"

namespace growler::lake {
namespace {

using Verdict = HighWaterMarks::Verdict;

Origin EventAt(std::uint64_t offset, const char* table = "t", const char* log = "eu/bin.") {
  return {{"shop", table}, log, LogPosition{1, offset, 0, 1}};
}

void TakeEvent(HighWaterMarks& marks, const Origin& origin) {
  EXPECT_EQ(marks.Classify(origin), Verdict::kNew);
  marks.Advance(origin);
}

TEST(HighWaterMarksTest, TellsRepeatsFromEventsThatWereNeverTaken) {
  SplitMix random(1);
  HighWaterMarks marks;
  std::set<std::uint64_t> taken;
  std::uint64_t mark = 5;
  for (int i = 0; i < 100; ++i) {
    TakeEvent(marks, EventAt(mark += 1 + random.Below(3)));
    taken.insert(mark);
    const std::uint64_t earlier = random.Below(mark);
    EXPECT_EQ(marks.Classify(EventAt(mark)), Verdict::kAtMark);
    EXPECT_EQ(marks.Classify(EventAt(earlier)),
              taken.contains(earlier) ? Verdict::kRepeat : Verdict::kOutOfOrder);
  }
}

TEST(HighWaterMarksTest, AfterARestartOnlyItsTimeShowsThatAnEventBehindTheMarkIsNew) {
  HighWaterMarks marks;
  TakeEvent(marks, EventAt(10));
  TakeEvent(marks, EventAt(30));
  SourceOffsets saved;
  marks.Save(saved);
  HighWaterMarks restarted;
  ASSERT_OK(restarted.Load(saved));
  Origin between = EventAt(20);
  EXPECT_EQ(restarted.Classify(between), Verdict::kRepeat);
  between.time = 1;
  EXPECT_EQ(restarted.Classify(between), Verdict::kOutOfOrder);
  EXPECT_EQ(restarted.Classify(EventAt(9)), Verdict::kOutOfOrder);
}

TEST(HighWaterMarksTest, LoadingTakesBackWhatWasNotCommitted) {
  HighWaterMarks marks;
  TakeEvent(marks, EventAt(10));
  SourceOffsets committed;
  marks.Save(committed);
  TakeEvent(marks, EventAt(20));
  TakeEvent(marks, EventAt(20, "other"));
  ASSERT_OK(marks.Load(committed));
  SourceOffsets again;
  marks.Save(again);
  EXPECT_EQ(again, committed);
  EXPECT_EQ(marks.Classify(EventAt(20)), Verdict::kNew);
  EXPECT_TRUE(Fails(marks.Load({{"log t", "1 2"}}), ErrorCode::kCorruption, "must be 9 numbers"));
}

TEST(HighWaterMarksTest, EachSourceTableAndServerHasAMarkOfItsOwn) {
  HighWaterMarks marks;
  TakeEvent(marks, EventAt(10));
  TakeEvent(marks, EventAt(5, "t2"));
  EXPECT_FALSE(marks.HasNamesakes());
  marks.Classify(EventAt(5, "t", "eu/renamed."));
  EXPECT_FALSE(marks.IsFromNewServer());
  marks.Classify(EventAt(5, "t", "us/bin."));
  EXPECT_TRUE(marks.IsFromNewServer());
  TakeEvent(marks, EventAt(5, "t", "us/bin."));
  EXPECT_TRUE(marks.HasNamesakes());
  EXPECT_EQ(marks.source_tables(), 2U);
}

}  // namespace
}  // namespace growler::lake

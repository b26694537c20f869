#include "tools/race/check/comparison.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/base/split_mix.h"

namespace growler::race {
namespace {

using MismatchKind = std::optional<Mismatch::Kind>;
constexpr std::int64_t kOrigin = 1'800'000'000'000;

MismatchKind KindIn(const std::optional<Mismatch>& mismatch) {
  return mismatch ? MismatchKind(mismatch->kind) : std::nullopt;
}

Fact WithIds(const std::string& shape, const std::vector<std::string>& ids) {
  return {.text = fmt::format("{} {}", shape, fmt::join(ids, " ")), .shape = shape, .ids = ids};
}

// A run of 100 ms that wrote these times in turn, and left the last. All count from kOrigin.
Outcome RunAt(std::int64_t began, const std::vector<std::int64_t>& written) {
  Outcome outcome{.began = Time(Duration(kOrigin + began)),
                  .ended = Time(Duration(kOrigin + began + 100))};
  std::vector<std::string>& times = outcome.written_times[{"lease", 0}];
  for (const std::int64_t time : written) times.push_back(std::to_string(kOrigin + time));
  outcome.facts = {{.text = "lease " + times.back(), .shape = "lease", .times = {times.back()}}};
  return outcome;
}

TEST(ComparisonTest, NeitherTheNamesOfIdsNorTheOrderOfFactsMatters) {
  SplitMix random(1);
  for (int round = 0; round < 50; ++round) {
    Outcome raced;
    Outcome serial;
    for (int fact = 0; fact < 8; ++fact) {
      const std::string shape = std::to_string(random.Below(2));
      const std::uint64_t from = random.Below(5);
      const std::uint64_t to = random.Below(5);
      serial.facts.push_back(WithIds(shape, {std::to_string(from), std::to_string(to)}));
      raced.facts.push_back(WithIds(shape, {std::to_string(7 - from), std::to_string(7 - to)}));
      std::swap(raced.facts.back(), raced.facts[random.Below(raced.facts.size())]);
    }
    ASSERT_FALSE(Compare(raced, serial, {})) << round;
    raced.facts.pop_back();
    ASSERT_EQ(KindIn(Compare(raced, serial, {})), Mismatch::Kind::kFacts) << round;
  }
}

TEST(ComparisonTest, IdsThatAreEqualInOneRunMustBeEqualInTheOther) {
  const Outcome same{{WithIds("owner", {"a"}), WithIds("holder", {"a"})}};
  const Outcome different{{WithIds("owner", {"a"}), WithIds("holder", {"b"})}};
  EXPECT_EQ(KindIn(Compare(same, different, {})), Mismatch::Kind::kFacts);
  EXPECT_EQ(KindIn(Compare(different, same, {})), Mismatch::Kind::kFacts);
}

TEST(ComparisonTest, AMissingItemStandsForItsValuesAndAnIgnoredActorForNothing) {
  const Outcome raced{{{.item = "t[1]", .text = "t[1]", .shape = "t[1]"},
                       {.item = "t[1]", .text = "t[1].n = 2", .shape = "t[1].n = 2"},
                       {.actor = 1, .text = "bob exits with 1", .shape = "bob exits with 1"}}};
  const Mismatch mismatch = Compare(raced, {}, {1}).value_or(Mismatch());
  EXPECT_THAT(mismatch.raced, testing::ElementsAre("t[1]"));
  EXPECT_TRUE(mismatch.serial.empty());
}

TEST(ComparisonTest, TimesThatTieInTheSerialRunMustTieInTheRaceButNotTheReverse) {
  const auto outcome = [](const char* updated) {
    return Outcome{
        {{.shape = "created", .times = {"1800000000"}}, {.shape = "updated", .times = {updated}}}};
  };
  EXPECT_EQ(KindIn(Compare(outcome("1800000001"), outcome("1800000000"), {})),
            Mismatch::Kind::kTies);
  EXPECT_FALSE(Compare(outcome("1800000000"), outcome("1800000001"), {}));
}

TEST(ComparisonTest, ATimeThatFollowsTheClockMustBeAsFarFromIt) {
  const Outcome serial = RunAt(0, {30'050});
  const Outcome later = RunAt(2000, {32'010});
  EXPECT_FALSE(CompareTimes(RunAt(5000, {35'090}), serial, later, {}));
  EXPECT_EQ(CompareTimes(RunAt(5000, {65'050}), serial, later, {}).value_or(Mismatch()).note,
            "This run's time is about 30 s later.");
  EXPECT_EQ(ToleranceOf(later, serial), Duration(201));
}

TEST(ComparisonTest, ATimeThatTwoSerialRunsAgreeOnMustBeTheSame) {
  const Outcome serial = RunAt(0, {777});
  const Outcome later = RunAt(2000, {777});
  EXPECT_TRUE(HaveEqualTimes(later, serial, {}));
  EXPECT_FALSE(HaveEqualTimes(RunAt(0, {778}), serial, {}));
  EXPECT_FALSE(CompareTimes(RunAt(5000, {777}), serial, later, {}));
  EXPECT_EQ(KindIn(CompareTimes(RunAt(0, {778}), serial, later, {})), Mismatch::Kind::kTimes);
}

TEST(ComparisonTest, TimesThatTheSerialRunsDisagreeOnAreRandom) {
  EXPECT_EQ(KindIn(CompareTimes(RunAt(0, {50}), RunAt(0, {50}), RunAt(2000, {9000}), {})),
            Mismatch::Kind::kRandomTimes);
}

TEST(ComparisonTest, ALostAdditionShowsEvenWithinTheTolerance) {
  const Outcome serial = RunAt(0, {10, 20, 30});
  const Outcome later = RunAt(2000, {2010, 2020, 2030});
  EXPECT_FALSE(CompareTimes(RunAt(5000, {5010, 5020, 5030}), serial, later, {}));
  const auto lost = CompareTimes(RunAt(5000, {5010, 5020, 5020}), serial, later, {});
  EXPECT_THAT(lost.value_or(Mismatch()).raced, testing::ElementsAre("lease advanced by 10 ms"));
}

}  // namespace
}  // namespace growler::race

// What the search driver gives a user's C++: jobs, traces, replays and JSON.
#include <stdexcept>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "growler/simulator.h"
#include "tests/sim/counter.h"

namespace growler::sim::counter {
namespace {

using testing::HasSubstr;

void RaceTwoAppends(Race& race) {
  race.Spawn("ada", Append("a"));
  race.Spawn("bob", Append("b"));
  race.Run([&race](Dynamo& dynamo) { race.Require(MarksIn(dynamo).size() == 2, "both count"); });
}

TEST(DriverTest, ATraceReplaysToTheSameReport) {
  const Verdict found = Explore(Without(), RaceTwoAppends);
  const Verdict again = Replay(Without(), found.trace, RaceTwoAppends);
  EXPECT_EQ(again.kind, Verdict::Kind::kViolation);
  EXPECT_EQ(again.claim, "both count");
  EXPECT_EQ(again.report, found.report);
}

TEST(DriverTest, AReplaySaysWhereAChangedScenarioGoesAnotherWay) {
  const Verdict found = Explore(Without(), RaceTwoAppends);
  const Verdict again = Replay(Without(), found.trace, [](Race& race) {
    race.Spawn("ada", Append("other"));
    race.Spawn("bob", Append("b"));
    race.Run();
  });
  EXPECT_EQ(again.kind, Verdict::Kind::kError);
  EXPECT_THAT(again.report, HasSubstr("it goes another way from step"));
  EXPECT_THAT(Replay(Without(), "junk", RaceTwoAppends).report, HasSubstr("does not begin as"));
}

TEST(DriverTest, JsonHasTheVerdictAndTheSteps) {
  const std::string json = Explore(Without(), RaceTwoAppends).json;
  EXPECT_THAT(json, HasSubstr(R"("verdict": "violation")"));
  EXPECT_THAT(json, HasSubstr(R"("actor": "bob")"));
}

TEST(DriverTest, TheVerdictDoesNotDependOnTheNumberOfJobs) {
  const auto harmless = [](Race& race) {
    race.Spawn("ada", Append("a"));
    race.Spawn("bob", Append("b"));
    race.Run();
  };
  Options several = Without(Strategy::kRandom);
  several.jobs = 3;
  EXPECT_EQ(Explore(several, RaceTwoAppends).json,
            Explore(Without(Strategy::kRandom), RaceTwoAppends).json);
  EXPECT_EQ(Explore(several, harmless).json, Explore(Without(Strategy::kRandom), harmless).json);
}

TEST(DriverTest, AnExceptionOnAnyJobReachesTheCaller) {
  Options several = Without(Strategy::kRandom);
  several.jobs = 3;
  const auto throws_in_a_race = [](Race& race) {
    race.Spawn("ada", Append("a"));
    race.Spawn("bob", Append("b"));
    race.Run([](Dynamo& dynamo) {
      if (MarksIn(dynamo).size() < 2) throw std::logic_error("lost");
    });
  };
  EXPECT_THROW(Explore(several, throws_in_a_race), std::logic_error);
}

}  // namespace
}  // namespace growler::sim::counter

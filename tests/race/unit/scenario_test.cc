#include "tools/race/scenario/scenario.h"

#include <string>
#include <utility>

#include <gmock/gmock.h>

#include "core/base/check.h"
#include "tests/support/results.h"
#include "tools/race/scenario/scenario_file.h"

namespace growler::race {
namespace {

Result<Scenario> Completed(std::string yaml) {
  GROWLER_ASSIGN_OR_RETURN(Scenario scenario, ParseScenario(std::move(yaml)));
  return Complete(std::move(scenario));
}

TEST(ScenarioTest, TwoCommandsAreSearchedExhaustivelyWithoutFaults) {
  const Scenario scenario = Must(Completed("actors: [./a, ./b]"));
  EXPECT_EQ(scenario.actors.at(1).name, "bob");
  EXPECT_EQ(scenario.actors.at(1).command, "./b");
  EXPECT_EQ(scenario.search(), sim::Strategy::kExhaustive);
  EXPECT_EQ(scenario.plan().max_faults, 0U);
  EXPECT_FALSE(scenario.runs || scenario.has_check());
}

TEST(ScenarioTest, ASampledSearchIsBoundedByRunsUnlessItIsByTime) {
  EXPECT_EQ(Must(Completed("{actors: a, strategy: PCT}")).runs, 100U);
  EXPECT_FALSE(Must(Completed("{actors: a, strategy: random, time: 5}")).runs);
}

TEST(ScenarioTest, AFallbackNamesTheFaultsThatItLeavesOut) {
  const Scenario traced = Must(Completed("{actors: a, faults: all}"));
  EXPECT_EQ(traced.plan().faults, sim::AllFaults());
  EXPECT_EQ(WithRealClock(traced, "no ptrace").fallback.value().untested,
            (sim::Faults{sim::Fault::kClockSkew, sim::Fault::kOutage}));
}

TEST(ScenarioTest, ByTheRealClockAllFaultsAreThoseThatLeaveItAlone) {
  const sim::FaultPlan plan = Must(Completed("{actors: a, faults: all, clock: real}")).plan();
  EXPECT_TRUE(plan.faults.contains(sim::Fault::kStaleRead));
  EXPECT_FALSE(plan.faults.contains(sim::Fault::kClockSkew));
  EXPECT_EQ(plan.max_faults, 1U);
}

TEST(ScenarioTest, AnActorsOwnSettingsWinOverTheScenarios) {
  const Scenario scenario = Must(Completed(
      "{May_Fail: true, settle: 010, actors: {z: ./a, y: {run: ./b, may-fail: no, after: z}}}"));
  EXPECT_EQ(scenario.actors.at(0).may_fail, true);
  EXPECT_EQ(scenario.actors.at(1).may_fail, false);
  EXPECT_EQ(scenario.actors.at(1).settle_milliseconds, 10U);
  EXPECT_THAT(scenario.Predecessors(1), testing::ElementsAre(0U));
}

TEST(ScenarioTest, AMistakeIsRefusedByCause) {
  for (const auto& [yaml, cause] :
       {std::pair{"setup: a", "there is no actor"},
        {"{actors: a, actor: b}", "\"actor\" is none of the keys"},
        {"{actors: a, max-polls: 1, max_polls: 2}", "max-polls is given twice"},
        {"{actors: a, check: }", "check has no value"},
        {"{actors: a, jobs: 0}", "from 1 to 64"},
        {"{actors: a, long-lived: maybe}", "true or false"},
        {"{actors: a, strategy: best}", "not exhaustive, random or pct"},
        {"{actors: a, max-faults: 2}", "needs faults"},
        {"{actors: a, faults: clock-skew, clock: real}", "whose clock is real"},
        {"actors: [{name: a}]", "run is missing"},
        {"actors: [' ']", "alice has no command"},
        {"actors: {a/b: c}", "an actor's name"},
        {"actors: [a, {name: alice, run: b}]", "two actors are called alice"},
        {"actors: [{run: a, after: bob}, b]", "not an actor listed before it"},
        {"actors: [a, a, a, a, a, a, a]", "give a check"}}) {
    EXPECT_TRUE(Fails(Completed(yaml), ErrorCode::kInvalidArgument, cause)) << yaml;
  }
}

}  // namespace
}  // namespace growler::race

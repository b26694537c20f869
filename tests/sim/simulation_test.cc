// The scheduler and its actors, mostly through the public interface.
#include "sim/actors/simulation.h"

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include "core/base/check.h"
#include "growler/simulator_gtest.h"
#include "sim/actors/world.h"
#include "tests/sim/counter.h"
#include "tests/support/results.h"

namespace growler::sim {
namespace {

using namespace counter;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using Kind = Verdict::Kind;

Status CreateCounter(Backend backend) { return Fill(backend.engine, backend.files); }

void LostUpdate(Race& race) {
  race.Spawn("a", Append("a"));
  race.Spawn("b", Append("b"));
  race.Run([&](Dynamo& dynamo) { race.Require(MarksIn(dynamo).size() == 2, "<both> count"); });
}

class StrategyTest : public testing::TestWithParam<Strategy> {};

TEST_P(StrategyTest, ReachesEveryResult) {
  std::set<std::string> results;
  EXPECT_NO_VIOLATION(Explore(Without(GetParam()), [&](Race& race) {
    race.Spawn("a", Append("a"));
    race.Spawn("b", Append("b"));
    race.Run([&](Dynamo& dynamo) { results.insert(MarksIn(dynamo)); });
  }));
  EXPECT_THAT(results, ElementsAre("a", "ab", "b", "ba"));
}

TEST_P(StrategyTest, TellsOfAViolationTheSameWayEachTime) {
  const Verdict verdict = Explore(Without(GetParam()), LostUpdate);
  EXPECT_EQ(verdict.kind, Kind::kViolation);
  EXPECT_EQ(verdict.claim, "<both> count");
  EXPECT_THAT(verdict.report,
              HasSubstr(R"(PutItem things["counter"] {id: "counter", marks: "b"})"));
  EXPECT_THAT(verdict.html, HasSubstr("&#60;both&#62; count"));
  EXPECT_EQ(Explore(Without(GetParam()), LostUpdate).report, verdict.report);
}

INSTANTIATE_TEST_SUITE_P(All, StrategyTest,
                         testing::Values(Strategy::kRandom, Strategy::kPct, Strategy::kExhaustive));

TEST(ExploreTest, AssertionPrintsTheReport) {
  EXPECT_NONFATAL_FAILURE(EXPECT_NO_VIOLATION(Explore(Without(), LostUpdate)),
                          "Violation: expected that <both>");
  Options few = Without();
  few.max_runs = 1;
  EXPECT_NONFATAL_FAILURE(EXPECT_NO_VIOLATION(Explore(few, LostUpdate)),
                          "max_runs stopped the search");
  EXPECT_EQ(Explore(few, LostUpdate).kind, Kind::kInconclusive);
}

TEST(ExploreTest, CleanReportNamesTheFaultsThatNeverOccurred) {
  const Verdict verdict = Explore({.faults = {Fault::kThrottle, Fault::kIndexLag}}, [](Race& race) {
    race.Spawn("a", [](Actor& actor) { std::ignore = actor.dynamo().ListTables({}); });
    race.Run();
  });
  EXPECT_THAT(verdict.report, HasSubstr("Faults: 1 throttle\nNever occurred: index-lag"));
}

TEST(ExploreTest, InvariantSeesStatesThatDoNotLast) {
  const auto put = [](const std::string& id, const std::string& marks, Actor& actor) {
    EXPECT_OK(actor.dynamo().PutItem({.table = "things", .item = {{"id", id}, {"marks", marks}}}));
  };
  const Verdict verdict = Explore(Without(), [&](Race& race) {
    for (const std::string id : {"x", "y"}) {
      race.Spawn(id, [&put, id](Actor& actor) {
        put(id, "in", actor);
        put(id, "out", actor);
      });
    }
    race.Always("at most one is in", [](Dynamo& dynamo) {
      return Must(dynamo.Scan(
                      {.table = "things", .filter = "marks = :in", .values = {{":in", "in"}}}))
                 .count < 2;
    });
    race.Run();
  });
  EXPECT_THAT(verdict.report, HasSubstr("It was false after step 2, by y."));
}

TEST(ExploreTest, ExceptionIsAViolationAndACatchBlockMayCall) {
  const Verdict verdict = Explore(Without(), [](Race& race) {
    for (const std::string name : {"a", "b"}) {
      race.Spawn(name, [name](Actor& actor) {
        try {
          throw std::runtime_error("from " + name);
        } catch (const std::exception&) {
          actor.env().Sleep(1ms);
          actor.env().Sleep(1ms);
          if (name == "a") throw;
        }
      });
    }
    race.Run();
  });
  EXPECT_THAT(verdict.report, HasSubstr("a threw: from a"));
}

TEST(ExploreTest, CrashedActorsCleanUpReachesNothing) {
  std::set<bool> cleaned;
  EXPECT_NO_VIOLATION(Explore(With(Fault::kCrash), [&](Race& race) {
    bool ended = false;
    race.Spawn("a", [&](Actor& actor) {
      actor.env().Sleep(1ms);
      cleaned.insert(actor.files().Delete("memory://first").has_value());
      ended = true;
    });
    race.Run();
    EXPECT_TRUE(ended) << "the actor is let go while its variables last";
  }));
  EXPECT_THAT(cleaned, ElementsAre(false, true));
}

TEST(ExploreTest, EndlessActorIsAViolationAndIsUnwound) {
  const auto alive = std::make_shared<int>();
  const Verdict verdict = Explore(Without(), [&](Race& race) {
    race.Spawn("endless", [&](Actor& actor) {
      const std::vector<std::shared_ptr<int>> held{alive};
      while (true) actor.env().Sleep(1ms);
    });
    race.Run();
  });
  EXPECT_EQ(verdict.claim, "progress once faults stop");
  EXPECT_THAT(verdict.report, HasSubstr("and 4991 more steps"));
  EXPECT_EQ(alive.use_count(), 1);
}

TEST(ExploreTest, EachActorHasItsOwnUuidsWhoeverElseRuns) {
  const auto uuids = [](const std::vector<std::string>& names) {
    std::vector<std::string> drawn;
    EXPECT_NO_VIOLATION(Explore(Without(), [&](Race& race) {
      for (const std::string& name : names) {
        race.Spawn(name, [&](Actor& actor) { drawn.push_back(actor.env().NewUuid()); });
      }
      race.Run();
    }));
    return drawn;
  };
  const std::vector<std::string> both = uuids({"ab", "ba"});
  EXPECT_NE(both.at(0), both.at(1));
  EXPECT_THAT(uuids({"ba"}), ElementsAre(both[1]));
}

TEST(ExploreTest, TimeCanPassOnEitherSideOfACall) {
  std::set<std::pair<bool, bool>>
      seen;  // Whether time passed during the call, and the file was there.
  EXPECT_NO_VIOLATION(Explore(Without(), [&](Race& race) {
    race.Spawn("timer", [&](Actor& actor) {
      const Time before = actor.env().Now();
      const bool found = actor.files().Read("memory://flag").has_value();
      seen.emplace(actor.env().Now() > before, found);
    });
    race.Spawn("sleeper", [](Actor& actor) {
      actor.env().Sleep(1s);
      EXPECT_OK(actor.files().Create("memory://flag", ""));
    });
    race.Run();
  }));
  EXPECT_EQ(seen.size(), 4);
}

TEST(ExploreTest, InvariantIsTestedThoughNothingIsWritten) {
  const Verdict verdict = Explore(Without(), [](Race& race) {
    race.Spawn("idle", [](Actor& /*actor*/) {});
    race.Always("never", [](Dynamo& /*dynamo*/) { return false; });
    race.Run();
  });
  EXPECT_THAT(verdict.report, HasSubstr("false from the start"));
}

std::string ErrorOf(const Options& options, const std::function<void(Race&)>& scenario) {
  const Verdict verdict = Explore(options, scenario);
  EXPECT_EQ(verdict.kind, Kind::kError);
  return verdict.report;
}

TEST(ExploreTest, MisuseIsAnErrorAndNeverAPass) {
  EXPECT_THAT(ErrorOf(Without(), [](Race& race) { race.Spawn("a", Append("a")); }),
              HasSubstr("did not call Run"));
  EXPECT_THAT(ErrorOf(Without(), [](Race& race) { race.Run(); }), HasSubstr("no actor"));
  EXPECT_THAT(ErrorOf(Without(),
                      [](Race& race) {
                        race.Spawn("a", Append("a"));
                        LostUpdate(race);
                      }),
              HasSubstr("Two actors are called"));
  EXPECT_THAT(ErrorOf(Without(),
                      [](Race& race) {
                        race.Always("writes", [](Dynamo& dynamo) {
                          return !dynamo.DeleteTable({.table = "things"});
                        });
                        LostUpdate(race);
                      }),
              HasSubstr("may only read"));
  const auto fail = [](Dynamo& /*dynamo*/, Files& /*files*/) -> Status { return Invalid("why"); };
  EXPECT_THAT(ErrorOf({.set_up = fail}, LostUpdate), HasSubstr("The set-up failed: why"));
}

TEST(ExploreTest, GoingRoundTheSimulatorIsAnError) {
  Dynamo* kept = nullptr;
  const auto keep = [&kept](Dynamo& dynamo, Files& files) {
    return Fill(*(kept = &dynamo), files);
  };
  EXPECT_THAT(ErrorOf({.set_up = keep},
                      [&](Race& race) {
                        race.Spawn("a", [&](Actor& /*actor*/) { MarksIn(*kept); });
                        race.Run();
                      }),
              HasSubstr("The set-up's Dynamo"));
  EXPECT_THAT(ErrorOf(Without(),
                      [&](Race& race) {
                        race.Spawn("a", [&](Actor& actor) { kept = &actor.dynamo(); });
                        race.Run([&](Dynamo& /*dynamo*/) { EXPECT_FALSE(kept->ListTables({})); });
                      }),
              HasSubstr("outside its body"));
  EXPECT_THAT(ErrorOf(Without(),
                      [](Race& race) {
                        race.Spawn("a", Append("a"));
                        race.Run();
                        race.Require(true, "too late");
                      }),
              HasSubstr("put it in Run's check"));
}

TEST(ExploreTest, ScenarioThatRemembersIsAnError) {
  int runs = 0;
  const auto scenario = [&runs](Race& race) {
    race.Spawn("a", [calls = ++runs < 3 ? 3 : 1](Actor& actor) {
      for (int i = 0; i < calls; ++i) std::ignore = actor.dynamo().ListTables({});
    });
    race.Run();
  };
  EXPECT_THAT(ErrorOf(With(Fault::kThrottle), scenario), HasSubstr("did different things"));
}

TEST(SimulationTest, OperationSpansItsFirstStepToItsLast) {
  const auto step = [](std::string_view actor) {
    return Choice{ChoicePoint::Kind::kNextActor, static_cast<std::uint32_t>(HashOfName(actor))};
  };
  const std::unique_ptr<World> world = World::On(Store::kMemory, CreateCounter);
  StackPool stacks;
  ReplayScheduler scheduler({step("b"), step("a"), step("b"), step("a")});
  Simulation simulation(Must(world->Reset()), scheduler, {}, stacks);
  for (const std::string name : {"a", "b", "makes no call"}) {
    simulation.Spawn(name, [name](WorkloadActor& process) {
      process.BeginOperation();
      if (name.size() == 1) Append(name)(process);
      process.EndOperation();
    });
  }
  simulation.Run(5);
  EXPECT_THAT(simulation.log().operations,
              ElementsAre(testing::FieldsAre(1, 0, 3), testing::FieldsAre(0, 1, 4),
                          testing::FieldsAre(2, 4, 5)));
}

TEST(FiberTest, FinishedFibersStackIsUsedAgain) {
  StackPool stacks;
  std::vector<const void*> frames;
  const auto note_frame = [&] { frames.push_back(__builtin_frame_address(0)); };
  Fiber(stacks, note_frame).Resume();
  Fiber second(stacks, note_frame);
  Fiber third(stacks, note_frame);
  second.Resume();
  third.Resume();
  EXPECT_EQ(frames[0], frames[1]);
  EXPECT_NE(frames[1], frames[2]);
}

class WorldTest : public testing::TestWithParam<Store> {};

TEST_P(WorldTest, EveryRunStartsFromTheSetUp) {
  const std::unique_ptr<World> world = World::On(GetParam(), CreateCounter);
  const Backend first = Must(world->Reset());
  const Time start = first.clock.Now();
  first.clock.Sleep(1h);
  ASSERT_OK(first.engine.DeleteTable({.table = "things"}));
  ASSERT_OK(first.files.Create("memory://second", ""));

  const Backend second = Must(world->Reset());
  EXPECT_EQ(second.clock.Now(), start);
  EXPECT_EQ(MarksIn(second.engine), "");
  EXPECT_OK(second.files.Read("memory://first"));
  EXPECT_TRUE(Fails(second.files.Read("memory://second"), ErrorCode::kFileNotFound));
}

INSTANTIATE_TEST_SUITE_P(Stores, WorldTest, testing::Values(Store::kMemory, Store::kRocksDb));

TEST(SimulationTest, ExhaustiveSearchTriesEachThrottlingError) {
  std::set<std::string> seen;
  EXPECT_NO_VIOLATION(Explore(With(Fault::kThrottle), [&seen](Race& race) {
    race.Spawn("ada", [&seen](Actor& actor) {
      const auto got = actor.dynamo().TransactGetItems(
          {.gets = {{.table = "things", .key = CounterKey()},
                    {.table = "things", .key = {{"id", "other"}}}}});
      if (got) return;
      std::string error(got.error().reasons.empty() ? NameOf(got.error().code) : "");
      for (const CancellationReason& reason : got.error().reasons) error += reason.code + ' ';
      seen.insert(error);
    });
    race.Run();
  }));
  EXPECT_THAT(seen, testing::UnorderedElementsAre("RequestLimitExceeded", "ThrottlingError None ",
                                                  "None ThrottlingError ",
                                                  "ProvisionedThroughputExceeded None ",
                                                  "None ProvisionedThroughputExceeded "));
}

TEST(SimulationTest, AReadCanMissAWriteHoweverManyFollowedIt) {
  const Verdict verdict = Explore(With(Fault::kStaleRead), [](Race& race) {
    race.Spawn("ada", [&race](Actor& actor) {
      Append("a")(actor);
      for (int i = 0; i < 300; ++i)
        EXPECT_OK(actor.dynamo().PutItem({.table = "things", .item = {{"id", std::to_string(i)}}}));
      race.Require(MarksIn(actor.dynamo()) == "a", "she reads her write");
    });
    race.Run();
  });
  EXPECT_EQ(verdict.claim, "she reads her write");
}

}  // namespace
}  // namespace growler::sim

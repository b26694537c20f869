// What a verdict of Explore means when actors wait, retry or work for long.
#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>
#include <tuple>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "growler/simulator_gtest.h"
#include "tests/sim/counter.h"

namespace growler::sim::polling_test {
namespace {

using namespace counter;
using namespace std::chrono_literals;
using testing::HasSubstr;

void Put(Actor& actor, const std::string& id, int value) {
  std::ignore = actor.dynamo().PutItem({.table = "things", .item = {{"id", id}, {"n", value}}});
}

bool Flagged(Actor& actor) { return actor.files().Read("memory://flag").has_value(); }

void Flag(Actor& actor) { std::ignore = actor.files().Create("memory://flag", ""); }

// It goes wrong only if Bob moves between the two reads that follow `first`.
Verdict RaceAfter(const std::function<void(Actor&)>& first) {
  return Explore({.set_up = Fill, .faults = {}}, [&first](Race& race) {
    race.Spawn("alice", [&](Actor& actor) {
      first(actor);
      const bool before = Flagged(actor);
      race.Require(Flagged(actor) == before, "the flag stands still");
    });
    race.Spawn("bob", Flag);
    race.Run();
  });
}

TEST(PollingTest, LongWorkIsNotPolling) {
  const auto work = [](Actor& actor) {
    for (int row = 0; row < 500; ++row) Put(actor, std::to_string(row), row);
  };
  EXPECT_EQ(RaceAfter(work).claim, "the flag stands still");
}

TEST(PollingTest, ReadingOneThingManyTimesIsNotPolling) {
  for (const int times : {3, 4, 5, 40}) {
    const auto reread = [times](Actor& actor) {
      for (int i = 0; i < times; ++i) Flagged(actor);
    };
    EXPECT_EQ(RaceAfter(reread).claim, "the flag stands still") << times;
  }
}

TEST(PollingTest, SleepingManyTimesIsNotPolling) {
  const auto doze = [](Actor& actor) {
    for (int i = 0; i < 9; ++i) actor.env().Sleep(1s);
  };
  EXPECT_EQ(RaceAfter(doze).claim, "the flag stands still");
}

Verdict RaceAFlagWith(const std::function<void(Actor&)>& waiter, const Options& options) {
  return Explore(options, [&waiter](Race& race) {
    race.Spawn("waiter", waiter);
    race.Spawn("setter", Flag);
    race.Run();
  });
}

TEST(PollingTest, TrueWaitEndsClean) {
  for (const Strategy strategy : {Strategy::kRandom, Strategy::kPct, Strategy::kExhaustive}) {
    for (const bool sleeps : {true, false}) {
      const auto wait = [sleeps](Actor& actor) {
        while (!Flagged(actor)) {
          MarksIn(actor.dynamo());
          if (sleeps) actor.env().Sleep(1s);
        }
      };
      EXPECT_NO_VIOLATION(RaceAFlagWith(wait, Without(strategy)));
    }
  }
}

TEST(PollingTest, WaitWhoseRequestsHoldTheTimeEndsClean) {
  const auto wait = [](Actor& actor) {
    while (!Flagged(actor)) {
      const std::string now = std::to_string(actor.env().Now().time_since_epoch().count());
      std::ignore = actor.dynamo().PutItem({.table = "things",
                                            .item = {{"id", "counter"}, {"at", now}},
                                            .condition = "attribute_not_exists(id)"});
      actor.env().Sleep(1s);
    }
  };
  const Verdict verdict = RaceAFlagWith(wait, With(Fault::kLongPause));
  EXPECT_NO_VIOLATION(verdict);
  EXPECT_THAT(verdict.report, HasSubstr("waiter was waiting for another"));
}

TEST(PollingTest, RetriesThatRunOutAreFollowedToTheirEnd) {
  const auto wait = [](Actor& actor) {
    for (int tries = 0; !Flagged(actor); ++tries) {
      if (tries == 20) throw std::runtime_error("it gave up");
      actor.env().Sleep(1s);
    }
  };
  EXPECT_THAT(RaceAFlagWith(wait, Without()).report, HasSubstr("it gave up"));
}

TEST(PollingTest, WaitThatKeepsWritingIsInconclusive) {
  const auto wait = [](Actor& actor) {
    for (int beat = 0; !Flagged(actor); ++beat) Put(actor, "heart", beat);
  };
  const Verdict verdict = RaceAFlagWith(wait, {.set_up = Fill, .faults = {}});
  EXPECT_EQ(verdict.kind, Verdict::Kind::kInconclusive);
  EXPECT_THAT(verdict.report, HasSubstr("waiter neither ended nor settled down to waiting"));
}

// Ada holds a lease while she writes. Bob takes it over once he has seen it unchanged for 10 s.
TEST(PollingTest, LeaseRunsOut) {
  const Verdict verdict = Explore({.set_up = Fill, .faults = {}}, [](Race& race) {
    race.Spawn("ada", [](Actor& actor) {
      EXPECT_OK(actor.files().Create("memory://lease", ""));
      Append("a")(actor);
      Flag(actor);
    });
    race.Spawn("bob", [](Actor& actor) {
      if (!actor.files().Read("memory://lease")) return;
      const Time expiry = actor.env().Now() + 10s;
      while (!Flagged(actor) && actor.env().Now() < expiry) actor.env().Sleep(1s);
      if (MarksIn(actor.dynamo()).empty()) throw std::runtime_error("both hold the lease");
    });
    race.Run();
  });
  EXPECT_THAT(verdict.report, HasSubstr("both hold"));
}

TEST(PollingTest, LongPauseRunsOutALeaseThatIsTooLongToPollThrough) {
  const auto scenario = [](Race& race) {
    race.Spawn("ada", [](Actor& actor) {
      actor.env().Sleep(1ms);
      Flag(actor);
    });
    race.Spawn("bob", [&race](Actor& actor) {
      const Time expiry = actor.env().Now() + 10min;
      while (!Flagged(actor) && actor.env().Now() < expiry) actor.env().Sleep(10ms);
      race.Require(Flagged(actor), "the lease lasts");
    });
    race.Run();
  };
  const Verdict without = Explore(Without(), scenario);
  EXPECT_EQ(without.kind, Verdict::Kind::kInconclusive);
  EXPECT_THAT(without.report, HasSubstr("add the fault long-pause"));
  EXPECT_EQ(Explore(With(Fault::kLongPause), scenario).claim, "the lease lasts");
}

TEST(PollingTest, OthersPollOnWhileOneIsMeantToBeAsleep) {
  const Verdict verdict = Explore(Without(Strategy::kPct), [](Race& race) {
    race.Spawn("slow", [](Actor& actor) {
      actor.env().Sleep(1ms);
      actor.env().Sleep(1h);
      Flag(actor);
    });
    race.Spawn("hasty", [&race](Actor& actor) {
      int polls = 0;
      while (!Flagged(actor) && ++polls < 8) actor.env().Sleep(1s);
      race.Require(polls < 8, "it comes in time");
    });
    race.Run();
  });
  EXPECT_EQ(verdict.claim, "it comes in time");
}

TEST(SearchOrderTest, SingleFaultsComeBeforeTheDeepOrders) {
  Options options = With(Fault::kStaleRead);
  options.max_runs = 30;  // Of 184,756 orders without a fault.
  const Verdict verdict = Explore(options, [](Race& race) {
    for (const std::string name : {"a", "b"}) {
      race.Spawn(name, [&race, name](Actor& actor) {
        for (int n = 0; n < 10; ++n) Put(actor, "shared", name == "a" ? n : -n - 1);
        Put(actor, name, 1);
        const auto own = actor.dynamo().GetItem({.table = "things", .key = {{"id", name}}});
        race.Require(own->item.has_value(), "each reads its own write");
      });
    }
    race.Run();
  });
  EXPECT_EQ(verdict.claim, "each reads its own write") << verdict.report;
}

TEST(SearchOrderTest, SamplingChecksThePlainRunThatItMeasures) {
  Options options = Without(Strategy::kRandom);
  options.max_runs = 1;
  const Verdict verdict = Explore(options, [](Race& race) {
    race.Spawn("a", [](Actor& actor) {
      for (int n = 0; n < 30; ++n) Put(actor, "a", n);
      Flag(actor);
    });
    race.Spawn("b", [&race](Actor& actor) { race.Require(!Flagged(actor), "b is not last"); });
    race.Run();
  });
  EXPECT_EQ(verdict.claim, "b is not last");
}

}  // namespace
}  // namespace growler::sim::polling_test

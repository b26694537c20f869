// What AWS rules out must not happen, whatever faults come together.
#include <chrono>

#include <gmock/gmock.h>

#include "sim/chaos.h"
#include "sim/runtime/virtual_clock.h"
#include "store/memory/memory_storage.h"
#include "tests/sim/litmus.h"
#include "tests/support/results.h"

namespace growler::sim::litmus {
namespace {

using namespace std::chrono_literals;
using enum Fault;
using enum Read;
using testing::Contains;
using testing::ContainsRegex;
using testing::Each;
using testing::Not;

// No outcome matches `forbidden`, and one matches `witness`, to show that the program came close.
void ExpectNever(const Program& program, const char* forbidden, const char* witness,
                 std::size_t max_faults = 2) {
  const Outcomes outcomes = program.Under(Everything(), max_faults);
  const auto is_forbidden = ContainsRegex(forbidden);
  for (const Words& outcome : outcomes) EXPECT_THAT(outcome, Not(is_forbidden));
  EXPECT_THAT(outcomes, Contains(ContainsRegex(witness)));
}

TEST(Never, ATornItem) {
  const UpdateItemRequest both{.table = kTable,
                               .key = KeyOf('a'),
                               .update = "SET n = :n, tag = :t",
                               .values = {{":n", 1}, {":t", "new"}}};
  for (const auto& index : {std::optional<std::string>(), {kGlobalIndex}, {kLocalIndex}}) {
    const auto scan = [&index](Client c) {
      Words word;
      const Page page = c.db.Scan({kTable, index}).value_or(Page());
      for (const Item& item : page.items) {
        word += *item.Find<std::string>("tag") + NumberOf(item);
      }
      return word;
    };
    ExpectNever({{Sends(TransactWriteItemsRequest{{both}}), scan}}, "old1|new0", "new1");
  }
}

TEST(Never, AValueOfACancelledTransaction) {
  const auto read = [](Client c) { return Query(c.db, kEventual); };
  const TransactWriteItemsRequest doomed{{Increment('a'), IncrementIf('b', 7)}};
  ExpectNever({{Sends(doomed), read}, "ab"}, "[ab]1", "cancelled\\(None,ConditionalCheckFailed");
  // Here it is a rival that cancels it, and only until somebody has seen a part.
  const Program rivals{{Sends(IncrementAll("ab")), Sends(IncrementAll("bz")),
                        [](Client c) { return "saw" + Get(c.db, 'a'); }},
                       "a"};
  ExpectNever(rivals, "saw1 => a0|^cancelled.*a1", "^cancelled.* cancelled.*saw0", 1);
}

TEST(Never, AValueOfARefusedWrite) {
  ExpectNever({{Sends(IncrementIf('a', 7)), [](Client c) { return Query(c.db, kEventual); }}, "a"},
              "a1", "^refused");
}

TEST(Never, ALostAcknowledgedWrite) {
  ExpectNever({{Sends(IncrementAll("ab")), Sends(Increment('a'))}, "ab"},
              "ok.*a0|^ok.*b0|ok . ok => a1", "ok . ok => a2b1");
  ExpectNever({{[](Client c) { return BatchPutAll(c.db, "ab", 1); }}, "ab"},
              "^ok(.b)? => a0|^ok(.a)? => a.b0", "^ok.a => a0b1");
}

TEST(Never, AHalfAppliedTransactionAtTheEnd) {
  const auto read = [](Client c) { return Get(c.db, 'a'); };
  ExpectNever({{Sends(IncrementAll("ab")), read}, "ab"}, "a1b0|a0b1|[ab]2", "^timeout . 1 => a1b1");
}

TEST(Never, AConditionOnStaleData) {
  const auto claim = Sends(IncrementIf('a', 0));
  const auto transact = Sends(TransactWriteItemsRequest{{IncrementIf('a', 0), Increment('b')}});
  ExpectNever({{claim, claim}, "a"}, "ok . ok|a2|refused.*a0", "ok . refused");
  ExpectNever({{claim, transact}, "a"}, "ok . ok|a2|refused.*a0", "conflict . ok");
}

TEST(Never, WriteSkewBetweenTransactions) {
  const auto unless = [](char checked, char written) {
    const ConditionCheck check{kTable, KeyOf(checked), "n = :n", {}, {{":n", 0}}};
    return Sends(TransactWriteItemsRequest{{check, Increment(written)}});
  };
  ExpectNever({{unless('a', 'b'), unless('b', 'a')}, "ab"}, "a1b1", "TransactionConflict");
}

TEST(Never, AStaleStrongRead) {
  for (const auto& read : std::vector<std::function<Words(Dynamo&)>>{
           [](Dynamo& db) { return "a" + Get(db, 'a'); },
           [](Dynamo& db) { return Query(db, kStrong); },
           [](Dynamo& db) { return Query(db, kStrong, kLocalIndex); },
           [](Dynamo& db) { return BatchGet(db, "ab", kStrong); },
           [](Dynamo& db) { return TransactGet(db, "ab"); }}) {
    const auto actor = [&read](Client c) {
      return Say({Send(c.db, IncrementAll("ab")), read(c.db)});
    };
    ExpectNever({{actor}}, "^ok .*[ab]0", "^ok .*a1");
  }
}

TEST(Never, AStrongReadThatGoesBackOrMeetsAConflict) {
  const auto twice = [](Client c) { return Say({Get(c.db, 'a'), Get(c.db, 'a')}); };
  ExpectNever({{Sends(IncrementAll("ab")), twice}}, " 1 0$|onflict", " 0 1$");
}

TEST(Never, APartOfATransactionInATransactionalGet) {
  const auto get = [](Client c) { return TransactGet(c.db, "ab"); };
  ExpectNever({{Sends(IncrementAll("ab")), get}}, "a1b0|a0b1", "cancelled\\(None,TransactionConf");
}

TEST(Never, AConflictWithoutATransaction) {
  const auto batch = [](Client c) { return BatchPutAll(c.db, "ab", 5); };
  ExpectNever({{Sends(Increment('a')), Sends(Increment('a'))}}, "onflict", "ok . ok");
  EXPECT_EQ((Program{{Sends(Increment('a')), batch}}.Under({kSlowTransaction, kBatchConflict}, 3)),
            Outcomes{"ok | ok"});
}

TEST(Never, AConflictOnAnotherItem) {
  ExpectNever({{Sends(IncrementAll("ab")), Sends(IncrementAll("z"))}}, "onflict", "ok . ok");
}

TEST(Never, AThrottledOrConflictingWriteApplied) {
  // Without the faults after which the SDK resends, the error is that of the only attempt.
  const Faults faults = AllBut({kServerError, kLostReply, kLateRequest});
  const Outcomes outcomes =
      Program{{Sends(Increment('a')), Sends(IncrementAll("ab"))}, "ab"}.Under(faults, 3);
  EXPECT_THAT(outcomes, Each(Not(ContainsRegex("^(throttled|conflict).*(a2|a1b0)|cancelled.*b1"))));
  EXPECT_THAT(outcomes, Contains("throttled | ok => a1b1"));
  EXPECT_THAT(outcomes, Contains("conflict | ok => a1b1"));
}

TEST(Never, ATokenAppliedTwice) {
  ExpectNever({{Sends(IncrementAll("ab"))}, "ab"}, "[ab][2-9]", "^in-progress => a1b1", 3);
  const auto send = Sends(IncrementAll("a", "token"));
  ExpectNever({{send, send}, "a"}, "a[2-9]|onflict", "ok . ok => a1");
}

TEST(Never, ATokenKeptBeyondTenMinutesOrAcrossCalls) {
  const auto twice = [](const Request& request, Duration pause) {
    const auto actor = [&](Client c) {
      const Words first = Send(c.db, request);
      c.env.Sleep(pause);
      return Say({first, Send(c.db, request)});
    };
    return Program{{actor}, "a"}.Under({kLostReply, kSlowTransaction}, 2);
  };
  EXPECT_EQ(twice(IncrementAll("a", "token"), 9min), Outcomes{"ok ok => a1"});
  EXPECT_EQ(twice(IncrementAll("a", "token"), 10min), Outcomes{"ok ok => a2"});
  EXPECT_EQ(twice(IncrementAll("a"), 0min), Outcomes{"ok ok => a2"});
}

// The replay waits for its first copy, while a third transaction holds an item that this has freed.
TEST(Never, AReplayCancelledAfterItsTokenHasSucceeded) {
  const auto send = Sends(IncrementAll("ab", "token"));
  const Program program{{send, send, Sends(IncrementAll("a"))}};
  const Outcomes outcomes = program.Under({kSlowTransaction}, 2);
  EXPECT_THAT(outcomes, Each(Not(ContainsRegex("cancelled\\(\\)"))));
  EXPECT_THAT(outcomes, Contains("ok | in-progress | ok"));
}

TEST(Never, StalenessOnceFaultsStop) {
  const auto actor = [](Client c) {
    if (!c.db.Call(Increment('a'))) return Words();
    return Say({Get(c.db, 'a', kEventual), Get(c.db, 'a', kEventual), Get(c.db, 'a', kEventual)});
  };
  ExpectNever({{actor}}, "^0 0 0", "^0 0 1");
}

TEST(Never, AReplicaThatSkipsAWriteOfItsPartition) {
  const auto actor = [](Client c) {
    if (!c.db.PutItem({kTable, ItemOf('b', 1)})) return Words();
    if (!c.db.PutItem({kTable, ItemOf('a', 1)})) return Words();
    return Query(c.db, kEventual);
  };
  ExpectNever({{actor}}, "a1b0", "a0b1");
}

TEST(Never, APartOfAnInvalidBatch) {
  ExpectNever({{[](Client c) { return BatchPutAll(c.db, "aba", 1); }}, "ab"}, "^ok|[ab]1",
              "ValidationException");
}

// `serve --chaos` lands a late request only when the next one comes, however long that takes.
TEST(Never, ALateTokenAppliedTwiceAfterAQuietSpellOfTheServer) {
  int landed_late = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    VirtualClock clock;
    bool quiet = false;
    const auto log = [&](const std::string& line) {
      if (quiet && line.find("TransactWriteItems) arrives") != std::string::npos) ++landed_late;
    };
    MemoryStorage storage;
    const auto db = Must(Chaos::Open(storage, clock, 0, {seed, {{kLateRequest}, 1}, 8, log}));
    if (!MakeTable(*db)) continue;
    while (!db->Call(IncrementAll("a", "token"))) continue;
    quiet = true;
    clock.Sleep(1h);
    EXPECT_EQ(Get(*db, 'a'), "1") << seed;
  }
  EXPECT_GT(landed_late, 0);
}

}  // namespace
}  // namespace growler::sim::litmus

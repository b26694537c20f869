// What each fault adds to the outcomes of a program: all of it, and nothing else.
#include <chrono>

#include "tests/sim/litmus.h"

namespace growler::sim::litmus {
namespace {

using namespace std::chrono_literals;
using enum Fault;
using enum Read;

// The program has the outcomes `plain` without faults. `fault` adds `added`, and no other can.
void ExpectOnly(Fault fault, const Program& program, const Outcomes& plain, const Outcomes& added,
                std::size_t max_faults = 1) {
  EXPECT_EQ(program.Under(Everything(), 0), plain);
  EXPECT_EQ(program.Under({fault}, max_faults), plain + added);
  // For the simulated SDK, an outage is a throttle or a 500 that did nothing.
  const Outcomes by_others = program.Under(AllBut({fault, kOutage}));
  for (const Words& outcome : added) EXPECT_FALSE(by_others.contains(outcome)) << outcome;
}

// One actor that makes the writes, and then reads. It says nothing if a write failed.
Program After(const std::vector<Request>& writes, const std::function<Words(Dynamo&)>& read) {
  return {{[=](Client c) -> Words {
    for (const Request& write : writes) {
      if (!c.db.Call(write)) return "";
    }
    return read(c.db);
  }}};
}

UpdateItemRequest Retag(char id) {
  return {.table = kTable, .key = KeyOf(id), .update = "SET tag = :t", .values = {{":t", "new"}}};
}

// The entries of one item in the global index, as in "new0+old0".
Words Tags(Dynamo& db, char id) {
  const auto page = db.Scan({.table = kTable, .index = kGlobalIndex});
  if (!page) return WordFor(page);
  std::multiset<Words> tags;
  for (const Item& item : page->items) {
    if (IdOf(item)[0] == id) tags.insert(*item.Find<std::string>("tag") + NumberOf(item));
  }
  return tags.empty() ? "-" : Say({tags.begin(), tags.end()}, "+");
}

TEST(StaleRead, MissesOwnWritesAndGoesBackInTime) {
  const Program program = After({Increment('a'), Increment('a')}, [](Dynamo& db) {
    return Say({Get(db, 'a', kEventual), Get(db, 'a', kEventual)});
  });
  ExpectOnly(kStaleRead, program, {"2 2"}, {"0 2", "1 2", "2 0", "2 1"});
}

TEST(StaleRead, ShowsADeletedItemAndHidesANewOne) {
  const Program program = After({DeleteItemRequest{kTable, KeyOf('a')}, Increment('c')},
                                [](Dynamo& db) { return BatchGet(db, "ac", kEventual); });
  // Each get of a batch may reach another replica, so "a0c1" needs no prefix.
  ExpectOnly(kStaleRead, program, {"c1"}, {"a0", "-", "a0c1"});
}

TEST(StaleRead, AQuerySeesAPrefixOfItsPartition) {
  const Program program = After({Increment('a'), Increment('b'), Increment('a')},
                                [](Dynamo& db) { return Query(db, kEventual); });
  ExpectOnly(kStaleRead, program, {"a2b1"}, {"a0b0", "a1b0", "a1b1"});
}

TEST(StaleRead, ALocalIndexLagsWithItsPartition) {
  const Program program = After({Increment('a'), Increment('b')},
                                [](Dynamo& db) { return Query(db, kEventual, kLocalIndex); });
  ExpectOnly(kStaleRead, program, {"b1a1"}, {"b0a0", "b0a1"});
}

TEST(StaleRead, PartitionsLagApart) {
  const Program program = After({Increment('a'), Increment('z')}, [](Dynamo& db) {
    const auto page = db.Scan({.table = kTable});
    if (!page) return WordFor(page);
    std::set<Words> items;
    for (const Item& item : page->items) items.insert(WordFor(std::vector{item}));
    return Say({items.begin(), items.end()}, "");
  });
  ExpectOnly(kStaleRead, program, {"a1b0z1"}, {"a0b0z0", "a1b0z0", "a0b0z1"});
}

TEST(StaleRead, ANewTableIsNotReadyUntilItHasBeenSeenReady) {
  const CreateTableRequest create{.table = "fresh",
                                  .attributes = {{"id", ScalarType::kString}},
                                  .key_schema = {{"id", KeyType::kHash}},
                                  .billing_mode = BillingMode::kPayPerRequest};
  const Program program = After({create}, [](Dynamo& db) {
    const auto reply = db.DescribeTable({"fresh"});
    const bool creating = reply && reply->table.status == TableStatus::kCreating;
    return Say(
        {creating ? "creating" : WordFor(reply), Send(db, PutItemRequest{"fresh", {{"id", "x"}}})});
  });
  ExpectOnly(kStaleRead, program, {"ok ok"},
             {"creating ok", "creating ResourceNotFoundException", "ResourceNotFoundException ok",
              "ResourceNotFoundException ResourceNotFoundException"},
             2);
}

TEST(IndexLag, AChangeOfKeyShowsUnderBothKeysOrNeither) {
  const Program program = After({Retag('a')}, [](Dynamo& db) { return Tags(db, 'a'); });
  ExpectOnly(kIndexLag, program, {"new0"}, {"old0", "new0+old0", "-"});
}

TEST(IndexLag, AnEntryChangesInOrderAndReadsGoBackInTime) {
  const Program program = After({Increment('a'), Increment('a')},
                                [](Dynamo& db) { return Say({Tags(db, 'a'), Tags(db, 'a')}); });
  ExpectOnly(kIndexLag, program, {"old2 old2"},
             {"old0 old2", "old1 old2", "old2 old0", "old2 old1"});
}

TEST(IndexLag, ATransactionArrivesGraduallyAndInAnyOrder) {
  const Program program = After({IncrementAll("ab")}, [](Dynamo& db) {
    return WordFor(db.Query({.table = kTable,
                             .index = kGlobalIndex,
                             .key_condition = "tag = :t",
                             .filter = "n > :zero",
                             .values = {{":t", "old"}, {":zero", 0}}}));
  });
  const Outcomes whole = program.Under({});
  EXPECT_EQ(whole.size(), 1);
  ExpectOnly(kIndexLag, program, whole, {"-", "a1", "b1"});
}

TEST(SlowTransaction, TwoGetsSeeAPart) {
  const Program program{
      {Sends(IncrementAll("ab")), [](Client c) { return Say({Get(c.db, 'a'), Get(c.db, 'b')}); }}};
  ExpectOnly(kSlowTransaction, program, {"ok | 0 0", "ok | 0 1", "ok | 1 1"}, {"ok | 1 0"});
}

TEST(SlowTransaction, AStrongQueryOrBatchSeesEitherPart) {
  for (const auto& read : std::vector<std::function<Words(Client)>>{
           [](Client c) { return Query(c.db, kStrong); },
           [](Client c) { return BatchGet(c.db, "ab", kStrong); }}) {
    ExpectOnly(kSlowTransaction, {{Sends(IncrementAll("ab")), read}}, {"ok | a0b0", "ok | a1b1"},
               {"ok | a1b0", "ok | a0b1"});
  }
}

TEST(SlowTransaction, AStrongQueryIsNoSnapshot) {
  const Program program{
      {[](Client c) { return Say({Send(c.db, Increment('a')), Send(c.db, Increment('b'))}); },
       [](Client c) { return Query(c.db, kStrong); }}};
  ExpectOnly(kSlowTransaction, program, {"ok ok | a0b0", "ok ok | a1b0", "ok ok | a1b1"},
             {"ok ok | a0b1"});
}

TEST(SlowTransaction, ABatchOfWritesIsNotAtomic) {
  const Program program{{[](Client c) { return BatchPutAll(c.db, "ab", 1); },
                         [](Client c) { return Query(c.db, kStrong); }}};
  ExpectOnly(kSlowTransaction, program, {"ok | a0b0", "ok | a1b1"}, {"ok | a1b0", "ok | a0b1"});
}

TEST(SlowTransaction, ConflictsWithASingleWrite) {
  ExpectOnly(kSlowTransaction, {{Sends(IncrementAll("ab")), Sends(Increment('b'))}, "ab"},
             {"ok | ok => a1b2"},
             {"ok | conflict => a1b1", "cancelled(None,TransactionConflict) | ok => a0b1"});
}

TEST(SlowTransaction, TwoTransactionsCanBothBeCancelled) {
  const Words left = "cancelled(None,TransactionConflict)";
  const Words right = "cancelled(TransactionConflict,None)";
  ExpectOnly(kSlowTransaction, {{Sends(IncrementAll("ab")), Sends(IncrementAll("bz"))}, "abz"},
             {"ok | ok => a1b2z1"},
             {"ok | " + right + " => a1b1z0", left + " | ok => a0b1z1",
              left + " | " + right + " => a0b0z0"});
}

TEST(SlowTransaction, AnyWriteCancelsATransactionalGet) {
  const auto get = [](Client c) { return TransactGet(c.db, "az"); };
  for (const Request& write : std::vector<Request>{Increment('a'), IncrementAll("ab")}) {
    ExpectOnly(kSlowTransaction, {{Sends(write), get}}, {"ok | a0z0", "ok | a1z0"},
               {"ok | cancelled(TransactionConflict,None)"});
  }
}

TEST(SlowTransaction, ItsTokenIsInProgress) {
  const auto send = Sends(IncrementAll("ab", "token"));
  ExpectOnly(kSlowTransaction, {{send, send}, "ab"}, {"ok | ok => a1b1"},
             {"ok | in-progress => a1b1", "in-progress | ok => a1b1"});
}

TEST(SlowTransaction, EachFurtherConflictCostsAFault) {
  const Program program{{Sends(IncrementAll("ab")), [](Client c) {
                           int conflicts = 0;
                           while (!c.db.Call(Increment('a'))) ++conflicts;
                           return std::to_string(conflicts);
                         }}};
  const auto most = [&](std::size_t max_faults) {
    return *program.Under({kSlowTransaction}, max_faults).rbegin();
  };
  EXPECT_EQ(most(1), "ok | 1");
  EXPECT_EQ(most(2), "ok | 2");
}

TEST(Throttle, RefusesACallAndAppliesNothing) {
  ExpectOnly(kThrottle, {{Sends(Increment('a'))}, "a"}, {"ok => a1"}, {"throttled => a0"});
  ExpectOnly(kThrottle, {{[](Client c) { return Get(c.db, 'a'); }}}, {"0"}, {"throttled"});
  ExpectOnly(kThrottle, {{Sends(IncrementAll("ab"))}, "ab"}, {"ok => a1b1"},
             {"throttled => a0b0", "cancelled(ThrottlingError,None) => a0b0",
              "cancelled(None,ThrottlingError) => a0b0",
              "cancelled(ProvisionedThroughputExceeded,None) => a0b0",
              "cancelled(None,ProvisionedThroughputExceeded) => a0b0"});
}

TEST(Outage, FailsACallInEitherWayAndAppliesNothing) {
  const Program program{{Sends(Increment('a'))}, "a"};
  const Outcomes refused = program.Under({kThrottle}) + program.Under({kServerError});
  const Outcomes outcomes = program.Under({kOutage});
  EXPECT_EQ(outcomes.size(), 3U);
  for (const Words& outcome : outcomes) {
    EXPECT_TRUE(refused.contains(outcome)) << outcome;
    EXPECT_TRUE(outcome == "ok => a1" || outcome.ends_with("=> a0")) << outcome;
  }
}

TEST(Throttle, LeavesAnyPartOfABatchButNeverAll) {
  ExpectOnly(kThrottle, {{[](Client c) { return BatchPutAll(c.db, "abz", 1); }}, "abz"},
             {"ok => a1b1z1"},
             {"throttled => a0b0z0", "ok+a => a0b1z1", "ok+b => a1b0z1", "ok+z => a1b1z0",
              "ok+a+b => a0b0z1", "ok+a+z => a0b1z0", "ok+b+z => a1b0z0"});
  ExpectOnly(kThrottle, {{[](Client c) { return BatchGet(c.db, "ab", kStrong); }}}, {"a0b0"},
             {"throttled", "a0+b", "b0+a"});
}

TEST(ServerError, DidOrDidNotApply) {
  const Program program{{Sends(Increment('a'))}, "a"};
  EXPECT_EQ(program.Under({kServerError}),
            (Outcomes{"ok => a1", "500 => a0", "500 => a1", "ok => a2"}));
  ExpectOnly(kServerError, {{[](Client c) { return Get(c.db, 'a'); }}}, {"0"}, {"500"});
}

TEST(ServerError, AppliesATransactionWhollyOrNotAtAll) {
  ExpectOnly(kServerError, {{Sends(IncrementAll("ab"))}, "ab"}, {"ok => a1b1"},
             {"500 => a0b0", "500 => a1b1"});
}

TEST(ServerError, CutsABatchShortOrHandsItBack) {
  ExpectOnly(kServerError, {{[](Client c) { return BatchPutAll(c.db, "ab", 1); }}, "ab"},
             {"ok => a1b1"},
             {"500 => a0b0", "500 => a1b0", "500 => a0b1", "500 => a1b1", "ok+a+b => a0b0"});
  ExpectOnly(kServerError, {{[](Client c) { return BatchGet(c.db, "a", kStrong); }}}, {"a0"},
             {"500", "-+a"});
}

TEST(LostReply, TheResentWriteAddsTwiceOrRefusesItself) {
  const Program add{{Sends(Increment('a'))}, "a"};
  EXPECT_EQ(add.Under({kLostReply}), (Outcomes{"ok => a1", "ok => a2"}));
  const Program claim{{Sends(IncrementIf('a', 0))}, "a"};
  EXPECT_EQ(claim.Under({kLostReply}), (Outcomes{"ok => a1", "refused => a1"}));
  EXPECT_EQ(claim.Under({kLostReply}, 0), Outcomes{"ok => a1"});
  EXPECT_FALSE(
      claim.Under(AllBut({kLostReply, kLateRequest, kServerError}), 2).contains("refused => a1"));
}

TEST(LostReply, TheSdkMakesFourAttemptsAndReportsTheLast) {
  const Program add{{Sends(Increment('a'))}, "a"};
  EXPECT_EQ(add.Under({kLostReply}, 5),
            (Outcomes{"ok => a1", "ok => a2", "ok => a3", "ok => a4", "timeout => a4"}));
  EXPECT_TRUE(add.Under({kLostReply, kThrottle}, 2).contains("throttled => a1"));
}

TEST(LateRequest, LandsLaterOrNever) {
  const Program program{
      {[](Client c) { return Say({Send(c.db, Increment('a')), Get(c.db, 'a')}); }}, "a"};
  EXPECT_EQ(program.Under({kLateRequest}),
            (Outcomes{"ok 1 => a1", "timeout 0 => a0", "timeout 0 => a1", "timeout 1 => a1",
                      "ok 1 => a2", "ok 2 => a2"}));
}

TEST(LateRequest, OverwritesWhatItsSenderWroteNext) {
  const Program program{{[](Client c) {
                          return Say({Send(c.db, PutItemRequest{kTable, ItemOf('a', 1)}),
                                      Send(c.db, PutItemRequest{kTable, ItemOf('a', 2)})});
                        }},
                        "a"};
  ExpectOnly(kLateRequest, program, {"ok ok => a2"},
             {"ok ok => a1", "timeout ok => a1", "timeout ok => a2", "ok timeout => a1",
              "ok timeout => a2"});
}

TEST(Crash, StopsAnActorBetweenAnyTwoCalls) {
  const Program program{{[](Client c) {
                          return Say({Send(c.db, Increment('a')), Send(c.db, IncrementAll("bz")),
                                      Send(c.db, Increment('a'))});
                        }},
                        "abz"};
  ExpectOnly(kCrash, program, {"ok ok ok => a2b1z1"}, {"dead => a1b0z0", "dead => a1b1z1"});
}

TEST(ClockSkew, SetsOneActorFiveMinutesOffForGood) {
  const auto minutes = [](Client c) {
    const Time first = c.env.Now();
    EXPECT_EQ(c.env.Now(), first);
    return std::to_string(first.time_since_epoch() / 1min);
  };
  const Program program{{minutes}};
  const Words now = *program.Under({}).begin();
  ExpectOnly(kClockSkew, program, {now},
             {std::to_string(std::stoll(now) - 5), std::to_string(std::stoll(now) + 5)}, 2);
}

TEST(BatchConflict, LeavesAHeldItemUnprocessed) {
  const Program program{
      {Sends(IncrementAll("a")), [](Client c) { return BatchPutAll(c.db, "ab", 5); }}, "ab"};
  const Outcomes documented = program.Under({kSlowTransaction}, 2);
  EXPECT_EQ(documented, (Outcomes{"ok | ok => a5b5", "ok | ok => a6b5",
                                  "cancelled(TransactionConflict) | ok => a5b5"}));
  EXPECT_EQ(program.Under({kSlowTransaction, kBatchConflict}, 2),
            documented + Outcomes{"ok | ok+a => a1b5"});
}

TEST(UnprocessedApplied, HandsBackWhatItWrote) {
  ExpectOnly(kUnprocessedApplied, {{[](Client c) { return BatchPutAll(c.db, "ab", 1); }}, "ab"},
             {"ok => a1b1"}, {"ok+a => a1b1", "ok+b => a1b1"});
}

// A transaction fails its condition, which is then made true, and is sent again.
Program SecondTryAfter(Duration pause) {
  return {{[pause](Client c) {
    const TransactWriteItemsRequest request{{IncrementIf('a', 1)}, "token"};
    if (Send(c.db, request) != "cancelled(ConditionalCheckFailed)") return Words();
    if (!c.db.PutItem({kTable, ItemOf('a', 1)})) return Words();
    c.env.Sleep(pause);
    return Send(c.db, request);
  }}};
}

TEST(RememberedCancel, RepeatsACancellationForTenMinutes) {
  ExpectOnly(kRememberedCancel, SecondTryAfter(9min), {"ok"},
             {"cancelled(ConditionalCheckFailed)"});
  EXPECT_EQ(SecondTryAfter(10min).Under({kRememberedCancel}), Outcomes{"ok"});
}

TEST(RememberedCancel, RepeatsThatOfASlowTransaction) {
  const Program program{{[](Client c) {
                           const Request request = IncrementAll("a", "token");
                           return Say({Send(c.db, request), Send(c.db, request)});
                         },
                         Sends(IncrementAll("a"))}};
  // Only a slow transaction can be cancelled together with its rival.
  const Words cancelled = "cancelled(TransactionConflict)";
  const Words outcome = cancelled + " " + cancelled + " | " + cancelled;
  EXPECT_FALSE(program.Under({kSlowTransaction}).contains(outcome));
  EXPECT_TRUE(program.Under({kSlowTransaction, kRememberedCancel}, 2).contains(outcome));
}

}  // namespace
}  // namespace growler::sim::litmus

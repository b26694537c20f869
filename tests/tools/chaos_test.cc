// What happens while a slow transaction of `serve --chaos` is under way.
#include "sim/chaos.h"

#include <functional>
#include <set>
#include <string>
#include <utility>

#include <gtest/gtest.h>

#include "core/base/check.h"
#include "core/wire/wire.h"
#include "store/memory/memory_storage.h"
#include "store/seeded_env.h"
#include "tests/sim/litmus.h"
#include "tests/support/results.h"

namespace growler::sim {
namespace {

using litmus::Get;
using litmus::Words;

constexpr std::uint64_t kSeeds = 40;

// A slow call sleeps between its two halves, which is when the test makes its other calls.
class Interleaver final : public Env {
 public:
  Time Now() override { return seeded_.Now(); }
  std::uint64_t Random() override { return seeded_.Random(); }
  void Sleep(Duration /*duration*/) override {
    if (meanwhile) std::exchange(meanwhile, nullptr)();
  }

  std::function<void()> meanwhile;

 private:
  SeededEnv seeded_{1};
};

class FillingStorage final : public Storage {
 public:
  Result<std::optional<std::string>> Get(std::string_view key) const override {
    return inner_.Get(key);
  }
  Status Scan(const KeyRange& range, Direction direction, const Visitor& visit) const override {
    return inner_.Scan(range, direction, visit);
  }
  [[nodiscard]] std::unique_ptr<StorageReader> Snapshot() const override {
    return inner_.Snapshot();
  }
  Status Write(WriteBatch batch) override {
    if (full) return FailWith(ErrorCode::kIo, "No space left on device");
    return inner_.Write(std::move(batch));
  }

  bool full = false;

 private:
  MemoryStorage inner_;
};

// The items a and b, each with n = 0, behind a fault model whose one fault is a slow call.
struct ChaosServer {
  explicit ChaosServer(std::uint64_t seed) {
    const auto engine = Restart();
    EXPECT_OK(engine->Call(Must(wire::DecodeRequest("DynamoDB_20120810.CreateTable", R"({
      "TableName": "items", "BillingMode": "PAY_PER_REQUEST",
      "StreamSpecification": {"StreamEnabled": true, "StreamViewType": "KEYS_ONLY"},
      "AttributeDefinitions": [{"AttributeName": "part", "AttributeType": "S"},
        {"AttributeName": "id", "AttributeType": "S"}, {"AttributeName": "n", "AttributeType": "N"}],
      "KeySchema": [{"AttributeName": "part", "KeyType": "HASH"},
        {"AttributeName": "id", "KeyType": "RANGE"}],
      "LocalSecondaryIndexes": [{"IndexName": "by-n", "Projection": {"ProjectionType": "ALL"},
        "KeySchema": [{"AttributeName": "part", "KeyType": "HASH"},
          {"AttributeName": "n", "KeyType": "RANGE"}]}]})"))));
    EXPECT_EQ(litmus::BatchPutAll(*engine, "ab", 0), "ok");
    chaos = Must(Chaos::Open(
        storage, env, 0,
        {.seed = seed, .plan = {{Fault::kSlowTransaction}, 1}, .log = [](const std::string&) {}}));
  }

  // What a server would have that was killed now, and started again.
  std::unique_ptr<engine::Engine> Restart() { return Must(engine::Engine::Open(storage, env)); }

  Words IncrementBoth(std::function<void()> meanwhile) {
    env.meanwhile = std::move(meanwhile);
    return litmus::Send(*chaos, litmus::IncrementAll("ab", "token"));
  }

  FillingStorage storage;
  Interleaver env;
  std::unique_ptr<Chaos> chaos;
};

Words Both(Dynamo& db) { return litmus::Say({Get(db, 'a'), Get(db, 'b')}, ""); }

TEST(ChaosTest, AKillKeepsAllOfATransactionOfWhichAPartWasSeen) {
  std::set<Words> outcomes;
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    ChaosServer server(seed);
    const Words reply = server.IncrementBoth([&] {
      const Words seen = Both(*server.chaos);
      const auto restarted = server.Restart();
      outcomes.insert(seen + " kept as " + Both(*restarted));
      if (seen == "00") return;
      EXPECT_EQ(litmus::Send(*restarted, litmus::IncrementAll("ab", "token")), "ok");
      EXPECT_EQ(Both(*restarted), "11") << "the token was not kept";
    });
    EXPECT_EQ(reply + " " + Both(*server.chaos), "ok 11");
  }
  EXPECT_EQ(outcomes,
            (std::set<Words>{"00 kept as 00", "01 kept as 11", "10 kept as 11", "11 kept as 11"}));
}

TEST(ChaosTest, AnIndexShowsAPartOfATransactionToo) {
  std::set<Words> seen;
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    ChaosServer server(seed);
    server.IncrementBoth([&] {
      if (Get(*server.chaos, 'a') == "1")
        seen.insert(litmus::Query(*server.chaos, litmus::Read::kStrong, litmus::kLocalIndex));
    });
  }
  EXPECT_EQ(seen.erase("b0a1"), 1);
  std::erase_if(seen, [](const Words& both) { return both == "a1b1" || both == "b1a1"; });
  EXPECT_EQ(seen, std::set<Words>());
}

TEST(ChaosTest, AWriteConflictsOnlyWithAnItemThatIsStillHeld) {
  std::set<Words> outcomes;
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    ChaosServer server(seed);
    Words writes;
    server.IncrementBoth([&] {
      writes = litmus::Say({litmus::Send(*server.chaos, litmus::Increment('a')),
                            litmus::Send(*server.chaos, litmus::Increment('b'))});
    });
    outcomes.insert(writes + " " + Both(*server.Restart()));
  }
  EXPECT_EQ(outcomes, (std::set<Words>{"conflict conflict 11", "conflict ok 12", "ok conflict 21",
                                       "ok ok 22"}));
}

TEST(ChaosTest, AStreamDoesNotShowAChangeBeforeItsItemDoes) {
  std::set<Words> outcomes;
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    ChaosServer server(seed);
    Dynamo& db = *server.chaos;
    const std::string arn = Must(db.Send(ListStreamsRequest())).streams.at(0).arn;
    const std::string shard =
        Must(db.Send(DescribeStreamRequest{.arn = arn})).stream.shards.at(0).id;
    const auto start = Must(db.Send(GetShardIteratorRequest{arn, shard, IteratorType::kLatest}));
    server.IncrementBoth([&] {
      if (Get(db, 'a') == "0") return;
      const auto page = Must(db.Send(GetRecordsRequest{start.iterator}));
      outcomes.insert(std::to_string(page.records.size()) + " records, " + Both(db));
    });
  }
  EXPECT_EQ(outcomes, std::set<Words>{"2 records, 11"});
}

TEST(ChaosTest, ATransactionThatTheDiskRefusedIsNotAcknowledged) {
  std::set<Words> outcomes;
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    ChaosServer server(seed);
    const Words reply = server.IncrementBoth([&] {
      server.storage.full = true;
      Get(*server.chaos, 'a');
      server.storage.full = false;
    });
    outcomes.insert(reply + " " + Both(*server.Restart()));
  }
  EXPECT_EQ(outcomes, (std::set<Words>{"500 00", "ok 11"}));
}

}  // namespace
}  // namespace growler::sim

#include "sim/simulation.h"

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
#include <gtest/gtest.h>

#include "core/model/check.h"
#include "sim/call_text.h"
#include "sim/world.h"
#include "tests/support/results.h"

namespace growler::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

const Item& CounterKey() {
  static const Item key{{"id", "counter"}};
  return key;
}

Status CreateCounter(Backend backend) {
  GROWLER_RETURN_IF_ERROR(
      backend.dynamo.CreateTable({.table = "things",
                                  .attributes = {{"id", ScalarType::kString}},
                                  .key_schema = {{"id", KeyType::kHash}},
                                  .billing_mode = BillingMode::kPayPerRequest}));
  GROWLER_RETURN_IF_ERROR(
      backend.dynamo.PutItem({.table = "things", .item = {{"id", "counter"}, {"marks", ""}}}));
  return backend.files.Create("memory://first", "");
}

std::string MarksIn(Dynamo& dynamo) {
  const GetItemResponse got = Must(dynamo.GetItem({.table = "things", .key = CounterKey()}));
  return *got.item.value().Find<std::string>("marks");
}

// Reads and then writes, so it can lose another's update.
Simulation::Body Append(const std::string& mark) {
  return [mark](Actor& actor) {
    actor.BeginOperation();
    const std::string marks = MarksIn(actor.dynamo()) + mark;
    EXPECT_OK(
        actor.dynamo().PutItem({.table = "things", .item = {{"id", "counter"}, {"marks", marks}}}));
    actor.EndOperation();
  };
}

class SimulationTest : public testing::Test {
 protected:
  SimulationTest() { world_->StartFrom(CreateCounter); }

  Simulation& Start(Chooser& chooser) {
    simulation_.reset();
    backend_.emplace(Must(world_->Reset()));
    return simulation_.emplace(*backend_, chooser, stacks_);
  }

  Simulation& Start(Choices choices) { return Start(replay_.emplace(std::move(choices))); }

  std::string RaceAppends(Chooser& chooser) {
    Simulation& simulation = Start(chooser);
    simulation.Spawn("a", Append("a"));
    simulation.Spawn("b", Append("b"));
    EXPECT_TRUE(simulation.Run(4));
    return MarksIn(backend().dynamo);
  }

  Backend backend() { return backend_.value(); }
  void Finish() { simulation_.reset(); }

 private:
  std::unique_ptr<World> world_ = World::On(Store::kMemory);
  StackPool stacks_;
  std::optional<ReplayChooser> replay_;
  std::optional<Backend> backend_;
  std::optional<Simulation> simulation_;
};

TEST_F(SimulationTest, RandomChoicesReachEveryInterleavingAndReplayIt) {
  std::set<Choices> schedules;
  std::set<std::string> results;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    RandomChooser random(seed);
    const std::string result = RaceAppends(random);
    ReplayChooser replay(random.choices());
    EXPECT_EQ(RaceAppends(replay), result);
    EXPECT_EQ(replay.Divergence(), std::nullopt);
    schedules.insert(random.choices());
    results.insert(result);
  }
  EXPECT_EQ(schedules.size(), 6);
  EXPECT_THAT(results, ElementsAre("a", "ab", "b", "ba"));
}

TEST_F(SimulationTest, ReplaySaysWhereItLeftTheList) {
  const auto divergence = [&](Choices choices) {
    ReplayChooser replay(std::move(choices));
    RaceAppends(replay);
    return replay.Divergence();
  };
  EXPECT_EQ(divergence({0, 0, 1, 0}), 2);  // Only one actor is left by then.
  EXPECT_EQ(divergence({1}), 1);
  EXPECT_EQ(divergence({0, 0, 0, 0, 0}), 4);
}

TEST_F(SimulationTest, ChooserSeesWhichActorsCanRun) {
  struct Watcher final : Chooser {
    std::size_t Answer(const Question& question) override {
      seen.emplace_back(question.candidates.begin(), question.candidates.end());
      return 0;
    }
    std::vector<std::vector<ActorId>> seen;
  } watcher;
  RaceAppends(watcher);
  EXPECT_EQ(watcher.seen, (std::vector<std::vector<ActorId>>{{0, 1}, {0, 1}, {1}, {1}}));
}

TEST_F(SimulationTest, OperationSpansItsFirstStepToItsLast) {
  Simulation& simulation = Start({1, 0, 1, 0, 0});
  simulation.Spawn("a", Append("a"));
  simulation.Spawn("b", Append("b"));
  simulation.Spawn("makes no call", [](Actor& actor) {
    actor.BeginOperation();
    actor.EndOperation();
  });
  ASSERT_TRUE(simulation.Run(5));
  EXPECT_THAT(simulation.log().operations,
              ElementsAre(testing::FieldsAre(0, 1, 4), testing::FieldsAre(1, 0, 3),
                          testing::FieldsAre(2, 4, 5)));
}

TEST_F(SimulationTest, LongSleeperMayWakeBeforeOthersMove) {
  Simulation& simulation = Start({1, 1, 0});
  const Time start = backend().clock.Now();
  simulation.Spawn("quick", Append("q"));
  simulation.Spawn("sleeper", [](Actor& actor) {
    actor.env().Sleep(1h);
    EXPECT_OK(actor.files().Delete("memory://first"));
  });
  ASSERT_TRUE(simulation.Run(4));
  EXPECT_TRUE(std::holds_alternative<FileCall>(simulation.log().steps[1].call));
  EXPECT_EQ(backend().clock.Now() - start, 1h);
}

TEST_F(SimulationTest, ChooserDecidesWhetherTheClockTicks) {
  Simulation& simulation = Start({0, 1, 0});
  const Time start = backend().clock.Now();
  std::vector<Duration> readings;
  simulation.Spawn("a", [&](Actor& actor) {
    for (int i = 0; i < 3; ++i) readings.push_back(actor.env().Now() - start);
  });
  EXPECT_THAT(readings, ElementsAre(0ms, 1ms, 1ms));
}

TEST_F(SimulationTest, EachActorHasItsOwnUuidsWhoeverElseRuns) {
  const auto uuids = [&](const std::vector<std::string>& names) {
    Simulation& simulation = Start(Choices{});
    std::vector<std::string> drawn;
    for (const std::string& name : names) {
      simulation.Spawn(name, [&](Actor& actor) { drawn.push_back(actor.env().NewUuid()); });
    }
    return drawn;
  };
  const std::vector<std::string> both = uuids({"ab", "ba"});
  EXPECT_NE(both[0], both[1]);
  EXPECT_THAT(uuids({"ba"}), ElementsAre(both[1]));
}

TEST_F(SimulationTest, EndlessActorIsCutOffAndItsCleanUpReachesNothing) {
  struct CleanUp {
    ~CleanUp() { result = files.Delete("memory://first"); }
    Files& files;
    Status& result;
  };
  Status cleaned;
  Simulation& simulation = Start(Choices{});
  simulation.Spawn("endless", [&](Actor& actor) {
    const CleanUp clean_up{actor.files(), cleaned};
    actor.BeginOperation();
    while (true) actor.env().Sleep(1ms);
  });
  EXPECT_FALSE(simulation.Run(10));
  EXPECT_EQ(simulation.log().steps.size(), 10);
  EXPECT_EQ(simulation.log().operations[0].end, std::nullopt);

  Finish();
  EXPECT_TRUE(Fails(cleaned, ErrorCode::kUnreachable));
  EXPECT_OK(backend().files.Read("memory://first"));
}

TEST_F(SimulationTest, ExceptionInAnActorReachesTheCaller) {
  Simulation& simulation = Start(Choices{});
  simulation.Spawn("a", [](Actor& actor) {
    actor.env().Sleep(1ms);
    throw std::runtime_error("from the actor");
  });
  EXPECT_THROW(static_cast<void>(simulation.Run(1)), std::runtime_error);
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
  const std::unique_ptr<World> world = World::On(GetParam());
  world->StartFrom(CreateCounter);
  const Backend first = Must(world->Reset());
  const Time start = first.clock.Now();
  first.clock.Sleep(1h);
  ASSERT_OK(first.dynamo.DeleteTable({.table = "things"}));
  ASSERT_OK(first.files.Create("memory://second", ""));

  const Backend second = Must(world->Reset());
  EXPECT_EQ(second.clock.Now(), start);
  EXPECT_EQ(MarksIn(second.dynamo), "");
  EXPECT_OK(second.files.Read("memory://first"));
  EXPECT_TRUE(Fails(second.files.Read("memory://second"), ErrorCode::kFileNotFound));

  world->StartFrom([](Backend /*backend*/) { return Status(); });
  EXPECT_THAT(Must(Must(world->Reset()).dynamo.ListTables({})).tables, testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Stores, WorldTest, testing::Values(Store::kMemory, Store::kRocksDb));

CallText TextByIds() {
  return CallText({.name_item = [](const Item& item) { return *item.Find<std::string>("id"); },
                   .name_attribute = [](std::string_view name) -> std::string_view {
                     if (name == "id" || name == "noise") return "";
                     return name == "long_name" ? "short" : name;
                   }});
}

TEST(CallTextTest, EqualUuidsAndFilesGetEqualNumbers) {
  VirtualClock env;
  const std::string old_version = env.NewUuid();
  const Item item{{"id", "x"}, {"long_name", "s3://bucket/one"}, {"v", old_version}};
  const UpdateItemRequest update{
      .key = {{"id", "x"}},
      .update = "SET noise = if_not_exists(noise, :n), #v = :new, n = :n REMOVE long_name",
      .condition = "#v = :old",
      .names = {{"#v", "v"}},
      .values = {{":n", 1}, {":new", env.NewUuid()}, {":old", old_version}}};

  CallText text = TextByIds();
  EXPECT_THAT(text.Lines(DynamoCall{GetItemRequest{.key = item}, Response(GetItemResponse{item})}),
              ElementsAre("GetItem x -> {short: f1, v: v1}"));
  EXPECT_THAT(text.Lines(DynamoCall{update, Response(UpdateItemResponse{})}),
              ElementsAre("UpdateItem x SET v = v2, n = 1 REMOVE short if v = v1 -> ok"));
  EXPECT_THAT(text.Lines(FileCall{FileCall::Kind::kRead, "s3://bucket/one"}),
              ElementsAre("read file f1"));
}

TEST(CallTextTest, TransactionHasALineForEachAction) {
  const TransactWriteItemsRequest transaction{
      .actions = {PutItemRequest{.item = {{"id", "x"}, {"n", 1}}},
                  DeleteItemRequest{.key = {{"id", "y"}}, .condition = "attribute_exists(id)"}}};
  const Error error{.code = ErrorCode::kTransactionCanceled,
                    .reasons = {{}, {.code = "ConditionalCheckFailed"}}};
  EXPECT_THAT(
      TextByIds().Lines(DynamoCall{transaction, Failure(error)}),
      ElementsAre(
          "TransactWriteItems -> TransactionCanceledException [None, ConditionalCheckFailed]",
          "  Put x {n: 1}", "  Delete y if attribute_exists(id)"));
}

TEST(CallTextTest, EachItemOfATransactionalReadStandsBesideItsKey) {
  const TransactGetItemsRequest request{.gets = {{.key = {{"id", "x"}}}, {.key = {{"id", "y"}}}}};
  const TransactGetItemsResponse response{.responses = {{}, {Item{{"id", "y"}, {"n", 1}}}}};
  EXPECT_THAT(TextByIds().Lines(DynamoCall{request, Response(response)}),
              ElementsAre("TransactGetItems", "  x -> none", "  y -> {n: 1}"));
}

TEST(CallTextTest, MalformedUpdateIsStillShown) {
  const UpdateItemRequest update{.key = {{"id", "x"}}, .update = "SET a = (:missing, SET"};
  EXPECT_THAT(TextByIds().Lines(DynamoCall{update, Invalid("bad syntax")}),
              ElementsAre("UpdateItem x SET a = (:missing, SET -> ValidationException"));
}

}  // namespace
}  // namespace growler::sim

// Partial-order reduction must reach everything that plain enumeration does.
#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "core/base/check.h"
#include "sim/search/exhaustive.h"
#include "sim/services/dynamodb/dynamo_text.h"
#include "sim/workloads/catalog/checks.h"
#include "sim/workloads/catalog/wording.h"
#include "tests/support/results.h"

namespace growler::sim {
namespace {

using Reduction = ExhaustiveScheduler::Reduction;

struct Enumeration {
  std::set<std::string> results;
  std::uint64_t runs = 0;
};

Enumeration Enumerate(Reduction reduction, const std::function<std::string(Scheduler&)>& run,
                      Shard shard = {}, std::size_t max_faults = 0) {
  Enumeration search;
  ExhaustiveScheduler scheduler(reduction);
  scheduler.RestrictTo(shard, max_faults);
  do {
    search.results.insert(run(scheduler));
    ++search.runs;
  } while (scheduler.Advance());
  EXPECT_FALSE(scheduler.diverged());
  return search;
}

// A small race in which a mutant goes wrong.
struct Exposure {
  std::vector<std::vector<Operation>> scripts;
  FaultPlan plan;
  std::vector<Operation> set_up;  // After the usual one.
  bool enumerable = true;         // Whether plain enumeration is quick.
};

const std::map<std::string_view, Exposure>& Exposures() {
  using enum Verb;
  using enum Fault;
  const Operation commit{kCommitTable, "db.a"};
  const Operation load{kLoadTable, "db.a"};
  const Operation rename{kRenameTable, "db.a", "db.b"};
  const Operation create{kCreateTable, "other.a"};
  const Operation drop_namespace{kDropNamespace, "other"};
  const Operation set{kSetProperty, "db.a"};
  const Operation drop{kDropTable, "db.a"};
  const Operation create_view{kCreateView, "other.a"};
  const Operation both{kAppendToBoth, "other.a", "db.a"};
  const Operation guarded{kGuardedAppend, "other.a", "db.a"};
  static const std::map<std::string_view, Exposure> exposures{
      {"no-version-check", {{{commit}, {commit}}}},
      {"timestamp-version", {{{commit}, {rename}}}},
      {"counter-version", {{{commit}, {rename, {kCreateTable, "db.a"}}}}},
      {"split-rename", {{{rename}, {{kDropTable, "db.a"}}}}},
      {"rename-unchecked", {{{commit}, {rename}}}},
      {"blind-create", {{{create}, {create}}}},
      {"no-epoch", {{{create}, {drop_namespace}}}},
      {"new-token", {{{rename}, {load}}, {{kServerError}, 1}}},
      {"pointer-first", {{{commit}, {load}}}},
      {"lock-without-lease", {{{commit}, {load}}, {{kCrash}, 1}}},
      {"cached-load", {{{commit}, {load, load}}}},
      {"stale-load", {{{{kDropTable, "db.a"}}, {load}}, {{kStaleRead}, 1}}},
      {"plain-loads", {{{rename}, {load, {kLoadTable, "db.b"}}}, {{kSlowTransaction}, 1}}},
      {"index-emptiness", {{{create}, {drop_namespace}}, {{kIndexLag}, 1}}},
      {"no-marker", {{{create}, {drop_namespace}}, {{kSlowTransaction}, 1}}},
      {"self-conflict", {{{commit}, {load}}, {{kLostReply}, 1}}},
      {"error-means-failed", {{{rename}, {load}}, {{kLateRequest}, 1}}},
      {"throttle-means-failed", {{{{kDropTable, "db.a"}}, {load}}, {{kLostReply, kThrottle}, 2}}},
      {"rebase-skipped", {{{set}, {set}}}},
      {"staged-overwrite", {{{{kCreateStaged, "other.a"}}, {create}}}},
      {"split-transaction", {{{both}, {drop}}, {}, {create}, false}},
      {"transaction-unchecked", {{{both}, {set}}, {}, {create}, false}},
      {"write-skew", {{{guarded}, {drop, {kLoadTable, "other.a"}}}, {}, {create}, false}},
      {"view-unchecked",
       {{{{kReplaceView, "other.a"}}, {{kReplaceView, "other.a"}}}, {}, {create_view}, false}},
      {"view-no-epoch", {{{create_view}, {drop_namespace}}}},
      {"views-unseen", {{{create_view}, {create}}}},
      {"views-uncounted", {{{create_view}, {drop_namespace}}}},
  };
  return exposures;
}

// Each result is a verdict, with what every operation returned and what was left.
Enumeration SearchCatalog(const Exposure& exposure, const Mutant* mutant, Reduction reduction) {
  Scenario scenario{.set_up = {{Verb::kCreateNamespace, "db"},
                               {Verb::kCreateTable, "db.a"},
                               {Verb::kCreateNamespace, "other"}}};
  scenario.set_up.insert(scenario.set_up.end(), exposure.set_up.begin(), exposure.set_up.end());
  for (const auto& script : exposure.scripts) {
    scenario.scripts.push_back({scenario.scripts.empty() ? "alice" : "bob", script});
  }
  Runner runner(Store::kMemory, {.mutant = mutant});
  return Enumerate(reduction, [&](Scheduler& scheduler) {
    const CatalogRun run = Must(runner.Run(scenario, exposure.plan, scheduler));
    std::map<ActorId, std::string> returned;
    for (OperationId id = 0; id < run.raced_operations; ++id) {
      returned[run.log.operations[id].actor] +=
          Describe(run.events[id], run.events[id].outcome) + "; ";
    }
    return fmt::format("{}: {}/ {}/ {}", Check(run).value_or(Violation{"clean"}).check, returned[0],
                       returned[1], Describe(run.after));
  });
}

bool IsClean(const Enumeration& search) {
  return std::ranges::all_of(search.results,
                             [](const auto& result) { return result.starts_with("clean"); });
}

class MutantTest : public testing::TestWithParam<std::size_t> {
 protected:
  const Mutant* mutant_ = &Mutants()[GetParam()];
  const Exposure& exposure_ = Exposures().at(mutant_->name);
};

TEST_P(MutantTest, ReductionAndPlainEnumerationGiveTheSameVerdicts) {
  const Enumeration reduced = SearchCatalog(exposure_, mutant_, Reduction::kPartialOrder);
  EXPECT_FALSE(IsClean(reduced));
  if (!exposure_.enumerable) return;
  const Enumeration plain = SearchCatalog(exposure_, mutant_, Reduction::kNone);
  EXPECT_EQ(reduced.results, plain.results);
  EXPECT_LT(reduced.runs, plain.runs);
}

TEST_P(MutantTest, TheRealCatalogIsCleanInTheSameRace) {
  EXPECT_TRUE(IsClean(SearchCatalog(exposure_, nullptr, Reduction::kPartialOrder)));
}

// So it is the race that the simulator finds, and not a catalog that cannot work at all.
TEST_P(MutantTest, OneClientAloneGetsTheRightAnswers) {
  using enum Verb;
  const Scenario alone{.scripts = {{"alice",
                                    {{kCreateNamespace, "db"},
                                     {kCreateTable, "db.a"},
                                     {kCommitTable, "db.a"},
                                     {kRenameTable, "db.a", "db.b"},
                                     {kDropTable, "db.b"},
                                     {kDropNamespace, "db"}}}}};
  ReplayScheduler scheduler;
  const CatalogRun run =
      Must(Runner(Store::kMemory, {.mutant = mutant_}).Run(alone, {}, scheduler));
  EXPECT_EQ(std::ranges::count_if(run.events, &CatalogEvent::succeeded), 7);
}

TEST_P(MutantTest, OneClientAloneSucceedsInItsOwnRace) {
  const Exposure alone{.scripts = {exposure_.scripts.front()}, .set_up = exposure_.set_up};
  // Its pointer dangles for a step even then.
  const bool clean = mutant_->name != "pointer-first";
  EXPECT_EQ(IsClean(SearchCatalog(alone, mutant_, Reduction::kPartialOrder)), clean);
}

INSTANTIATE_TEST_SUITE_P(All, MutantTest, testing::Range<std::size_t>(0, Mutants().size()));

// Hides from the search that the end of one operation comes before the beginning of another.
class TimelessScheduler final : public ExhaustiveScheduler {
 public:
  void Observe(const Footprint& footprint) override {
    Footprint timeless = footprint;
    timeless.ends_operation = false;
    ExhaustiveScheduler::Observe(timeless);
  }
};

TEST(ReductionTest, CachedLoadShowsOnlyThroughRealTimeOrder) {
  const Operation load{Verb::kLoadTable, "db.a"};
  const Scenario scenario{
      .set_up = {{Verb::kCreateNamespace, "db"}, {Verb::kCreateTable, "db.a"}},
      .scripts = {{"alice", {load, load}}, {"bob", {{Verb::kCommitTable, "db.a"}}}}};
  Runner runner(Store::kMemory,
                {.mutant = &*std::ranges::find(Mutants(), "cached-load", &Mutant::name)});
  const auto catches = [&](ExhaustiveScheduler&& scheduler) {
    do {
      if (Check(Must(runner.Run(scenario, {}, scheduler)))) return true;
    } while (scheduler.Advance());
    return false;
  };
  EXPECT_TRUE(catches(ExhaustiveScheduler()));
  EXPECT_FALSE(catches(TimelessScheduler()));
}

Status CreateItems(Backend backend) {
  GROWLER_RETURN_IF_ERROR(backend.engine.CreateTable(
      {.table = "items",
       .attributes = {{"p", ScalarType::kNumber},
                      {"s", ScalarType::kNumber},
                      {"n", ScalarType::kNumber}},
       .key_schema = {{"p", KeyType::kHash}, {"s", KeyType::kRange}},
       .global_indexes = {{.name = "by-n",
                           .key_schema = {{"n", KeyType::kHash}},
                           .projection = {.type = ProjectionType::kAll}}},
       .billing_mode = BillingMode::kPayPerRequest}));
  return {};
}

Request AnyRequest(SplitMix& random) {
  const std::string table = "items";
  const std::uint64_t first = random.Below(3);
  const std::uint64_t second = (first + 1 + random.Below(2)) % 3;
  const auto key = [](std::uint64_t number) { return Item{{"p", number / 2}, {"s", number % 2}}; };
  const auto add = [&](std::uint64_t number) {
    return UpdateItemRequest{
        .table = table, .key = key(number), .update = "ADD n :one", .values = {{":one", 1}}};
  };
  const bool strong = random.Below(2) == 0;
  const std::vector<Request> requests{
      add(first),
      TransactWriteItemsRequest{{add(first), add(second)}},
      TransactWriteItemsRequest{
          {add(first), ConditionCheck{table, key(second), "attribute_not_exists(n)"}}},
      DeleteItemRequest{.table = table, .key = key(first)},
      BatchWriteItemRequest{{{table, {BatchPut{key(first)}, BatchDelete{key(second)}}}}},
      GetItemRequest{.table = table, .key = key(first), .consistent_read = strong},
      TransactGetItemsRequest{{{table, key(first)}, {table, key(second)}}},
      QueryRequest{.table = table,
                   .key_condition = "p = :p",
                   .values = {{":p", 0}},
                   .consistent_read = strong},
      ScanRequest{.table = table,
                  .index = strong ? std::nullopt : std::optional("by-n"),
                  .consistent_read = strong},
  };
  return requests[random.Below(requests.size())];
}

// What each actor was told, and what is left.
std::string RunProgram(const std::vector<std::vector<Request>>& program, const FaultPlan& plan,
                       World& world, StackPool& stacks, Scheduler& scheduler) {
  const Backend backend = Must(world.Reset());
  const DetailedLog no_keys;
  CallText text(PlainVocabulary(no_keys));
  const auto answer = [&text](Dynamo& dynamo, const Request& request) {
    std::string replies;
    const Result<Response> reply = dynamo.Call(request);
    for (const CallLine& part :
         DescribeDynamoCall(text, request, &reply, PendingCall::Phase::kSent))
      replies += part.reply + ';';
    return replies;
  };
  std::vector<std::string> told(program.size());
  Simulation simulation(backend, scheduler, plan, stacks);
  simulation.Pace({.clock_reads_wait = true});
  for (std::size_t i = 0; i < program.size(); ++i) {
    simulation.Spawn(std::to_string(i), [&, i](Actor& actor) {
      for (const Request& request : program[i]) told[i] += answer(actor.dynamo(), request);
      if (!plan.faults.contains(Fault::kLongPause)) return;
      if (i == 0) actor.env().Sleep(Duration(1));
      told[i] += std::to_string(actor.env().Now().time_since_epoch().count());
    });
  }
  simulation.Run(100);
  return fmt::format("{} | {}", fmt::join(told, " | "),
                     answer(backend.engine, ScanRequest{.table = "items"}));
}

TEST(ReductionTest, RandomProgramsGiveTheSameResultsUnderEveryFault) {
  const std::unique_ptr<World> world = World::On(Store::kMemory, CreateItems);
  StackPool stacks;
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SplitMix random(seed);
    std::vector<std::vector<Request>> program(2 + seed % 2);
    for (std::size_t i = 0; i < 3; ++i) program[i % program.size()].push_back(AnyRequest(random));
    // Two faults that compete for the budget, or one of any kind.
    const FaultPlan two{
        {static_cast<Fault>(seed % kFaultCount), static_cast<Fault>(random.Below(3))}, 2};
    for (const FaultPlan& plan : {two, FaultPlan{AllFaults(), 1}}) {
      const auto run = [&](Scheduler& scheduler) {
        return RunProgram(program, plan, *world, stacks, scheduler);
      };
      ASSERT_EQ(Enumerate(Reduction::kPartialOrder, run).results,
                Enumerate(Reduction::kNone, run).results)
          << "seed " << seed;
    }
  }
}

TEST(ReductionTest, ShardsTogetherGiveTheResultsOfTheWholeAndEachDoesLess) {
  constexpr std::uint64_t kShards = 3;
  const std::unique_ptr<World> world = World::On(Store::kMemory, CreateItems);
  StackPool stacks;
  for (const std::size_t max_faults : {0U, 1U, 2U}) {
    std::uint64_t runs_of_wholes = 0;
    std::uint64_t runs_of_shards = 0;
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      SplitMix random(seed);
      std::vector<std::vector<Request>> program(max_faults == 0 ? 3 : 2);
      for (std::size_t i = 0; i < (max_faults == 0 ? 9 : 3); ++i)
        program[i % program.size()].push_back(AnyRequest(random));
      const FaultPlan plan{{Fault::kLostReply, Fault::kStaleRead, Fault::kLateRequest}, max_faults};
      const auto run = [&](Scheduler& scheduler) {
        return RunProgram(program, plan, *world, stacks, scheduler);
      };
      const Enumeration whole = Enumerate(Reduction::kPartialOrder, run);
      std::set<std::string> together;
      for (std::uint64_t index = 0; index < kShards; ++index) {
        Enumeration part = Enumerate(Reduction::kPartialOrder, run, {index, kShards}, max_faults);
        together.merge(part.results);
        runs_of_shards += part.runs;
      }
      ASSERT_EQ(together, whole.results) << "seed " << seed;
      runs_of_wholes += whole.runs;
    }
    EXPECT_LT(runs_of_shards, runs_of_wholes * kShards) << max_faults << " faults";
  }
}

}  // namespace
}  // namespace growler::sim

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/model/check.h"
#include "sim/catalog/campaign.h"
#include "sim/catalog/checks.h"
#include "sim/catalog/model.h"
#include "sim/catalog/report.h"
#include "sim/catalog/runner.h"
#include "tests/support/results.h"

namespace growler::sim {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class ModelTest : public testing::Test {
 protected:
  Outcome Do(Operation operation, Marks base = {}) {
    return CatalogModel::Apply(state_, {std::move(operation), "new", std::move(base)});
  }

  // The error, after checking that nothing changed.
  std::optional<ErrorCode> Refused(Operation operation) {
    const CatalogState before = state_;
    const Outcome outcome = Do(std::move(operation));
    EXPECT_EQ(state_, before);
    return outcome.error;
  }

  CatalogState state_{.namespaces = {{"db", {"old"}}, {"top", {"old"}}, {"top.sub", {"old"}}},
                     .tables = {{"db.a", {"a"}}, {"db.b", {"b"}}}};
};

TEST_F(ModelTest, CommitNeedsTheCurrentBase) {
  EXPECT_EQ(Do({Verb::kCommitTable, "db.a"}, {"a"}), Outcome{});
  EXPECT_EQ(Do({Verb::kCommitTable, "db.a"}, {"a"}).error, ErrorCode::kCommitFailed);
  EXPECT_THAT(Do({Verb::kLoadTable, "db.a"}).values, ElementsAre("a", "new"));
  EXPECT_EQ(Refused({Verb::kCommitTable, "db.c"}), ErrorCode::kNoSuchTable);
}

TEST_F(ModelTest, RenameMovesATableToAFreeNameInANamespace) {
  EXPECT_EQ(Refused({Verb::kRenameTable, "db.c", "db.b"}), ErrorCode::kNoSuchTable);
  EXPECT_EQ(Refused({Verb::kRenameTable, "db.a", "db.b"}), ErrorCode::kAlreadyExists);
  EXPECT_EQ(Refused({Verb::kRenameTable, "db.a", "db.a"}), ErrorCode::kAlreadyExists);
  EXPECT_EQ(Refused({Verb::kRenameTable, "db.a", "none.a"}), ErrorCode::kNoSuchNamespace);
  EXPECT_EQ(Do({Verb::kRenameTable, "db.a", "top.a"}), Outcome{});
  EXPECT_EQ(state_.tables, (CatalogState::Entries{{"db.b", {"b"}}, {"top.a", {"a"}}}));
}

TEST_F(ModelTest, NewThingsNeedAFreeNameAndAParent) {
  EXPECT_EQ(Refused({Verb::kCreateTable, "db.a"}), ErrorCode::kAlreadyExists);
  EXPECT_EQ(Refused({Verb::kRegisterTable, "none.a"}), ErrorCode::kNoSuchNamespace);
  EXPECT_EQ(Refused({Verb::kCreateNamespace, "db"}), ErrorCode::kAlreadyExists);
  EXPECT_EQ(Refused({Verb::kCreateNamespace, "none.sub"}), ErrorCode::kNoSuchNamespace);
  EXPECT_EQ(Do({Verb::kRegisterTable, "db.c"}, {"a"}), Outcome{});
  EXPECT_THAT(state_.tables["db.c"], ElementsAre("a"));
}

TEST_F(ModelTest, OnlyAnEmptyNamespaceCanBeDropped) {
  EXPECT_EQ(Refused({Verb::kDropNamespace, "db"}), ErrorCode::kNamespaceNotEmpty);
  EXPECT_EQ(Refused({Verb::kDropNamespace, "top"}), ErrorCode::kNamespaceNotEmpty);
  EXPECT_EQ(Do({Verb::kDropNamespace, "top.sub"}), Outcome{});
  EXPECT_EQ(Refused({Verb::kLoadNamespace, "top.sub"}), ErrorCode::kNoSuchNamespace);
}

TEST_F(ModelTest, ListingsGiveDirectChildren) {
  EXPECT_THAT(Do({Verb::kListNamespaces}).values, ElementsAre("db", "top"));
  EXPECT_THAT(Do({Verb::kListTables, "db"}).values, ElementsAre("db.a", "db.b"));
  EXPECT_EQ(Refused({Verb::kListTables, "none"}), ErrorCode::kNoSuchNamespace);
}

TEST_F(ModelTest, UpdateSetsOneMarkAndRemovesAnother) {
  EXPECT_THAT(Do({Verb::kUpdateNamespace, "db"}).values, ElementsAre("new", "old"));
  EXPECT_THAT(Do({Verb::kUpdateNamespace, "top", "old"}).values, ElementsAre("new"));
}

Scenario OneCommit() {
  return {.set_up = {{Verb::kCreateNamespace, "db"}, {Verb::kCreateTable, "db.a"}},
          .scripts = {{"alice", {{Verb::kCommitTable, "db.a"}}}}};
}

// Runs OneCommit, with `Answer` in the place of DynamoDB for the commit's write.
template <Result<Response> (*Answer)(Dynamo& next, const Request& request)>
CatalogRun RunWithCommitAnswered() {
  struct Tampering final : Dynamo {
    explicit Tampering(Dynamo& dynamo) : next(dynamo) {}
    Result<Response> Call(const Request& request) override {
      if (std::holds_alternative<UpdateItemRequest>(request)) return Answer(next, request);
      return next.Call(request);
    }
    Dynamo& next;
  };
  const Mutant mutant{.decorate = [](Dynamo& next) -> std::unique_ptr<Dynamo> {
    return std::make_unique<Tampering>(next);
  }};
  ReplayChooser chooser({});
  return Must(Runner(Store::kMemory, &mutant).Run(OneCommit(), chooser));
}

Result<Response> PretendToWrite(Dynamo& /*next*/, const Request& /*request*/) {
  return Response(UpdateItemResponse{});
}

Result<Response> NeverReply(Dynamo& /*next*/, const Request& /*request*/) {
  return Fail(ErrorCode::kNoReply, "no reply");
}

Result<Response> SpinForever(Dynamo& next, const Request& /*request*/) {
  while (true) GROWLER_RETURN_IF_ERROR(next.ListTables({}));
}

TEST(ChecksTest, LostWriteThatNoActorSawIsFoundByReadingBack) {
  const Violation violation = Check(RunWithCommitAnswered<PretendToWrite>()).value();
  EXPECT_EQ(violation.check, "linearizability");
  EXPECT_EQ(violation.explanation[0], "reader's \"load db.a\" returned {setup2},");
  EXPECT_EQ(violation.explanation[1], "but should have returned {alice1, setup2}.");
}

TEST(ChecksTest, UnknownOutcomeNeedsACauseAmongTheSteps) {
  CatalogRun run = RunWithCommitAnswered<NeverReply>();
  EXPECT_EQ(Check(run).value().check, "known outcomes");

  run.log.steps[run.raced_steps - 1].call =
      DynamoCall{UpdateItemRequest{}, Fail(ErrorCode::kNoReply, "no reply")};
  EXPECT_FALSE(Check(run).has_value());
}

TEST(ChecksTest, OperationThatNeverReturnsIsAViolation) {
  const Violation violation = Check(RunWithCommitAnswered<SpinForever>()).value();
  EXPECT_EQ(violation.check, "progress");
  EXPECT_THAT(violation.explanation,
              Contains("alice's \"commit db.a on top of {setup2}\" never returned."));
}

TEST(RunnerTest, SetUpThatFailsIsAnError) {
  ReplayChooser chooser({});
  const Scenario orphan{.set_up = {{Verb::kCreateTable, "none.a"}}};
  EXPECT_TRUE(Fails(Runner(Store::kMemory, nullptr).Run(orphan, chooser),
                    ErrorCode::kInvalidArgument, "could not create none.a"));
}

TEST(RunnerTest, RunIsItsListOfChoices) {
  const Workload& mix = Workloads().back();
  Runner runner(Store::kMemory, nullptr);
  const auto show = [&](Chooser& chooser) {
    const Scenario scenario = mix.choose_scenario(chooser);
    return TextReport({}, {.samples = {{&mix, 0, Must(runner.Run(scenario, chooser))}}});
  };
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    RandomChooser random(seed);
    const std::string shown = show(random);
    ReplayChooser replay(random.choices());
    EXPECT_EQ(show(replay), shown);
    EXPECT_EQ(replay.Divergence(), std::nullopt);
  }
}

CampaignResult Finish(const Campaign& campaign) {
  return Must(RunCampaign(campaign, [](std::uint64_t /*runs*/) { return true; }));
}

TEST(CampaignTest, CatalogIsCleanWhileEveryWorkloadContends) {
  const Campaign campaign{.workloads = Workloads(), .runs = 1003};
  const CampaignResult result = Finish(campaign);
  ASSERT_FALSE(result.failure.has_value()) << TextReport(campaign, result);
  EXPECT_EQ(result.runs, 1003);
  ASSERT_EQ(result.tallies.size(), Workloads().size());
  for (const Tally& tally : result.tallies) {
    SCOPED_TRACE(tally.workload->name);
    EXPECT_GE(tally.runs, 200);
    EXPECT_GT(tally.overlapping_runs, tally.runs / 2);
    EXPECT_LT(tally.overlapping_runs, tally.runs);
    for (const auto& [verb, counts] : tally.outcomes) {
      EXPECT_TRUE(counts.contains(std::nullopt)) << NameOf(verb) << " never succeeded";
    }
  }
  EXPECT_TRUE(result.tallies[0].outcomes.at(Verb::kCommitTable).contains(ErrorCode::kCommitFailed));
  EXPECT_EQ(result.tallies.back().outcomes.size(), static_cast<std::size_t>(Verb::kDropTable) + 1);
}

TEST(CampaignTest, StopsWhenAskedTo) {
  const auto stop = [](std::uint64_t /*runs*/) { return false; };
  EXPECT_EQ(Must(RunCampaign({.workloads = Workloads(), .runs = 1'000'000}, stop)).runs, 100);
}

class MutantTest : public testing::TestWithParam<std::size_t> {
 protected:
  const Mutant* mutant_ = &Mutants()[GetParam()];
};

TEST_P(MutantTest, IsCaughtQuicklyInAShortRunThatItsSeedReplays) {
  const Campaign campaign{.workloads = Workloads(), .mutant = mutant_, .runs = 500};
  const CampaignResult result = Finish(campaign);
  const SeededRun& failure = result.failure.value();
  EXPECT_EQ(failure.violation.value().check, "linearizability");
  EXPECT_LE(failure.run.raced_steps, 15);

  Campaign replay{.workloads = {failure.workload, 1},
                  .mutant = mutant_,
                  .store = Store::kRocksDb,
                  .first_seed = failure.seed};
  EXPECT_EQ(TextReport(replay, Finish(replay)), TextReport(campaign, result));
  replay.mutant = nullptr;
  EXPECT_THAT(TextReport(replay, Finish(replay)), HasSubstr("No violation in 1 run"));
}

// So it is the race that the simulator finds, and not a catalog that cannot work at all.
TEST_P(MutantTest, DoesNoHarmWithoutARace) {
  Runner runner(Store::kMemory, mutant_);
  for (const Workload& workload : Workloads()) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      RandomChooser random(seed);
      ReplayChooser one_after_another({});
      const CatalogRun run = Must(runner.Run(workload.choose_scenario(random), one_after_another));
      EXPECT_FALSE(Check(run).has_value()) << workload.name << ", seed " << seed;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, MutantTest, testing::Range<std::size_t>(0, Mutants().size()));

}  // namespace
}  // namespace growler::sim

// The catalog's model, and the checks that no mutant is the first to fail.
#include "sim/workloads/catalog/checks.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/check.h"
#include "sim/workloads/catalog/mutation.h"
#include "tests/support/results.h"

namespace growler::sim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ModelTest : public testing::Test {
 protected:
  Outcome Do(Operation operation, Marks base = {}, Marks second_base = {}) {
    std::string mark = Appends(operation.verb) ? "new+" : "new";
    const CatalogEvent event{std::move(operation), 0, std::move(mark), std::move(base),
                             std::move(second_base)};
    Outcome outcome = Answer(state_, event);
    if (!outcome.error) Apply(state_, event);
    return outcome;
  }

  std::optional<ErrorCode> Refused(Operation operation) { return Do(std::move(operation)).error; }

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

TEST_F(ModelTest, AppendNeedsTheSameTableAndSnapshotButNotTheSameFile) {
  EXPECT_EQ(Do({Verb::kSetProperty, "db.a"}), Outcome{});
  EXPECT_EQ(Do({Verb::kAppend, "db.a"}, {"b"}).error, ErrorCode::kCommitFailed);
  EXPECT_EQ(Do({Verb::kAppend, "db.a"}, {"a"}), Outcome{});
  EXPECT_EQ(Do({Verb::kAppend, "db.a"}, {"a", "new"}).error, ErrorCode::kCommitFailed);
  EXPECT_THAT(state_.tables["db.a"], ElementsAre("a", "new", "new+"));
}

TEST_F(ModelTest, TransactionNeedsBothTablesAndChangesThoseItWrites) {
  const Operation guarded{Verb::kGuardedAppend, "db.a", "db.b"};
  EXPECT_EQ(Do(guarded, {"a"}, {"b", "gone+"}).error, ErrorCode::kCommitFailed);
  EXPECT_EQ(Do({Verb::kAppendToBoth, "db.a", "db.c"}, {"a"}).error, ErrorCode::kNoSuchTable);
  EXPECT_EQ(Refused({Verb::kCreateBoth, "db.c", "db.b"}), ErrorCode::kCommitFailed);
  EXPECT_EQ(Do(guarded, {"a"}, {"b"}), Outcome{});
  EXPECT_EQ(Do({Verb::kCreateBoth, "db.c", "top.a"}), Outcome{});
  EXPECT_EQ(
      state_.tables,
      (CatalogState::Entries{
          {"db.a", {"a", "new+"}}, {"db.b", {"b"}}, {"db.c", {"new"}}, {"top.a", {"2nd-new"}}}));
}

TEST_F(ModelTest, ViewsShareNamesWithTablesAndFillANamespace) {
  EXPECT_EQ(Refused({Verb::kCreateView, "db.a"}), ErrorCode::kAlreadyExists);
  EXPECT_EQ(Do({Verb::kCreateView, "top.sub.v"}), Outcome{});
  EXPECT_EQ(Refused({Verb::kOverwrite, "top.sub.v"}), ErrorCode::kAlreadyExists);
  EXPECT_EQ(Refused({Verb::kRenameView, "top.sub.v", "db.a"}), ErrorCode::kAlreadyExists);
  EXPECT_EQ(Refused({Verb::kDropTable, "top.sub.v"}), ErrorCode::kNoSuchTable);
  EXPECT_EQ(Refused({Verb::kDropView, "db.a"}), ErrorCode::kNoSuchView);
  EXPECT_EQ(Refused({Verb::kDropNamespace, "top.sub"}), ErrorCode::kNamespaceNotEmpty);
}

using Answerer = Result<Response> (*)(Dynamo& next, const Request& request);

// Lets `Answer` stand in for DynamoDB in requests of one type.
template <typename Typed, Answerer Answer>
class Tampering final : public Mutation {
 public:
  explicit Tampering(Actor& actor) : Mutation(actor), real_(actor.dynamo()) {}

 private:
  Result<Response> Call(const Request& request) override {
    return std::holds_alternative<Typed>(request) ? Answer(real_, request) : real_.Call(request);
  }

  Dynamo& real_;
};

CatalogRun RunAlone(std::vector<Operation> operations, const Mutant* mutant = nullptr) {
  const Scenario scenario{.set_up = {{Verb::kCreateNamespace, "db"}, {Verb::kCreateTable, "db.a"}},
                          .scripts = {{"alice", std::move(operations)}}};
  ReplayScheduler scheduler;
  return Must(Runner(Store::kMemory, {.mutant = mutant}).Run(scenario, {}, scheduler));
}

template <Answerer Answer>
Violation ViolationOfCommit() {
  const Mutant mutant{.mutate = Mutate<Tampering<UpdateItemRequest, Answer>>};
  return Check(RunAlone({{Verb::kCommitTable, "db.a"}}, &mutant)).value();
}

Result<Response> PretendToWrite(Dynamo& /*next*/, const Request& /*request*/) {
  return Response(UpdateItemResponse{});
}

Result<Response> NeverReply(Dynamo& /*next*/, const Request& /*request*/) {
  return Fail(ErrorCode::kNoReply, "no reply");
}

Result<Response> Refuse(Dynamo& /*next*/, const Request& /*request*/) { return Invalid("no"); }

Result<Response> SpinForever(Dynamo& next, const Request& /*request*/) {
  while (true) GROWLER_RETURN_IF_ERROR(next.ListTables({}));
}

Result<Response> WriteTwice(Dynamo& next, const Request& request) {
  GROWLER_RETURN_IF_ERROR(next.Call(request));
  UpdateItemRequest again = std::get<UpdateItemRequest>(request);
  again.values.Set(":v", *again.values.Find(":uv"));
  again.values.Set(":uv", "again");
  return next.Call(again);
}

TEST(ChecksTest, WriteThatNoActorMissedIsMissedAtTheEnd) {
  const Violation violation = ViolationOfCommit<PretendToWrite>();
  EXPECT_EQ(violation.check, "no acknowledged commit is lost");
  EXPECT_EQ(violation.explanation[1], "but no table holds its mark, alice1.");
}

TEST(ChecksTest, NotKnowingAndGivingUpBothNeedAnExcuse) {
  EXPECT_EQ(ViolationOfCommit<NeverReply>().check, "an operation that can finish does");
  EXPECT_EQ(ViolationOfCommit<Refuse>().check, "an operation that can finish does");
}

TEST(ChecksTest, AFailedConditionAloneExcusesNothing) {
  CatalogRun run = RunAlone({{Verb::kCommitTable, "db.a"}});
  run.log.steps.back().error = ErrorCode::kConditionalCheckFailed;
  run.events.back().outcome.reset();
  EXPECT_EQ(Check(run).value().check, "an operation that can finish does");
}

TEST(ChecksTest, OperationThatNeverReturnsIsAViolation) {
  const Violation violation = ViolationOfCommit<SpinForever>();
  EXPECT_EQ(violation.check, "progress once faults stop");
  EXPECT_THAT(violation.explanation, ElementsAre(HasSubstr("alice had still not finished"),
                                                 HasSubstr("clock moves only")));
}

TEST(ChecksTest, CommitMayWriteOnlyOnce) {
  EXPECT_EQ(ViolationOfCommit<WriteTwice>().check, "no commit is applied twice");
}

TEST(ChecksTest, FinalStateMustFollowFromTheResults) {
  CatalogRun run = RunAlone({{Verb::kDropTable, "db.a"}});
  EXPECT_FALSE(Check(run).has_value());
  run.after = run.before;
  EXPECT_THAT(Check(run).value().explanation[1], HasSubstr("should have been: namespace db"));
}

TEST(ChecksTest, TableMayHaveTwoNamesOnlyIfRegistered) {
  const CatalogRun registered = RunAlone({{Verb::kRegisterTable, "db.b", "db.a"}});
  EXPECT_FALSE(Check(registered).has_value());
  CatalogRun later = RunAlone({{Verb::kLoadTable, "db.a"}});
  later.before = later.after = registered.after;
  EXPECT_FALSE(Check(later).has_value());
  CatalogRun run = RunAlone({{Verb::kRenameTable, "db.a", "db.b"}});
  run.after.tables["db.a"] = run.after.tables.at("db.b");
  EXPECT_EQ(Check(run).value().check, "no table has two names");
}

class KeepingFiles final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  Result<Response> Call(const Request& request) override {
    if (IsCommit(request)) return Fail(ErrorCode::kCommitFailed, "no");
    return Mutation::Call(request);
  }
  Status Delete(std::string_view /*url*/) override { return {}; }
};

TEST(ChecksTest, RefusedWriteMustDeleteItsFile) {
  const Mutant mutant{.mutate = Mutate<KeepingFiles>};
  EXPECT_EQ(Check(RunAlone({{Verb::kAppend, "db.a"}}, &mutant)).value().check,
            "a refused write leaves no file");
}

TEST(ChecksTest, TransactionInDoubtMayChangeBothTablesOrNeither) {
  CatalogRun run = RunAlone({{Verb::kCreateBoth, "db.b", "db.c"}});
  run.events.back().outcome.reset();
  run.log.operations.back().end.reset();
  EXPECT_FALSE(Check(run).has_value());
  run.after.tables.erase("db.b");
  EXPECT_EQ(Check(run).value().explanation[1], "and only its second table has the change.");
  run.after.tables.erase("db.c");
  EXPECT_FALSE(Check(run).has_value());
}

TEST(ChecksTest, LaggingListingMayMissOnlyWhatChanged) {
  CatalogRun run = RunAlone({{Verb::kCreateTable, "db.b"}, {Verb::kListTables, "db"}});
  const auto check_of = [&run](std::vector<std::string> listed) {
    run.events.back().outcome.value().values = std::move(listed);
    return Check(run).value_or(Violation()).check;
  };
  EXPECT_THAT(check_of({"db.a"}), HasSubstr("linearizability"));
  run.log.steps.back().anomalies = {Anomaly::kIndexLag};
  EXPECT_EQ(check_of({"db.a"}), "");
  EXPECT_EQ(check_of({"db.b"}), "a listing shows what exists");
  EXPECT_EQ(check_of({"db.a", "db.c"}), "a listing shows what exists");
}

TEST(RunnerTest, SetUpThatFailsIsAnError) {
  ReplayScheduler scheduler;
  const Scenario orphan{.set_up = {{Verb::kCreateTable, "none.a"}}};
  EXPECT_TRUE(Fails(Runner(Store::kMemory, {}).Run(orphan, {}, scheduler),
                    ErrorCode::kInvalidArgument, "could not create none.a"));
}

}  // namespace
}  // namespace growler::sim

// One chosen race or fault at a time. The simulator tries them in combination.
#include "core/base/check.h"
#include "tests/core/catalog/fixture.h"

namespace growler {
namespace {

using namespace std::chrono_literals;
using enum ErrorCode;
using testing::Contains;
using testing::ElementsAre;

constexpr std::string_view kSwap = "UpdateItem";
constexpr std::string_view kTransact = "TransactWriteItems";
constexpr std::string_view kRead = "TransactGetItems";
constexpr int kAlways = 1000;

Failure Conflict() {
  return Failure(Error{.code = kTransactionCanceled, .reasons = {{"TransactionConflict"}}});
}

class ProtocolTest : public CatalogFixture {
 protected:
  using Step = std::function<void()>;

  // `rival` runs just before the next such request arrives.
  void Before(std::string_view operation, const Step& rival, int times = 1) {
    const auto handler = [this, rival](const Request& request) {
      rival();
      return db_.Call(request);
    };
    wire_.On(operation, handler, times);
  }

  // The request lands, its reply is lost, `rival` runs, and an SDK sends it again unseen.
  void Echo(std::string_view operation, const Step& rival = [] {}) {
    wire_.On(operation, [this, rival](const Request& request) {
      Must(db_.Call(request));
      rival();
      return db_.Call(request);
    });
  }

  void Inject(std::string_view operation, ErrorCode code, int times) {
    wire_.On(operation, [code](const Request&) { return Fail(code, "injected"); }, times);
  }

  // Applies the last action of the next transaction, which is the one on the parent. The rest stay
  // pending until someone reads their items, which conflicts once.
  void StallNextEntry(Interceptor& entering) {
    entering.On(kTransact, [this](const Request& request) -> Result<Response> {
      pending_ = std::get<TransactWriteItemsRequest>(request).actions;
      Must(db_.TransactWriteItems({.actions = {pending_.back()}}));
      pending_.pop_back();
      return TransactWriteItemsResponse{};
    });
    const auto read = [this](const Request& request) -> Result<Response> {
      for (const GetItemRequest& get : std::get<TransactGetItemsRequest>(request).gets) {
        if (pending_.empty() || get.key != Key("db.t", "db")) continue;
        Must(db_.TransactWriteItems({.actions = std::exchange(pending_, {})}));
        return Conflict();
      }
      return db_.Call(request);
    };
    wire_.On(kRead, read, kAlways);
  }

  std::vector<TransactAction> pending_;
};

TEST_F(ProtocolTest, ACommitThatLosesFailsAndRemovesOnlyItsOwnFile) {
  for (const int rivals : {1, 3}) {
    const Table base = Create(t_);
    const std::size_t files = AllFiles().size();
    Before(kSwap, [&] { RivalCommits(t_, rivals); });
    EXPECT_TRUE(Fails(Mark(catalog_, base, "mine"), kCommitFailed));
    EXPECT_EQ(AllFiles().size(), files + rivals);
    ASSERT_OK(rival_.DropTable(t_));
  }
}

TEST_F(ProtocolTest, ACommitThatLosesToADropOrARenameKnowsThatItFailed) {
  for (const int rivals : {0, 1, 3}) {
    for (const bool rename : {false, true}) {
      const Table base = Create(t_);
      Before(kSwap, [&] {
        RivalCommits(t_, rivals);
        if (rename) {
          EXPECT_OK(rival_.RenameTable(t_, u_));
        }
        EXPECT_OK(rival_.DropTable(rename ? u_ : t_));
      });
      EXPECT_TRUE(Fails(Mark(catalog_, base, "mine"), kNoSuchTable)) << rivals << " " << rename;
      EXPECT_EQ(Stored("db.t", "db"), Item());
    }
  }
}

TEST_F(ProtocolTest, ACommitOutlastsARenameThereAndBack) {
  const Table base = Create(t_);
  Before(kSwap, [&] {
    EXPECT_OK(rival_.RenameTable(t_, u_));
    EXPECT_OK(rival_.RenameTable(u_, t_));
  });
  const Table mine = Must(Mark(catalog_, base, "mine"));
  EXPECT_EQ(Must(rival_.LoadTable(t_)).metadata_location, mine.metadata_location);
  EXPECT_EQ(AllFiles().size(), 2U);
}

TEST_F(ProtocolTest, ACommitThatMeetsItsOwnEchoSucceeds) {
  const std::vector<Step> meanwhile = {
      [] {},
      [&] { RivalCommits(t_); },
      [&] { RivalCommits(t_, 5); },
      [&] { EXPECT_OK(rival_.DropTable(t_)); },
      [&] {
        RivalCommits(t_, 2);
        EXPECT_OK(rival_.RenameTable(t_, u_));
        Create(t_);
      },
  };
  for (const Step& step : meanwhile) {
    std::ignore = rival_.DropTable(t_);
    const Table base = Create(t_);
    Echo(kSwap, step);
    const Table mine = Must(Mark(catalog_, base, "mine"));
    EXPECT_THAT(AllFiles(), Contains(mine.metadata_location));
  }
}

TEST_F(ProtocolTest, ACommitIsNotFooledByItsBaseBeingRegisteredAgain) {
  for (const int rivals : {0, 1}) {
    const Table base = Create(t_);
    Echo(kSwap, [&] {
      EXPECT_OK(rival_.DropTable(t_));
      Must(rival_.RegisterTable(t_, base.metadata_location));
      RivalCommits(t_, rivals);
    });
    ASSERT_OK(Mark(catalog_, base, "mine"));
    EXPECT_FALSE(Must(rival_.LoadTable(t_)).metadata.properties().contains("mine"));
    ASSERT_OK(rival_.DropTable(t_));
  }
}

TEST_F(ProtocolTest, ACommitWhoseEvidenceIsGoneIsUnknownAndKeepsItsFile) {
  const Table base = Create(t_);
  Echo(kSwap, [&] {
    EXPECT_OK(rival_.DropTable(t_));
    EXPECT_OK(rival_.DropNamespace({"db"}));
  });
  EXPECT_TRUE(Fails(Mark(catalog_, base, "mine"), kOutcomeUnknown));
  EXPECT_EQ(AllFiles().size(), 2U);
}

TEST_F(ProtocolTest, ACommitThatFellOutOfTheLogIsUnknown) {
  const Table base = Must(rival_.CreateTable(
      t_, OneColumn(), {.properties = {{"write.metadata.previous-versions-max", "1"}}}));
  Echo(kSwap, [&] { RivalCommits(t_, 2); });
  EXPECT_TRUE(Fails(Mark(catalog_, base, "mine"), kOutcomeUnknown));
  EXPECT_EQ(AllFiles().size(), 4U);
}

TEST_F(ProtocolTest, EveryOtherWriteThatMeetsItsOwnEchoSucceedsOnce) {
  Echo(kTransact, [&] { EXPECT_OK(rival_.DropNamespace({"a"})); });
  EXPECT_OK(catalog_.CreateNamespace({"a"}));
  EXPECT_TRUE(Fails(rival_.LoadNamespace({"a"}), kNoSuchNamespace));

  Echo(kTransact, [&] { Must(rival_.UpdateNamespace({"db"}, {{{"k", "later"}}})); });
  EXPECT_OK(catalog_.UpdateNamespace({"db"}, {{{"k", "mine"}}}));
  EXPECT_EQ(Must(rival_.LoadNamespace({"db"})).at("k"), "later");

  Echo(kTransact);
  EXPECT_OK(catalog_.CreateTable(t_, OneColumn()));
  Echo(kTransact, [&] { EXPECT_OK(rival_.RenameTable(u_, t_)); });
  EXPECT_OK(catalog_.RenameTable(t_, u_));
  Echo(kTransact, [&] { Create(t_); });
  EXPECT_OK(catalog_.DropTable(t_));
  EXPECT_THAT(Must(rival_.ListTables({"db"})), ElementsAre(t_));
}

TEST_F(ProtocolTest, AnEchoAfterTheTokenExpiredIsUnknown) {
  Echo(kTransact, [&] { env_.Sleep(11min); });
  EXPECT_TRUE(Fails(catalog_.CreateTable(t_, OneColumn()), kOutcomeUnknown));
  EXPECT_OK(rival_.LoadTable(t_));
}

TEST_F(ProtocolTest, ALateCopyOfARefusedCreateCannotLandOnceTheNameIsFreeAgain) {
  std::optional<Request> late;
  const auto delay = [&](const Step& rival) {
    wire_.On(kTransact, [&, rival](const Request& request) {
      late = request;
      rival();
      return Fail(kNoReply, "timed out");
    });
  };
  delay([&] { Create(t_); });
  EXPECT_TRUE(Fails(catalog_.CreateTable(t_, OneColumn()), kAlreadyExists));
  EXPECT_EQ(AllFiles().size(), 1U);
  ASSERT_OK(rival_.DropTable(t_));
  EXPECT_TRUE(Fails(db_.Call(late.value()), kTransactionCanceled));

  delay([&] { EXPECT_OK(rival_.CreateNamespace({"top"})); });
  EXPECT_TRUE(Fails(catalog_.CreateNamespace({"top"}), kAlreadyExists));
  ASSERT_OK(rival_.DropNamespace({"top"}));
  EXPECT_TRUE(Fails(db_.Call(late.value()), kTransactionCanceled));
}

TEST_F(ProtocolTest, RacesThatChangeNothingAreNotSurfaced) {
  Before(kTransact, [&] { Create(u_); });
  ASSERT_OK(catalog_.CreateTable(t_, OneColumn()));
  EXPECT_EQ(AllFiles().size(), 2U);
  Before(kTransact, [&] { RivalCommits(u_); });
  ASSERT_OK(catalog_.DropTable(u_));
  Before(kTransact, [&] { RivalCommits(t_); });
  ASSERT_OK(catalog_.RenameTable(t_, u_));
  EXPECT_TRUE(Must(rival_.LoadTable(u_)).metadata.properties().contains("rival"));
  Before(kTransact, [&] { Must(rival_.UpdateNamespace({"db"}, {{{"a", "1"}}})); });
  EXPECT_EQ(Must(catalog_.UpdateNamespace({"db"}, {{{"b", "2"}}})),
            (Properties{{"a", "1"}, {"b", "2"}}));
}

TEST_F(ProtocolTest, ACreateFollowsADefaultLocationThatChangedUnderIt) {
  Before(kTransact,
         [&] { Must(rival_.UpdateNamespace({"db"}, {{{"default_location", "mem://lake/new"}}})); });
  const Table table = Must(catalog_.CreateTable(t_, OneColumn()));
  EXPECT_EQ(table.metadata.location(), "mem://lake/new/t");
  EXPECT_THAT(AllFiles(), ElementsAre(table.metadata_location));
}

TEST_F(ProtocolTest, NoTableOutlivesItsNamespace) {
  Before(kTransact, [&] { Create(t_); });
  EXPECT_TRUE(Fails(catalog_.DropNamespace({"db"}), kNamespaceNotEmpty));
  ASSERT_OK(rival_.CreateNamespace({"other"}));
  Before(kTransact, [&] { EXPECT_OK(rival_.DropNamespace({"other"})); });
  EXPECT_TRUE(Fails(catalog_.RenameTable(t_, {{"other"}, "t"}), kNoSuchNamespace));
  EXPECT_EQ(Stored("NAMESPACE", "other"), Item());
}

TEST_F(ProtocolTest, DroppingANamespaceWaitsForAHalfAppliedCreate) {
  Interceptor slow(db_);
  StallNextEntry(slow);
  Must(Catalog(slow, files_, env_, {.warehouse = "mem://lake"}).CreateTable(t_, OneColumn()));
  EXPECT_TRUE(Fails(catalog_.DropNamespace({"db"}), kNamespaceNotEmpty));
}

TEST_F(ProtocolTest, AMarkerIsKeptUntilItsCreateIsWhole) {
  Interceptor slow(db_);
  StallNextEntry(slow);
  Must(Catalog(slow, files_, env_, {.warehouse = "mem://lake"}).CreateTable(t_, OneColumn()));
  ASSERT_OK(catalog_.CreateTable(u_, OneColumn()));
  ASSERT_OK(catalog_.DropTable(u_));
  EXPECT_TRUE(Fails(catalog_.DropNamespace({"db"}), kNamespaceNotEmpty));
}

TEST_F(ProtocolTest, ATableThatOnlyTheScanStillShowsDoesNotBlockADrop) {
  wire_.On("Scan", [](const Request&) { return Response(Page{.items = {Key("db.t", "db")}}); });
  EXPECT_OK(catalog_.DropNamespace({"db"}));
}

TEST_F(ProtocolTest, PassingFaultsAreRetried) {
  Table table = Create(t_);
  for (const ErrorCode code :
       {kThrottling, kProvisionedThroughputExceeded, kRequestLimitExceeded, kTransactionConflict,
        kInternalServerError, kNoReply, kUnreachable}) {
    Inject(kSwap, code, 9);
    table = Must(Mark(catalog_, table, "mine"));
  }
  wire_.On(kRead, [](const Request&) { return Conflict(); }, 9);
  EXPECT_EQ(Must(catalog_.LoadTable(t_)).metadata_location, table.metadata_location);
  EXPECT_GT(env_.Now(), SeededEnv::kStart + 1s);
}

TEST_F(ProtocolTest, AWriteWithoutAVerdictIsUnknownUnlessItWasNeverSent) {
  const Table base = Create(t_);
  Inject(kSwap, kUnreachable, kAlways);
  EXPECT_TRUE(Fails(Mark(catalog_, base, "mine"), kUnreachable));
  Inject(kRead, kNoReply, kAlways);
  EXPECT_TRUE(Fails(Mark(catalog_, base, "mine"), kUnreachable));
  EXPECT_EQ(AllFiles().size(), 1U);

  Inject(kSwap, kThrottling, kAlways);
  EXPECT_TRUE(Fails(Mark(catalog_, base, "mine"), kOutcomeUnknown, "injected"));
  Inject(kTransact, kNoReply, kAlways);
  EXPECT_TRUE(Fails(catalog_.CreateTable(u_, OneColumn()), kOutcomeUnknown));
  EXPECT_EQ(AllFiles().size(), 3U);
}

TEST_F(ProtocolTest, AnOperationThatAlwaysLosesGivesUp) {
  Create(t_);
  Before(kTransact, [&] { RivalCommits(t_); }, kAlways);
  EXPECT_TRUE(Fails(catalog_.DropTable(t_), kTransactionConflict, "40 times"));
  EXPECT_OK(rival_.LoadTable(t_));
}

}  // namespace
}  // namespace growler

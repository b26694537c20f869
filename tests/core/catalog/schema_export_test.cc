// The plug-in points, as a user of the library sees them.
#include <map>
#include <memory>

#include "core/base/check.h"
#include "tests/core/catalog/fixture.h"

namespace growler {
namespace {

class ColumnNames final : public SchemaWriter {
 public:
  Result<SchemaText> Write(const std::string& name, const Schema& schema) override {
    return SchemaText{"NAMES", name + ':' + schema.columns().front().name};
  }
};

class ListRegistry final : public SchemaRegistry {
 public:
  [[nodiscard]] std::string name() const override { return "list"; }
  [[nodiscard]] std::string default_writer() const override { return "names"; }
  Result<std::string> Export(const std::string& /*subject*/, const SchemaText& schema,
                             const std::string& version) override {
    if (failure) return Fail(*failure, "Out of order");
    schemas["urn:" + version] = schema;
    return "urn:" + version;
  }
  Status ReportDrop(const std::string& subject) override {
    dropped.push_back(subject);
    return {};
  }
  Result<SchemaText> Find(const std::string& id) override { return schemas.at(id); }
  Result<std::vector<SchemaVersion>> History(const std::string& /*subject*/) override { return {}; }
  Result<std::vector<std::string>> Subjects() override { return {}; }

  std::optional<ErrorCode> failure;
  std::map<std::string, SchemaText> schemas;
  std::vector<std::string> dropped;
};

class SchemaExportTest : public CatalogFixture {
 protected:
  Table CreateExported(Catalog& catalog) {
    return Must(catalog.CreateTable(t_, OneColumn(), {{{"growler.change-detection", "true"}}}));
  }
  static Result<Table> SetVersion(Catalog& catalog, const Table& base, const std::string& version) {
    const PropertyChanges changes{.set = {{"growler.schema.version", version}}};
    return catalog.CommitTable(base, Must(base.metadata.WithProperties(changes)));
  }

  std::shared_ptr<ListRegistry> registry_ = std::make_shared<ListRegistry>();
  Catalog own_{wire_,
               files_,
               env_,
               {.warehouse = "mem://lake",
                .schema_registry = registry_,
                .schema_writers = {{"names", std::make_shared<ColumnNames>()}}}};
};

TEST_F(SchemaExportTest, AUsersWriterAndRegistryAreUsed) {
  const Table table = Must(SetVersion(own_, CreateExported(own_), "v2"));
  EXPECT_EQ(table.schema_id, "urn:v2");
  EXPECT_EQ(Must(rival_.LoadTable(t_)).schema_id, "urn:v2");
  ASSERT_OK(own_.DropTable(t_));
  EXPECT_THAT(registry_->dropped, testing::ElementsAre(testing::StartsWith("db.t-")));
  EXPECT_EQ(Must(own_.LoadSchema("urn:v2")), (SchemaText{"NAMES", "db.t:id"}));
}

TEST_F(SchemaExportTest, ARegistrysErrorNeverPassesForTheCatalogs) {
  const Table table = CreateExported(own_);
  for (const ErrorCode code : {ErrorCode::kNoReply, ErrorCode::kConditionalCheckFailed}) {
    registry_->failure = code;
    const Result<Table> refused = SetVersion(own_, table, "v2");
    ASSERT_FALSE(refused);
    EXPECT_EQ(refused.error().code, ErrorCode::kSchemaRegistryFailed);
    EXPECT_THAT(AllFiles(), testing::ElementsAre(table.metadata_location));
  }
  EXPECT_TRUE(Mark(own_, table, "needs no export"));
}

TEST_F(SchemaExportTest, ALostRaceLeavesOnlyAnUnusedEntry) {
  const Table table = CreateExported(catalog_);
  wire_.On("UpdateItem", [&](const Request& request) {
    RivalCommits(t_);
    return db_.Call(request);
  });
  EXPECT_FALSE(SetVersion(catalog_, table, "lost"));
  EXPECT_EQ(Must(rival_.LoadTable(t_)).schema_id, "1");
  EXPECT_EQ(AllFiles().size(), 2);
  EXPECT_TRUE(rival_.LoadSchema("2-lost"));
}

TEST_F(SchemaExportTest, ADropThatLosesToARenameReportsNothing) {
  CreateExported(own_);
  wire_.On("TransactWriteItems", [&](const Request& request) {
    EXPECT_TRUE(rival_.RenameTable(t_, u_));
    return db_.Call(request);
  });
  EXPECT_FALSE(own_.DropTable(t_));
  EXPECT_THAT(registry_->dropped, testing::IsEmpty());
}

TEST_F(SchemaExportTest, TheEmbeddedRegistryMakesTheTableThatJavasCatalogLacks) {
  Must(db_.DeleteTable({.table = "iceberg-views"}));
  EXPECT_EQ(CreateExported(catalog_).schema_id, "1");
}

}  // namespace
}  // namespace growler

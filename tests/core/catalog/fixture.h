#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "growler/catalog.h"
#include "growler/database.h"
#include "store/memory/memory_files.h"
#include "store/seeded_env.h"
#include "tests/support/results.h"

namespace growler {

inline void PrintTo(const TableName& name, std::ostream* out) { *out << ToString(name); }

// Passes calls on, but for those that a test has asked to handle.
class Interceptor final : public Dynamo {
 public:
  using Handler = std::function<Result<Response>(const Request&)>;

  explicit Interceptor(Dynamo& inner) : inner_(&inner) {}

  // Gives `handler` the next `times` calls of this operation.
  void On(std::string_view operation, Handler handler, int times = 1) {
    operation_ = operation;
    handler_ = std::move(handler);
    times_ = times;
  }

  Result<Response> Call(const Request& request) override {
    calls.push_back(OperationOf(request));
    if (times_ == 0 || calls.back() != operation_) return inner_->Call(request);
    --times_;
    return Handler(handler_)(request);
  }

  std::vector<std::string_view> calls;

 private:
  Dynamo* inner_;
  std::string_view operation_;
  Handler handler_;
  int times_ = 0;
};

// `catalog_` is under test, behind `wire_`. `rival_` shares its data and is never intercepted.
class CatalogFixture : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(rival_.Initialize());
    ASSERT_OK(rival_.CreateNamespace({"db"}));
  }

  static Schema OneColumn() { return Must(Schema::Of({{"id", "long"}})); }
  Table Create(const TableName& name) { return Must(rival_.CreateTable(name, OneColumn())); }

  // Commits a property, by which the commit can be recognised.
  static Result<Table> Mark(Catalog& catalog, const Table& base, const std::string& mark) {
    return catalog.CommitTable(base, Must(base.metadata.WithProperties({.set = {{mark, "x"}}})));
  }
  void RivalCommits(const TableName& name, int times = 1) {
    for (int i = 0; i < times; ++i) Must(Mark(rival_, Must(rival_.LoadTable(name)), "rival"));
  }

  static Item Key(std::string identifier, std::string parent) {
    return {{"identifier", std::move(identifier)}, {"namespace", std::move(parent)}};
  }
  Item Stored(std::string identifier, std::string parent) {
    const Item key = Key(std::move(identifier), std::move(parent));
    return Must(db_.GetItem({.table = "iceberg", .key = key})).item.value_or(Item());
  }
  void Store(Item item) { Must(db_.PutItem({.table = "iceberg", .item = std::move(item)})); }
  void Erase(Item key) { Must(db_.DeleteItem({.table = "iceberg", .key = std::move(key)})); }
  std::vector<std::string> AllFiles() { return Must(files_.List("mem://lake")); }

  const TableName t_{{"db"}, "t"};
  const TableName u_{{"db"}, "u"};
  SeededEnv env_{1};
  MemoryFiles files_;
  Database db_ = Must(Database::Open({.env = &env_}));
  Interceptor wire_{db_};
  Catalog catalog_{wire_, files_, env_, {.warehouse = "mem://lake/"}};
  Catalog rival_{db_, files_, env_, {.warehouse = "mem://lake/"}};
};

}  // namespace growler

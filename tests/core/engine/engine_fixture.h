#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/engine/engine.h"
#include "store/seeded_env.h"
#include "tests/support/back_ends.h"

namespace growler {

inline constexpr ErrorCode kInvalid = ErrorCode::kValidation;

// Keyed by the string "id".
inline CreateTableRequest PlainTable(std::string name) {
  return {.table = std::move(name),
          .attributes = {{"id", ScalarType::kString}},
          .key_schema = {{"id", KeyType::kHash}},
          .billing_mode = BillingMode::kPayPerRequest};
}

// Keyed by the string "pk", and sorted by "sk".
inline CreateTableRequest SortedTable(std::string name, ScalarType sort = ScalarType::kNumber) {
  return {.table = std::move(name),
          .attributes = {{"pk", ScalarType::kString}, {"sk", sort}},
          .key_schema = {{"pk", KeyType::kHash}, {"sk", KeyType::kRange}},
          .billing_mode = BillingMode::kPayPerRequest};
}

// An engine on each back end, with the empty table PlainTable("things").
class EngineTest : public BackEndTest {
 protected:
  EngineTest() {
    Restart();
    Must(db().CreateTable(PlainTable("things")));
  }

  engine::Engine& db() { return *engine_; }
  void Restart() { engine_ = Must(engine::Engine::Open(storage(), env_)); }
  void Advance(Duration duration) { env_.Sleep(duration); }
  Env& env() { return env_; }

  void Put(std::string table, Item item) {
    Must(db().PutItem({std::move(table), std::move(item)}));
  }
  std::optional<Item> Thing(const std::string& id) {
    return Must(db().GetItem({"things", {{"id", id}}})).item;
  }

  // Follows a Query or a Scan through all its pages.
  template <typename Read>
  std::vector<Item> ReadAll(Read request) {
    std::vector<Item> items;
    do {
      const Page page = std::get<Page>(Must(db().Call(request)));
      items.insert(items.end(), page.items.begin(), page.items.end());
      request.exclusive_start_key = page.last_evaluated_key;
    } while (request.exclusive_start_key);
    return items;
  }

  std::size_t StoredRecords() {
    std::size_t count = 0;
    EXPECT_OK(storage().Scan({"", "\xff"}, Direction::kForward,
                             [&count](auto, auto) { return ++count > 0; }));
    return count;
  }

 private:
  SeededEnv env_{1};
  std::unique_ptr<engine::Engine> engine_;
};

}  // namespace growler

// A record that parses and yet lacks a part is an error, and never a failed assertion.

#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "core/engine/storage/key_layout.h"
#include "core/engine/storage/records.h"
#include "tests/core/engine/engine_fixture.h"

namespace growler {
namespace {

class DamagedRecordTest : public EngineTest {
 protected:
  engine::Table Things() { return *db().CurrentSchema()->tables.at("things"); }

  void Store(std::string key, std::string record) {
    WriteBatch batch;
    batch.Put(std::move(key), std::move(record));
    EXPECT_OK(storage().Write(std::move(batch)));
  }
};
ON_BOTH_BACK_ENDS(DamagedRecordTest);

TEST_P(DamagedRecordTest, AnItemWithoutItsKeyFailsTheRequestsThatNeedIt) {
  const engine::Table table = Things();
  const Item key{{"id", "a"}};
  Must(db().Send(
      UpdateTableRequest{.table = "things", .stream = {{true, StreamViewType::kKeysOnly}}}));
  Store(engine::Keyspace{&table}.StoredKey(key), engine::EncodeItemRecord({{"n", 1}}));
  for (const Request& request : std::vector<Request>{ScanRequest{.table = "things", .limit = 1},
                                                     DeleteItemRequest{"things", key},
                                                     CreateBackupRequest{"things", "nightly"}}) {
    const Result<Response> response = db().Call(request);
    ASSERT_FALSE(response);
    EXPECT_EQ(response.error().message, "A stored item lacks its key");
  }
}

TEST_P(DamagedRecordTest, ADefinitionThatLacksAPartIsRefusedAtTheStart) {
  std::vector<engine::Table> damaged(4, Things());
  const engine::Index keyless{.id = 9, .name = "index", .key = {.partition_size = 0}};
  damaged[0].indexes = {keyless};
  damaged[1].vector_indexes = {keyless};
  damaged[2].expiry = keyless;
  damaged[3].backup.emplace();
  for (const engine::Table& table : damaged) {
    Store(engine::PrefixOf(0, engine::RecordKind::kTable) + "things", EncodeTableRecord(table));
    EXPECT_TRUE(Fails(engine::Engine::Open(storage(), env()), ErrorCode::kCorruption, "damaged"));
  }
}

}  // namespace
}  // namespace growler

// The embedded API on both back ends, and bare RocksDB: 10,000 items of 1 KB, in partitions of 50.

#include <cstdint>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "core/base/check.h"
#include "core/base/split_mix.h"
#include "core/engine/storage/key_layout.h"
#include "growler/database.h"
#include "store/os/temporary_directory.h"
#include "store/rocksdb/rocksdb_recovery.h"
#include "store/rocksdb/rocksdb_storage.h"

namespace growler {
namespace {

constexpr std::uint64_t kPartitions = 200;
constexpr std::uint64_t kPartitionItems = 50;
constexpr std::uint64_t kItems = kPartitions * kPartitionItems;
constexpr const char* kTable = "bench";

void SetKey(Item& item, std::uint64_t number) {
  item.Set("pk", std::to_string(number / kPartitionItems));
  item.Set("sk", number % kPartitionItems);
}

Item ItemOf(std::uint64_t number) {
  Item item{{"version", 0}};
  SetKey(item, number);
  for (char name = 'a'; name < 'a' + 10; ++name) item.Set({name}, std::string(100, name));
  return item;
}

Database Filled(const std::string& directory) {
  Database database = Database::Open({.directory = directory}).value();
  GROWLER_CHECK(database.CreateTable(
      {.table = kTable,
       .attributes = {{"pk", ScalarType::kString}, {"sk", ScalarType::kNumber}},
       .key_schema = {{"pk", KeyType::kHash}, {"sk", KeyType::kRange}},
       .billing_mode = BillingMode::kPayPerRequest}));
  for (std::uint64_t i = 0; i < kItems; ++i) GROWLER_CHECK(database.PutItem({kTable, ItemOf(i)}));
  return database;
}

void GetItem(benchmark::State& state, bool on_disk) {
  const TemporaryDirectory directory;
  Database database = Filled(on_disk ? directory.path() : "");
  Request request = GetItemRequest{kTable};
  SplitMix random(1);
  for ([[maybe_unused]] auto iteration : state) {
    SetKey(std::get<GetItemRequest>(request).key, random.Below(kItems));
    GROWLER_CHECK(std::get<GetItemResponse>(database.Call(request).value()).item);
  }
}

void PutItem(benchmark::State& state, bool on_disk) {
  const TemporaryDirectory directory;
  Database database = Filled(on_disk ? directory.path() : "");
  Request request = PutItemRequest{kTable, ItemOf(0)};
  Item& item = std::get<PutItemRequest>(request).item;
  SplitMix random(1);
  std::uint64_t version = 0;
  for ([[maybe_unused]] auto iteration : state) {
    SetKey(item, random.Below(kItems));
    *item.Find("version") = ++version;
    GROWLER_CHECK(database.Call(request));
  }
}

void Query(benchmark::State& state, bool on_disk) {
  const TemporaryDirectory directory;
  Database database = Filled(on_disk ? directory.path() : "");
  SplitMix random(1);
  for ([[maybe_unused]] auto iteration : state) {
    const std::string partition = std::to_string(random.Below(kPartitions));
    const Result<Page> page = database.Query(
        {.table = kTable, .key_condition = "pk = :pk", .values = {{":pk", partition}}});
    GROWLER_CHECK(page.value().items.size() == kPartitionItems);
  }
}

// RocksDB with Growler's options, holding the keys and bytes that Growler stores for the items.
class BareRocksDb {
 public:
  BareRocksDb() {
    const TemporaryDirectory source;
    Filled(source.path());
    const KeyRange items = KeyRange::WithPrefix(PrefixOf(0, engine::RecordKind::kItem));
    GROWLER_CHECK(OpenRocksDbStorageToRead(source.path())
                      .value()
                      ->Scan(items, Direction::kForward, [this](auto key, auto value) {
                        keys_.emplace_back(key);
                        value_ = value;
                        return db_->Put({}, key, value).ok();
                      }));
    GROWLER_CHECK(keys_.size() == kItems);
  }

  bool Get() {
    std::string value;
    return db_->Get({}, keys_[random_.Below(kItems)], &value).ok();
  }
  bool Put() { return db_->Put({}, keys_[random_.Below(kItems)], value_).ok(); }

 private:
  TemporaryDirectory directory_;
  std::unique_ptr<RocksDbRecovery> keeper_ =
      RocksDbRecovery::Open(*rocksdb::Env::Default(), directory_.path(),
                            RocksDbRecovery::Mode::kWritable)
          .value();
  RocksDbRecovery::Lease db_ = keeper_->ForReading().value();
  std::vector<std::string> keys_;
  std::string value_;
  SplitMix random_{1};
};

void Bare(benchmark::State& state, bool (BareRocksDb::*call)()) {
  BareRocksDb db;
  for ([[maybe_unused]] auto iteration : state) GROWLER_CHECK((db.*call)());
}

// A fixed count, so that both sides meet as many flushes.
constexpr int kWrites = 100'000;

BENCHMARK_CAPTURE(GetItem, memory, false);
BENCHMARK_CAPTURE(GetItem, rocksdb, true);
BENCHMARK_CAPTURE(Bare, get, &BareRocksDb::Get);
BENCHMARK_CAPTURE(PutItem, memory, false)->Iterations(kWrites);
BENCHMARK_CAPTURE(PutItem, rocksdb, true)->Iterations(kWrites);
BENCHMARK_CAPTURE(Bare, put, &BareRocksDb::Put)->Iterations(kWrites);
BENCHMARK_CAPTURE(Query, memory, false);
BENCHMARK_CAPTURE(Query, rocksdb, true);

}  // namespace
}  // namespace growler

BENCHMARK_MAIN();

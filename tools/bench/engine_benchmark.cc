// The embedded API on both back ends: 10,000 items of 1 KB, in partitions of 50.

#include <cstdint>
#include <string>

#include <benchmark/benchmark.h>

#include "core/model/check.h"
#include "core/model/split_mix.h"
#include "growler/database.h"
#include "store/temporary_directory.h"

namespace growler {
namespace {

constexpr std::uint64_t kPartitions = 200;
constexpr std::uint64_t kPartitionItems = 50;
constexpr const char* kTable = "bench";

Item KeyOf(std::uint64_t number) {
  return {{"pk", std::to_string(number / kPartitionItems)}, {"sk", number % kPartitionItems}};
}

Item ItemOf(std::uint64_t number, std::uint64_t version) {
  Item item = KeyOf(number);
  item.Set("version", version);
  for (char name = 'a'; name < 'a' + 10; ++name) item.Set({name}, std::string(100, name));
  return item;
}

class FilledDatabase {
 public:
  explicit FilledDatabase(bool on_disk)
      : database_(Database::Open({.directory = on_disk ? directory_.path() : ""}).value()) {
    GROWLER_CHECK(database_.CreateTable(
        {.table = kTable,
         .attributes = {{"pk", ScalarType::kString}, {"sk", ScalarType::kNumber}},
         .key_schema = {{"pk", KeyType::kHash}, {"sk", KeyType::kRange}},
         .billing_mode = BillingMode::kPayPerRequest}));
    for (std::uint64_t i = 0; i < kPartitions * kPartitionItems; ++i) {
      GROWLER_CHECK(database_.PutItem({kTable, ItemOf(i, 0)}));
    }
  }

  Dynamo& dynamo() { return database_; }
  std::uint64_t AnyItem() { return random_.Below(kPartitions * kPartitionItems); }

 private:
  TemporaryDirectory directory_;
  Database database_;
  SplitMix random_{1};
};

void GetItem(benchmark::State& state, bool on_disk) {
  FilledDatabase database(on_disk);
  for ([[maybe_unused]] auto iteration : state) {
    GROWLER_CHECK(database.dynamo().GetItem({kTable, KeyOf(database.AnyItem())}).value().item);
  }
}

void PutItem(benchmark::State& state, bool on_disk) {
  FilledDatabase database(on_disk);
  // A new version each time, since a write that changes nothing is skipped.
  std::uint64_t version = 0;
  for ([[maybe_unused]] auto iteration : state) {
    GROWLER_CHECK(database.dynamo().PutItem({kTable, ItemOf(database.AnyItem(), ++version)}));
  }
}

void Query(benchmark::State& state, bool on_disk) {
  FilledDatabase database(on_disk);
  for ([[maybe_unused]] auto iteration : state) {
    const std::string partition = std::to_string(database.AnyItem() / kPartitionItems);
    const Result<Page> page = database.dynamo().Query(
        {.table = kTable, .key_condition = "pk = :pk", .values = {{":pk", partition}}});
    GROWLER_CHECK(page.value().items.size() == kPartitionItems);
  }
}

BENCHMARK_CAPTURE(GetItem, memory, false);
BENCHMARK_CAPTURE(GetItem, rocksdb, true);
BENCHMARK_CAPTURE(PutItem, memory, false);
BENCHMARK_CAPTURE(PutItem, rocksdb, true);
BENCHMARK_CAPTURE(Query, memory, false);
BENCHMARK_CAPTURE(Query, rocksdb, true);

}  // namespace
}  // namespace growler

BENCHMARK_MAIN();

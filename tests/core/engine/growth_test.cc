// Work must not cost more for all that was done before it. These count steps, and look at no clock.

#include <functional>
#include <map>

#include <rocksdb/perf_context.h>

#include "core/base/split_mix.h"
#include "core/engine/storage/persistent_map.h"
#include "tests/core/engine/engine_fixture.h"

namespace growler {
namespace {

class GrowthTest : public EngineTest {
 protected:
  static CreateTableRequest Streaming(std::string name) {
    CreateTableRequest table = PlainTable(std::move(name));
    table.stream = {true, StreamViewType::kKeysOnly};
    return table;
  }

  void MoveClock(Duration step) {
    Advance(step);
    Must(db().Maintain(engine::Engine::Pace::kAtOnce));
  }

  // RocksDB compares keys for each entry that it passes, and to sort range tombstones.
  static void ExpectLevelCost(const std::function<void(int round)>& run) {
    int round = 0;
    const auto comparisons_until = [&](int last) {
      rocksdb::get_perf_context()->Reset();
      while (round < last) run(round++);
      return rocksdb::get_perf_context()->user_key_comparison_count;
    };
    comparisons_until(10);
    const std::uint64_t early = comparisons_until(30);
    comparisons_until(780);
    // After forty times as many rounds, its skip list alone takes about twice as many.
    EXPECT_LT(comparisons_until(800), 8 * early);
  }
};

INSTANTIATE_TEST_SUITE_P(, GrowthTest, testing::Values(BackEnd::kRocksDb),
                         testing::PrintToStringParamName());

TEST_P(GrowthTest, TrimmingAStream) {
  Must(db().CreateTable(Streaming("log")));
  ExpectLevelCost([this](int round) {
    Put("log", {{"id", "a"}, {"round", round}});
    MoveClock(std::chrono::hours(25));
  });
  EXPECT_LT(StoredRecords(), 10U);
}

TEST_P(GrowthTest, CreatingAndDroppingTables) {
  ExpectLevelCost([this](int /*round*/) {
    Must(db().CreateTable(PlainTable("brief")));
    Put("brief", {{"id", "a"}});
    Must(db().DeleteTable({"brief"}));
  });
}

TEST_P(GrowthTest, MovingTheClockBesideClosedStreams) {
  ExpectLevelCost([this](int round) {
    const std::string name = "brief" + std::to_string(round);
    Must(db().CreateTable(Streaming(name)));
    Must(db().DeleteTable({name}));
    MoveClock(std::chrono::seconds(1));
  });
  MoveClock(std::chrono::hours(24));
  EXPECT_LT(StoredRecords(), 10U);
}

TEST_P(GrowthTest, ForgettingTokens) {
  ExpectLevelCost([this](int round) {
    TransactWriteItemsRequest request{{PutItemRequest{"things", {{"id", "a"}}}}};
    request.token = std::to_string(round);
    Must(db().TransactWriteItems(request));
    Advance(std::chrono::minutes(11));
  });
  EXPECT_LT(StoredRecords(), 10U);
}

TEST_P(GrowthTest, ANewTableCopiesNothingOfTheOthers) {
  for (int i = 0; i < 100; ++i) Must(db().CreateTable(PlainTable("table" + std::to_string(i))));
  const auto before = db().CurrentSchema();
  Must(db().CreateTable(PlainTable("another")));
  const auto after = db().CurrentSchema();
  int shared = 0;
  for (const auto& entry : before->tables)
    shared += &*after->tables.find(entry.first) == &entry ? 1 : 0;
  EXPECT_EQ(shared, 101);
}

struct CountedKey {
  int value;
  int* comparisons;

  std::strong_ordering operator<=>(const CountedKey& other) const {
    ++*comparisons;
    return value <=> other.value;
  }
};

TEST(PersistentMap, StaysBalancedWhateverTheOrderOfItsKeys) {
  const auto rising = [](int i) { return i; };
  const auto falling = [](int i) { return -i; };
  const auto inward = [](int i) { return i % 2 == 0 ? i : 10'000 - i; };
  for (const auto key_of : {+rising, +falling, +inward}) {
    engine::PersistentMap<CountedKey, int> map;
    int comparisons = 0;
    for (int i = 0; i < 1000; ++i) {
      comparisons = 0;
      map.insert_or_assign({key_of(i), &comparisons}, i);
      ASSERT_LE(comparisons, 14);  // The greatest height of such a tree.
    }
  }
}

TEST(PersistentMap, EachCopyAgreesWithAStandardMap) {
  using Entries = std::vector<std::pair<std::uint64_t, int>>;
  SplitMix random(1);
  engine::PersistentMap<std::uint64_t, int> map;
  std::map<std::uint64_t, int> model;
  std::vector<std::pair<decltype(map), Entries>> copies;
  for (int step = 0; step < 2000; ++step) {
    const std::uint64_t key = random.Below(100);
    ASSERT_EQ(map.contains(key), model.contains(key));
    const auto above = map.upper_bound(key);
    ASSERT_EQ(above == map.end(), model.upper_bound(key) == model.end());
    if (above != map.end()) {
      ASSERT_EQ(above->first, model.upper_bound(key)->first);
    }
    if (random.Below(2) == 0) {
      map.insert_or_assign(key, model[key] = step);
    } else {
      map.erase(key);
      model.erase(key);
    }
    copies.emplace_back(map, Entries(model.begin(), model.end()));
  }
  for (const auto& [copy, expected] : copies) {
    Entries found;
    for (const auto& entry : copy) found.push_back(entry);
    ASSERT_EQ(found, expected);
  }
}

}  // namespace
}  // namespace growler

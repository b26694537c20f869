// Trees of several levels. The contract test of Storage has too few keys for those.

#include "store/memory/memory_tree.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "core/base/split_mix.h"
#include "store/memory/memory_storage.h"

namespace growler {
namespace {

class TreeAndMap {
 public:
  // Some differ in their first bytes, some only far on, and some only in their trailing zeros.
  static std::string AnyKey(SplitMix& random) {
    std::string key(random.Below(3) * 22, 'k');
    key += std::to_string(random.Below(1000));
    return key.append(random.Below(3), random.Below(2) == 0 ? '\0' : '\xff');
  }

  void Change(SplitMix& random, std::uint64_t puts_in_ten) {
    const std::string key = AnyKey(random);
    if (random.Below(1000) == 0) {
      const std::string end = random.Below(8) == 0 ? AnyKey(random) : key + '\xff';
      tree.EraseRange(key, end);
      if (key < end) map_.erase(map_.lower_bound(key), map_.lower_bound(end));
    } else if (random.Below(10) < puts_in_ten) {
      tree.Put(key, map_[key] = std::to_string(random.Next()));
    } else {
      tree.Erase(key);
      map_.erase(key);
    }
  }

  void ExpectSame(SplitMix& random) const {
    for (int i = 0; i < 100; ++i) {
      const std::string key = AnyKey(random);
      const auto found = map_.find(key);
      ASSERT_EQ(tree.Find(key), found == map_.end() ? std::nullopt : std::optional(found->second));
    }
    for (const KeyRange& range : {KeyRange{"", "z"}, KeyRange{AnyKey(random), AnyKey(random)}}) {
      Pairs expected;
      if (range.begin < range.end)
        expected.assign(map_.lower_bound(range.begin), map_.lower_bound(range.end));
      ASSERT_EQ(Walked(range, Direction::kForward, SIZE_MAX), expected);
      std::ranges::reverse(expected);
      expected.resize(std::min<std::size_t>(expected.size(), 40));
      ASSERT_EQ(Walked(range, Direction::kBackward, 40), expected);
    }
  }

  MemoryTree tree;

 private:
  using Pairs = std::vector<std::pair<std::string, std::string>>;

  [[nodiscard]] Pairs Walked(const KeyRange& range, Direction direction, std::size_t most) const {
    Pairs pairs;
    tree.Walk(range, direction, [&](std::string_view key, std::string_view value) {
      pairs.emplace_back(key, value);
      return pairs.size() < most;
    });
    return pairs;
  }

  std::map<std::string, std::string> map_;
};

TEST(MemoryTree, ItAndItsCopiesBehaveAsMapsWhileTheyGrowAndShrink) {
  SplitMix random(3);
  std::vector<TreeAndMap> copies(3);
  std::size_t greatest_height = 0;
  for (int round = 0; round < 36 && !HasFailure(); ++round) {
    TreeAndMap& changed = copies[random.Below(copies.size())];
    for (int i = 0; i < 2000; ++i) changed.Change(random, round < 20 ? 9 : 0);
    greatest_height = std::max(greatest_height, changed.tree.height());
    for (const TreeAndMap& each : copies) each.ExpectSame(random);
    copies[random.Below(copies.size())] = TreeAndMap(changed);
  }
  EXPECT_GE(greatest_height, 4U);
}

TEST(MemoryTree, LosesItsLevelsWithItsKeys) {
  MemoryTree tree;
  for (int i = 1000; i < 3000; ++i) tree.Put(std::to_string(i), "");
  tree.EraseRange("1001", "3");
  EXPECT_EQ(tree.height(), 1U);
  tree.Erase("1000");
  EXPECT_EQ(tree, MemoryTree());
}

TEST(MemoryStorage, ALargeRangeIsGoneAtOnceAndStaysInASnapshot) {
  MemoryStorage storage;
  WriteBatch puts;
  for (int i = 100'000; i < 170'000; ++i) puts.Put(std::to_string(i), "value");
  ASSERT_TRUE(storage.Write(std::move(puts)));
  const auto snapshot = storage.Snapshot();
  WriteBatch drop;
  drop.DeleteRange({"100001", "169999"});
  ASSERT_TRUE(storage.Write(std::move(drop)));
  std::vector<std::string> left;
  ASSERT_TRUE(storage.Scan({"1", "2"}, Direction::kForward, [&left](auto key, auto /*value*/) {
    left.emplace_back(key);
    return true;
  }));
  EXPECT_EQ(left, (std::vector<std::string>{"100000", "169999"}));
  EXPECT_EQ(snapshot->Get("150000").value(), "value");
}

}  // namespace
}  // namespace growler

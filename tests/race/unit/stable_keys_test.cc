#include "tools/race/run/stable_keys.h"

#include <cstdint>
#include <string>

#include <gtest/gtest.h>

#include "core/base/split_mix.h"
#include "core/engine/storage/key_layout.h"
#include "sim/runtime/fault_injector.h"

namespace growler::race {
namespace {

std::string KeyIn(std::uint64_t table, const std::string& key) {
  return engine::PrefixOf(0, engine::RecordKind::kItem, table) + key;
}

// Two runs have both touched "a" and "b" of table 1, and scanned what starts with "a".
StableKeys KeysOfTwoRuns() {
  const KeyRange scanned = KeyRange::WithPrefix(KeyIn(1, "a"));
  return {{{KeyIn(1, "a"), KeyIn(1, "x")}, {scanned}, {KeyIn(1, "b")}},
          {{KeyIn(1, "b"), KeyIn(1, "y")}, {scanned}, {KeyIn(1, "a")}}};
}

bool WritesConflict(const std::string& one, const std::string& other) {
  const StableKeys keys = KeysOfTwoRuns();
  return keys.Blurred({.writes = {one}}).ConflictsWith(keys.Blurred({.writes = {other}}));
}

TEST(StableKeysTest, KeysThatBothRunsTouchedStayApartAndTheOthersOfATableCountAsOne) {
  EXPECT_FALSE(WritesConflict(KeyIn(1, "a"), KeyIn(1, "b")));
  EXPECT_FALSE(WritesConflict(KeyIn(1, "a"), KeyIn(1, "x")));
  EXPECT_TRUE(WritesConflict(KeyIn(1, "x"), KeyIn(1, "y")));
  EXPECT_FALSE(WritesConflict(KeyIn(1, "x"), KeyIn(2, "x")));
}

TEST(StableKeysTest, TokensAndTheLogsOfNewPartitionsCountAsOne) {
  const auto log = [](const char* key) { return sim::Unstored("log", KeyIn(1, key)); };
  EXPECT_TRUE(WritesConflict(sim::Unstored("token", "1"), sim::Unstored("token", "2")));
  EXPECT_TRUE(WritesConflict(log("x"), log("y")));
  EXPECT_FALSE(WritesConflict(log("a"), log("b")));
  EXPECT_FALSE(WritesConflict(sim::FileName("1"), sim::FileName("2")));
}

TEST(StableKeysTest, BlurringNeverHidesAConflict) {
  const StableKeys keys = KeysOfTwoRuns();
  SplitMix random(1);
  const auto key = [&random] {
    const std::uint64_t table = 1 + random.Below(2);
    return KeyIn(table, {std::string("abxy").at(random.Below(4))});
  };
  int conflicts = 0;
  for (int i = 0; i < 500; ++i) {
    const sim::Footprint reader{{key()}, {KeyRange::WithPrefix(key())}};
    const sim::Footprint writer{.writes = {key() + (random.Below(2) == 0 ? "" : "2")}};
    if (!reader.ConflictsWith(writer)) continue;
    ++conflicts;
    ASSERT_TRUE(keys.Blurred(reader).ConflictsWith(keys.Blurred(writer))) << i;
  }
  EXPECT_GT(conflicts, 50);
}

}  // namespace
}  // namespace growler::race

#include "core/lake/rows/layout.h"

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include <gtest/gtest.h>

#include "core/base/split_mix.h"
#include "core/lake/rows/keys.h"
#include "tests/core/lake/lake_fixture.h"

namespace growler::lake {
namespace {

TEST(LayoutTest, SettingsThatContradictEachOtherAreRefusedByCause) {
  for (const auto& [settings, cause] : std::initializer_list<std::pair<Settings, const char*>>{
           {{}, "either --key"},
           {{.key = {"id"}, .buckets = 2, .bucket_step = 2}, "either --buckets"},
           {{.append_only = true, .buckets = 2}, "append-only table has none"},
           {{.key = {"id", "id"}}, "each column once"},
           {{.key = {"id"}, .skipped = {"id"}}, "cannot be skipped"}}) {
    EXPECT_TRUE(Fails(CheckSettings(settings), kRefused, cause)) << cause;
  }
}

TEST(LayoutTest, SettingsAreReadBackAsTheyWereStored) {
  for (const Settings& settings :
       {Settings{{"b", "a"}, false, true, 0, 10, {{"at", "timestamp:ms"}}, {"at"}, {"x"}, true},
        Settings{.append_only = true}}) {
    EXPECT_EQ(Must(ParseSettings(FormatSettings(settings))), settings);
  }
  EXPECT_TRUE(Fails(ParseSettings(R"({"version": 2})"), kRefused, "newer"));
}

TEST(LayoutTest, ALaterRunAddsToTheSettingsAndCannotChangeTheBuckets) {
  const Settings stored{.key = {"id"}, .buckets = 4, .indexes = {"a"}};
  EXPECT_EQ(Must(Merged(stored, {.indexes = {"b"}})),
            (Settings{.key = {"id"}, .buckets = 4, .indexes = {"a", "b"}}));
  EXPECT_TRUE(Fails(Merged(stored, {.buckets = 8}), kRefused, "--key id --buckets 4"));
}

TEST(LayoutTest, AKeyColumnMustBeThereWithATypeThatSuitsItsBuckets) {
  const auto resolve = [](const Settings& settings, TypeKind kind) {
    return Layout{settings, {{1, "id", {kind}}}}.Resolve();
  };
  EXPECT_TRUE(Fails(resolve({{"other"}}, TypeKind::kLong), kRefused, "missing"));
  EXPECT_TRUE(Fails(resolve({{"id"}}, TypeKind::kDouble), kRefused, "in no key"));
  EXPECT_TRUE(Fails(resolve({.key = {"id"}, .buckets = 2}, TypeKind::kBoolean), kRefused, "hash"));
  EXPECT_TRUE(
      Fails(resolve({.key = {"id"}, .bucket_step = 2}, TypeKind::kString), kRefused, "an int"));
  EXPECT_TRUE(LayoutById(TypeKind::kLong).fields[0].required);
}

TEST(KeysTest, AHashBucketIsThatOfIcebergsTransform) {
  const Layout layout = LayoutById(TypeKind::kLong, {.buckets = 16});
  EXPECT_EQ(BucketNumberOf(BytesOf(std::int64_t{34}), layout), 2017239379 % 16);
}

TEST(KeysTest, ARangeBucketBeginsAtTheMultipleBelowAndWithinTheType) {
  const Layout layout = LayoutById(TypeKind::kInt, {.bucket_step = 10});
  const auto bucket = [&](std::int64_t id) { return BucketNumberOf(BytesOf(id), layout); };
  EXPECT_EQ(bucket(19), 10);
  EXPECT_EQ(bucket(-1), -10);
  EXPECT_EQ(bucket(-10), -10);
  EXPECT_EQ(bucket(std::numeric_limits<std::int32_t>::min()), std::nullopt);
}

TEST(KeysTest, KeysOfSeveralColumnsCompareAsTheirValuesDo) {
  Layout layout{{{"name", "n"}}, {{1, "n", {TypeKind::kLong}}, {2, "name"}}};
  ASSERT_OK(layout.Resolve());
  SplitMix random(1);
  const auto draw = [&](std::string& key) {
    std::string name(random.Below(3), '\0');
    for (char& letter : name) letter = std::array{'\0', '\1', '\xff'}.at(random.Below(3));
    const std::int64_t number = static_cast<std::int64_t>(random.Below(600)) - 300;
    std::string row;
    PackRow(std::array<Cell, 2>{BytesOf(number), name}, row);
    KeyOfRow(row, layout, key);
    return std::pair(name, number);
  };
  for (int i = 0; i < 1000; ++i) {
    std::string one;
    std::string other;
    const auto values = draw(one);
    const bool is_less = values < draw(other);
    ASSERT_EQ(one < other, is_less) << i;
  }
}

TEST(KeysTest, ABoundIsInIcebergsBinaryForm) {
  EXPECT_EQ(BoundOf(BytesOf(std::int64_t{-2}), {TypeKind::kInt}), "\xfe\xff\xff\xff");
  EXPECT_EQ(BoundOf(BytesOf(Int128{1420}), {TypeKind::kDecimal, 4, 2}), "\x05\x8c");
  EXPECT_EQ(BoundOf(BytesOf(Int128{128}), {TypeKind::kDecimal, 4, 2}), std::string("\0\x80", 2));
}

}  // namespace
}  // namespace growler::lake

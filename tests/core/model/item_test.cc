#include <algorithm>
#include <string>
#include <vector>

#include "core/codec/base64.h"
#include "core/expression/condition.h"
#include "core/model/item_codec.h"
#include "core/model/item_rules.h"
#include "core/model/ordered_bytes.h"
#include "tests/support/random_values.h"
#include "tests/support/results.h"

namespace growler {
namespace {

using namespace std::string_literals;

Value Nest(int levels) {
  Value value = 1;
  for (int i = 1; i < levels; ++i) value = Item{{"a", value}};
  return value;
}

std::string Ordered(const Value& value) {
  std::string bytes;
  AppendOrdered(bytes, value);
  return bytes;
}

TEST(Item, KeepsTheLastOfARepeatedName) {
  const Item item{{"b", 1}, {"a", 2}, {"b", 3}};
  EXPECT_EQ(ToString(item), "{a: 2, b: 3}");
  EXPECT_EQ(*item.Find<Decimal>("b"), 3);
  EXPECT_EQ(item.Find<std::string>("b"), nullptr);
}

TEST(Item, OrdersNamesByTheirUnsignedBytes) {
  std::vector<std::string> names;
  for (std::size_t common = 0; common < 12; ++common) {
    for (const char* ending : {"", "a", "é", "éa"})
      names.push_back(std::string(common, 'm') + ending);
  }
  std::vector<Attribute> attributes;
  attributes.reserve(names.size());
  for (const std::string& name : names) attributes.push_back({name, name});
  const Item item(attributes);
  std::ranges::sort(names);
  EXPECT_TRUE(std::ranges::equal(item, names, {}, &Attribute::name));
  for (const std::string& name : names) {
    EXPECT_EQ(*item.Find<std::string>(name), name);
    EXPECT_EQ(item.Find(name + 'z'), nullptr);
  }
}

TEST(ItemRules, FindABadByteWhereverItStands) {
  for (std::size_t place = 0; place < 20; ++place) {
    std::string text(20, 'a');
    text[place] = '\x80';
    EXPECT_TRUE(Fails(ValidateValue(text), ErrorCode::kValidation, "UTF-8")) << place;
  }
}

TEST(Item, SetsAreEqualInAnyOrder) {
  EXPECT_EQ(Value(StringSet{"b", "a"}), Value(StringSet{"a", "b"}));
  EXPECT_NE(Value(List{"b", "a"}), Value(List{"a", "b"}));
}

TEST(ItemRules, CountSizeAsDynamoDbDoes) {
  EXPECT_EQ(SizeOf(Item{{"shirt-color", "R"}, {"shirt-size", "M"}}), 23U);
  EXPECT_EQ(SizeOf(Value("é")), 2U);
  EXPECT_EQ(SizeOf(Value(List{true, Null()})), 3U + 2 + 2);
  EXPECT_EQ(SizeOf(Value(Item{{"ab", Binary{"xyz"}}})), 3U + 1 + 2 + 3);
  EXPECT_EQ(SizeOf(Value(StringSet{"a", "bc"})), 3U);
  EXPECT_EQ(SizeOf(Value(1234)), 3U);
  EXPECT_EQ(SizeOf(Value(1'000'000)), 2U);
}

TEST(ItemRules, RefuseWhatDynamoDbCannotStore) {
  const std::pair<Value, const char*> cases[] = {
      {StringSet{}, "may not be empty"},
      {List{NumberSet{}}, "may not be empty"},
      {BinarySet{}, "should not be empty"},
      {StringSet{"a", "b", "a"}, "duplicates"},
      {NumberSet{10, Must(Decimal::Parse("1e1"))}, "duplicates"},
      {Item{{"", 1}}, "Empty attribute name"},
      {Item{{std::string(65'536, 'n'), 1}}, "too large"},
      {"\xff", "UTF-8"},
      {Nest(33), "Nesting Levels"},
  };
  for (const auto& [value, cause] : cases) {
    EXPECT_TRUE(Fails(ValidateValue(value), ErrorCode::kValidation, cause)) << cause;
  }
  EXPECT_OK(ValidateItem({{"deep", Nest(32)}, {"empty", ""}, {"list", List{}}}));
}

TEST(ItemCodec, ReadsBackWhatItWrote) {
  SplitMix random(2);
  for (int i = 0; i < 2000; ++i) {
    const Item item = RandomItem(random);
    ASSERT_EQ(Must(DecodeItem(EncodeItem(item))), item);
  }
  const Item extreme{{"deep", Nest(32)}, {"long", std::string(300'000, 'x')}};
  EXPECT_EQ(Must(DecodeItem(EncodeItem(extreme))), extreme);
}

TEST(ItemCodec, WritesTheDocumentedBytes) {
  const Item item{{"a", Null()},         {"b", true},
                  {"c", "hi"},           {"d", -15},
                  {"e", Binary{"\1"}},   {"f", List{false}},
                  {"g", Item{{"x", 1}}}, {"h", StringSet{"s"}},
                  {"i", NumberSet{7}},   {"j", BinarySet{Binary{"z"}}}};
  EXPECT_EQ(EncodeItem(item),
            "\1a\0\0"
            "\1b\1\0011"
            "\1c\2\2hi"
            "\1d\3\3-15"
            "\1e\4\1\1"
            "\1f\5\3\1\0010"
            "\1g\6\5\1x\3\0011"
            "\1h\7\2\1s"
            "\1i\10\2\0017"
            "\1j\11\2\1z"s);
}

TEST(ItemCodec, ReportsAnAttributeThatIsCutShort) {
  const std::string bytes = EncodeItem({{"list", List{"text", 12, StringSet{"a"}}}});
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    EXPECT_TRUE(Fails(DecodeItem(bytes.substr(0, size)), ErrorCode::kCorruption)) << size;
  }
}

TEST(OrderedBytes, SortAsTheValuesDoWhateverFollowsThem) {
  SplitMix random(3);
  for (const Type type : {Type::kString, Type::kNumber, Type::kBinary}) {
    for (int i = 0; i < 5000; ++i) {
      const Value a = RandomScalar(random, type);
      const Value b = RandomScalar(random, type);
      ASSERT_EQ(Ordered(a) == Ordered(b), a == b);
      ASSERT_EQ(Ordered(a) + "\xff" < Ordered(b) + '\0', std::is_lt(expression::Compare(a, b)))
          << ToString(a) << " and " << ToString(b);
    }
  }
}

TEST(OrderedBytes, AreTheDocumentedBytes) {
  EXPECT_EQ(Ordered("a\0b"s), "a\0\377b\0\1"s);
  EXPECT_EQ(Ordered(0), "\2");
  EXPECT_EQ(Ordered(120), "\3\20412\0"s);
  EXPECT_EQ(Ordered(-120), "\1\173\316\315\377");
  EXPECT_EQ(HashBytes(""), 0xef46db3751d8e999);
}

TEST(Base64, TakesNothingButPaddedText) {
  EXPECT_EQ(DecodeBase64(""), "");
  EXPECT_EQ(DecodeBase64("YQ=="), "a");
  EXPECT_EQ(DecodeBase64(EncodeBase64("\0\xff\1\2"s)), "\0\xff\1\2"s);
  for (const char* text : {"YQ", "Y===", "YQ=x", "YQ==YQ==", "Y Q=", "!!!!"}) {
    EXPECT_EQ(DecodeBase64(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace growler

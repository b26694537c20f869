// Seeded values for property tests, from small alphabets so that they often nearly collide.
#pragma once

#include <set>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "core/base/split_mix.h"
#include "tests/support/results.h"

namespace growler {

inline std::string RandomText(SplitMix& random, const std::vector<std::string>& alphabet) {
  std::string text;
  for (std::uint64_t i = random.Below(4) + 1; i > 0; --i)
    text += alphabet[random.Below(alphabet.size())];
  return text;
}

inline std::string RandomString(SplitMix& random) {
  return RandomText(random, {std::string(1, '\0'), "\1", "a", "\"", "\\", "é", "😀"});
}

inline Binary RandomBinary(SplitMix& random) {
  return {RandomText(random, {std::string(1, '\0'), "\1", "\x7f", "\x80", "\xff"})};
}

inline Decimal RandomDecimal(SplitMix& random) {
  const std::string digits = RandomText(random, {"0", "1", "9"});
  const int exponent =
      static_cast<int>(random.Below(2) == 0 ? random.Below(5) + 128 : random.Below(253)) - 130;
  return Must(
      Decimal::Parse(fmt::format("{}{}e{}", random.Below(2) == 0 ? "-" : "", digits, exponent)));
}

// `type` is one that a key can have.
inline Value RandomScalar(SplitMix& random, Type type) {
  if (type == Type::kNumber) return RandomDecimal(random);
  return type == Type::kBinary ? Value(RandomBinary(random)) : Value(RandomString(random));
}

template <typename T>
Set<T> RandomSet(SplitMix& random, T (*member)(SplitMix&)) {
  const std::set<T> members = {member(random), member(random), member(random)};
  return Set<T>(std::vector<T>(members.begin(), members.end()));
}

inline Item RandomItem(SplitMix& random, int depth = 3);

inline Value RandomValue(SplitMix& random, int depth) {
  const auto type = static_cast<Type>(random.Below(10));
  if (type == Type::kNull || depth == 0) return Null();
  if (type == Type::kBool) return random.Below(2) == 0;
  if (type == Type::kMap) return RandomItem(random, depth - 1);
  if (type == Type::kStringSet) return RandomSet(random, RandomString);
  if (type == Type::kNumberSet) return RandomSet(random, RandomDecimal);
  if (type == Type::kBinarySet) return RandomSet(random, RandomBinary);
  if (type != Type::kList) return RandomScalar(random, type);
  List list(random.Below(4));
  for (Value& element : list) element = RandomValue(random, depth - 1);
  return list;
}

inline Item RandomItem(SplitMix& random, int depth) {
  Item item;
  for (std::uint64_t i = random.Below(5); i > 0; --i) {
    const std::string name = RandomString(random);
    item.Set(name, RandomValue(random, depth));
  }
  return item;
}

}  // namespace growler

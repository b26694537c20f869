// Values and expressions from a small vocabulary, so that they often meet what is stored. Every
// expression is lawful by itself: whether it fails depends on the item.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "tools/diff/choices.h"
#include "tools/diff/evaluation.h"

namespace growler::diff {

// A place in an item, and the type that it usually has.
struct Place {
  Path path;
  Type type = Type::kString;
};

inline std::vector<KeyAttribute> IndexableAttributes() {
  using enum Type;
  return {{"s1", kString}, {"s2", kString}, {"n1", kNumber}, {"n2", kNumber}, {"b1", kBinary}};
}

inline std::vector<Place> Places() {
  using enum Type;
  std::vector<Place> places = {
      {{"count"}, kNumber},           {{"dotted.name"}, kBool}, {{"tags"}, kStringSet},
      {{"marks"}, kNumberSet},        {{"list"}, kList},        {{"list", 0U}, kNumber},
      {{"list", 1U}, kNumber},        {{"list", 4U}, kNumber},  {{"map"}, kMap},
      {{"map", "n"}, kNumber},        {{"map", "s"}, kString},  {{"map", "list"}, kList},
      {{"map", "list", 0U}, kNumber},
  };
  for (const auto& [name, type] : IndexableAttributes()) places.push_back({{name}, type});
  return places;
}

inline bool IsScalar(Type type) {
  return type == Type::kString || type == Type::kNumber || type == Type::kBinary;
}

inline bool Overlap(const Path& a, const Path& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  return in_a == a.end() || in_b == b.end();
}

class RandomExpressions {
 public:
  explicit RandomExpressions(Choices& choices) : choose_(choices) {}

  // The scalars are those on which an encoding of keys is likely to get the order wrong.
  Value ValueOf(Type type) {
    using namespace std::string_literals;
    using enum Type;
    if (type == kString) return choose_.Among({"a"s, "a\0"s, "ab"s, "é"s});
    if (type == kBinary) return Binary{choose_.Among({"\0"s, "\0\xff"s, "\x7f"s, "\xff"s})};
    if (type == kNumber)
      return Decimal::Parse(choose_.Among({"0", "-1.5", "-1", "2", "10"})).value();
    if (type == kBool) return choose_.OneIn(2);
    if (type == kStringSet) return choose_.Among<StringSet>({{"a"}, {"ab"}, {"a", "é"}});
    if (type == kNumberSet) return choose_.Among<NumberSet>({{2}, {10}, {0, 2, -1}});
    if (type == kMap) {
      Item map{{"n", ValueOf(kNumber)}, {"s", ValueOf(kString)}, {"list", ValueOf(kList)}};
      if (choose_.OneIn(2)) map.Erase(choose_.Among({"n", "s", "list"}));
      return map;
    }
    List list(choose_.Below(4));
    for (Value& element : list) element = ValueOf(kNumber);
    return list;
  }

  // A value that no index accepts.
  Value Misfit() { return choose_.Among<Value>({Null(), true, "", List(), Item()}); }

  Condition AnyCondition(const std::vector<Place>& places, int depth = 2) {
    if (depth == 0 || !choose_.OneIn(3)) return Test(choose_.Among(places), places);
    Condition condition{choose_.Among({"AND", "OR", "NOT"})};
    condition.parts.push_back(AnyCondition(places, depth - 1));
    if (condition.word != "NOT") condition.parts.push_back(AnyCondition(places, depth - 1));
    return condition;
  }

  // A test of a scalar that a key condition may hold too.
  Condition RangeTest(const Operand& subject, Type type) {
    Condition test{choose_.Among({"=", "<", "<=", ">", ">=", "BETWEEN", "begins_with"}),
                   {subject, Literal(ValueOf(type))}};
    if (test.word == "begins_with" && type == Type::kNumber) test.word = ">=";
    if (test.word == "BETWEEN") {
      test.operands.push_back(Literal(ValueOf(type)));
      if (std::is_gt(Compare(test.operands[1].literal, test.operands[2].literal)))
        std::swap(test.operands[1], test.operands[2]);
    }
    return test;
  }

  // Up to `most` places, of which none is inside another.
  std::vector<Place> SeparatePlaces(const std::vector<Place>& places, std::size_t most) {
    std::vector<Place> chosen;
    for (std::size_t i = choose_.Below(most) + 1; i > 0; --i) {
      const Place place = choose_.Among(places);
      const auto overlaps = [&place](const Place& other) {
        return Overlap(place.path, other.path);
      };
      if (std::ranges::none_of(chosen, overlaps)) chosen.push_back(place);
    }
    return chosen;
  }

  Action ActionOn(const Place& place) {
    using enum Operand::Kind;
    const bool is_set = place.type == Type::kStringSet || place.type == Type::kNumberSet;
    if (choose_.OneIn(5)) return {"REMOVE", place.path};
    if ((is_set || place.type == Type::kNumber) && place.path.size() == 1 && choose_.OneIn(2))
      return {is_set && choose_.OneIn(2) ? "DELETE" : "ADD", place.path,
              Literal(ValueOf(place.type))};
    if ((place.type != Type::kNumber && place.type != Type::kList) || !choose_.OneIn(3))
      return {"SET", place.path, Source(place.type)};
    // A literal on one side keeps a list from doubling in every step.
    Operand joined{.kind = place.type == Type::kList ? kAppend : choose_.Among({kPlus, kMinus}),
                   .parts = {Source(place.type), Literal(ValueOf(place.type))}};
    if (choose_.OneIn(2)) std::swap(joined.parts[0], joined.parts[1]);
    return {"SET", place.path, joined};
  }

 private:
  Operand Source(Type type) {
    using enum Operand::Kind;
    std::vector<Place> alike = Places();
    std::erase_if(alike, [type](const Place& place) { return place.type != type; });
    return {choose_.Among({kLiteral, kLiteral, kLiteral, kPath, kIfNotExists}), ValueOf(type),
            choose_.Among(alike).path};
  }

  Condition Test(const Place& place, const std::vector<Place>& places) {
    const Operand subject = Stored(place.path);
    switch (choose_.Below(8)) {
      case 0:
        return {choose_.Among({"attribute_exists", "attribute_not_exists"}), {subject}};
      case 1:
        return {"attribute_type", {subject, Literal(NameOf(choose_.Among(places).type))}};
      case 2:
        return {"IN", {subject, Literal(ValueOf(place.type)), Literal(ValueOf(place.type))}};
      case 3:
        if (const Place other = choose_.Among(places); other.path != place.path)
          return {choose_.Among({"=", "<>", "<", ">="}), {subject, Stored(other.path)}};
        [[fallthrough]];
      case 4:
        return {choose_.Among({"=", "<>"}), {subject, Literal(ValueOf(place.type))}};
      case 5: {
        const bool of_strings = place.type == Type::kStringSet || place.type == Type::kString;
        const Type part = place.type == Type::kBinary ? place.type : Type::kNumber;
        return {"contains", {subject, Literal(ValueOf(of_strings ? Type::kString : part))}};
      }
      default:
        if (IsScalar(place.type)) return RangeTest(subject, place.type);
        return RangeTest({.kind = Operand::Kind::kSize, .path = place.path}, Type::kNumber);
    }
  }

  Choices& choose_;
};

}  // namespace growler::diff

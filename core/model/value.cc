#include "growler/value.h"

#include <array>

#include <fmt/core.h>

#include "core/model/base64.h"
#include "core/model/overloaded.h"
#include "core/model/text.h"

namespace growler {
namespace {

template <typename Attributes>
auto LowerBound(Attributes& attributes, std::string_view name) {
  return std::lower_bound(
      attributes.begin(), attributes.end(), name,
      [](const Attribute& attribute, std::string_view wanted) { return attribute.name < wanted; });
}

std::string JoinValues(const auto& values) {
  return JoinWithCommas(values, [](const Value& value) { return ToString(value); });
}

}  // namespace

Item::Item() = default;

Item::Item(std::initializer_list<Attribute> attributes)
    : Item(std::vector<Attribute>(attributes)) {}

Item::Item(std::vector<Attribute> attributes) : attributes_(std::move(attributes)) {
  const auto out_of_order = [](const Attribute& a, const Attribute& b) { return a.name >= b.name; };
  if (std::ranges::adjacent_find(attributes_, out_of_order) == attributes_.end()) return;

  std::ranges::stable_sort(attributes_, {}, &Attribute::name);
  // Backwards, so that the last of each name stays.
  const auto same_name = [](const Attribute& a, const Attribute& b) { return a.name == b.name; };
  const auto kept = std::unique(attributes_.rbegin(), attributes_.rend(), same_name);
  attributes_.erase(attributes_.begin(), kept.base());
}

const Value* Item::Find(std::string_view name) const {
  const auto found = LowerBound(attributes_, name);
  return found != attributes_.end() && found->name == name ? &found->value : nullptr;
}

Value* Item::Find(std::string_view name) {
  const auto found = LowerBound(attributes_, name);
  return found != attributes_.end() && found->name == name ? &found->value : nullptr;
}

Value& Item::Set(std::string name, Value value) {
  const auto place = LowerBound(attributes_, name);
  if (place != attributes_.end() && place->name == name) return place->value = std::move(value);
  return attributes_.insert(place, {std::move(name), std::move(value)})->value;
}

void Item::Erase(std::string_view name) {
  const auto found = LowerBound(attributes_, name);
  if (found != attributes_.end() && found->name == name) attributes_.erase(found);
}

bool Item::operator==(const Item& other) const { return attributes_ == other.attributes_; }

bool Value::operator==(const Value& other) const { return variant_ == other.variant_; }

std::string_view NameOf(Type type) {
  static constexpr std::array<std::string_view, std::variant_size_v<Value::Variant>> kNames = {
      "NULL", "BOOL", "S", "N", "B", "L", "M", "SS", "NS", "BS"};
  return kNames.at(static_cast<std::size_t>(type));
}

std::string ToString(const Value& value) {
  return std::visit(
      Overloaded{
          [](Null) -> std::string { return "null"; },
          [](bool flag) -> std::string { return flag ? "true" : "false"; },
          [](const std::string& text) { return fmt::format("{:?}", text); },
          [](const Decimal& number) { return number.ToString(); },
          [](const Binary& binary) { return fmt::format("b64'{}'", EncodeBase64(binary.bytes)); },
          [](const List& list) { return fmt::format("[{}]", JoinValues(list)); },
          [](const Item& map) { return ToString(map); },
          [](const auto& set) { return fmt::format("<<{}>>", JoinValues(set.members())); },
      },
      value.variant());
}

std::string ToString(const Item& item) {
  return fmt::format("{{{}}}", JoinWithCommas(item, [](const Attribute& attribute) {
                       return fmt::format("{}: {}", attribute.name, ToString(attribute.value));
                     }));
}

}  // namespace growler

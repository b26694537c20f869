#include "growler/value.h"

#include <array>

#include <fmt/core.h>

#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/codec/base64.h"

namespace growler {
namespace {

// As std::string's compare. Names are short, and a call to memcmp would cost more than this.
[[gnu::always_inline]] inline int CompareNames(std::string_view a, std::string_view b) {
  constexpr std::size_t kComparedInline = 8;
  const std::size_t common = std::min(a.size(), b.size());
  for (std::size_t i = 0; i < common; ++i) {
    if (a[i] != b[i]) return static_cast<unsigned char>(a[i]) - static_cast<unsigned char>(b[i]);
    if (i == kComparedInline) return a.compare(b);
  }
  return static_cast<int>(a.size() > common) - static_cast<int>(b.size() > common);
}

template <typename Attributes>
auto LowerBound(Attributes& attributes, std::string_view name) {
  return std::lower_bound(attributes.begin(), attributes.end(), name,
                          [](const Attribute& attribute, std::string_view wanted) {
                            return CompareNames(attribute.name, wanted) < 0;
                          });
}

std::string JoinValues(const auto& values) {
  return JoinWithCommas(values, [](const Value& value) { return ToString(value); });
}

}  // namespace

Item::Item() = default;

Item::Item(std::initializer_list<Attribute> attributes)
    : Item(std::vector<Attribute>(attributes)) {}

Item::Item(std::vector<Attribute> attributes) : attributes_(std::move(attributes)) {
  const auto out_of_order = [](const Attribute& a, const Attribute& b) {
    return CompareNames(a.name, b.name) >= 0;
  };
  if (std::ranges::adjacent_find(attributes_, out_of_order) == attributes_.end()) return;

  // An attribute is slow to move, so pointers are sorted. Of each name, the last comes first.
  std::vector<Attribute*> order;
  order.reserve(attributes_.size());
  for (Attribute& attribute : attributes_) order.push_back(&attribute);
  std::ranges::sort(order, [](const Attribute* a, const Attribute* b) {
    const int by_name = CompareNames(a->name, b->name);
    return by_name != 0 ? by_name < 0 : a > b;
  });
  std::vector<Attribute> sorted;
  sorted.reserve(order.size());
  for (Attribute* attribute : order) {
    if (!sorted.empty() && CompareNames(sorted.back().name, attribute->name) == 0) continue;
    sorted.push_back(std::move(*attribute));
  }
  attributes_ = std::move(sorted);
}

const Value* Item::Find(std::string_view name) const {
  for (const Attribute *first = begin(), *past = end(); first != past;) {
    const Attribute* middle = first + ((past - first) / 2);
    const int order = CompareNames(middle->name, name);
    if (order == 0) return &middle->value;
    order < 0 ? first = middle + 1 : past = middle;
  }
  return nullptr;
}

Value* Item::Find(std::string_view name) {
  return const_cast<Value*>(std::as_const(*this).Find(name));
}

Value& Item::Set(std::string name, Value value) {
  const auto place = LowerBound(attributes_, name);
  if (place != attributes_.end() && CompareNames(place->name, name) == 0)
    return place->value = std::move(value);
  return attributes_.insert(place, {std::move(name), std::move(value)})->value;
}

void Item::Erase(std::string_view name) {
  const auto found = LowerBound(attributes_, name);
  if (found != attributes_.end() && CompareNames(found->name, name) == 0) attributes_.erase(found);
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

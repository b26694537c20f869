#include "core/model/item_rules.h"

#include <algorithm>

#include "core/model/base64.h"
#include "core/model/check.h"
#include "core/model/limits.h"
#include "core/model/overloaded.h"
#include "core/model/text.h"

namespace growler {
namespace {

Status ValidateText(std::string_view text) {
  if (!IsUtf8(text)) return InvalidParameter("A string or a name is not valid UTF-8");
  return {};
}

template <typename T>
bool HasRepeats(const Set<T>& set) {
  return std::ranges::adjacent_find(set.members()) != set.members().end();
}

// The odd grammar and spacing of these messages are DynamoDB's.
Status ValidateSet(const StringSet& set) {
  if (set.members().empty()) return InvalidParameter("An string set  may not be empty");
  for (const std::string& member : set.members()) GROWLER_RETURN_IF_ERROR(ValidateText(member));
  if (!HasRepeats(set)) return {};
  return InvalidParameter("Input collection [{}] contains duplicates.",
                          JoinWithCommas(set.members(), std::identity()));
}

Status ValidateSet(const NumberSet& set) {
  if (set.members().empty()) return InvalidParameter("An number set  may not be empty");
  if (!HasRepeats(set)) return {};
  return Invalid("Input collection contains duplicates");
}

Status ValidateSet(const BinarySet& set) {
  if (set.members().empty()) return InvalidParameter("Binary sets should not be empty");
  if (!HasRepeats(set)) return {};
  return InvalidParameter(
      "Input collection [{}]of type BS contains duplicates.",
      JoinWithCommas(set.members(), [](const Binary& each) { return EncodeBase64(each.bytes); }));
}

Status ValidateAt(const Value& value, int level);

Status ValidateAt(const Item& item, int level) {
  for (const auto& [name, value] : item) {
    if (name.empty()) return InvalidParameter("Empty attribute name");
    if (name.size() > kMaxAttributeNameBytes) {
      return InvalidParameter("Attribute name is too large, must be less than {} bytes",
                              kMaxAttributeNameBytes + 1);
    }
    GROWLER_RETURN_IF_ERROR(ValidateText(name));
    GROWLER_RETURN_IF_ERROR(ValidateAt(value, level));
  }
  return {};
}

Status ValidateAt(const Value& value, int level) {
  if (level > kMaxNesting) return NestedTooDeep();
  return std::visit(Overloaded{
                        [](const std::string& text) { return ValidateText(text); },
                        [level](const Item& map) { return ValidateAt(map, level + 1); },
                        [level](const List& list) -> Status {
                          for (const Value& element : list) {
                            GROWLER_RETURN_IF_ERROR(ValidateAt(element, level + 1));
                          }
                          return {};
                        },
                        []<typename T>(const Set<T>& set) { return ValidateSet(set); },
                        [](const auto& /*scalar*/) { return Status(); },
                    },
                    value.variant());
}

constexpr std::size_t kContainerBytes = 3;

std::size_t Bytes(Null /*null*/) { return 1; }
std::size_t Bytes(bool /*flag*/) { return 1; }
std::size_t Bytes(const std::string& text) { return text.size(); }
std::size_t Bytes(const Binary& binary) { return binary.bytes.size(); }
std::size_t Bytes(const Item& map) { return kContainerBytes + map.size() + SizeOf(map); }

// A byte for the exponent, one for each base-100 digit, and one for a minus sign.
std::size_t Bytes(const Decimal& number) {
  const std::size_t digits = number.digits().size();
  const std::size_t padding = number.exponent() % 2 == 0 ? 0 : 1;
  return 1 + ((digits + padding + 1) / 2) + (number.negative() ? 1 : 0);
}

std::size_t Bytes(const List& list) {
  std::size_t bytes = kContainerBytes + list.size();
  for (const Value& element : list) bytes += SizeOf(element);
  return bytes;
}

template <typename T>
std::size_t Bytes(const Set<T>& set) {
  std::size_t bytes = 0;
  for (const T& member : set.members()) bytes += Bytes(member);
  return bytes;
}

}  // namespace

Status ValidateValue(const Value& value) { return ValidateAt(value, 1); }

Status ValidateItem(const Item& item) { return ValidateAt(item, 1); }

Failure NestedTooDeep() { return Invalid("Nesting Levels have exceeded supported limits"); }

std::size_t SizeOf(const Value& value) {
  return std::visit([](const auto& held) { return Bytes(held); }, value.variant());
}

std::size_t SizeOf(const Item& item) {
  std::size_t bytes = 0;
  for (const auto& [name, value] : item) bytes += name.size() + SizeOf(value);
  return bytes;
}

}  // namespace growler

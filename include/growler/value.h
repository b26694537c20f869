#pragma once

#include <algorithm>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "growler/decimal.h"

namespace growler {

class Value;
struct Attribute;

struct Null {
  bool operator==(const Null&) const = default;
};

struct Binary {
  std::string bytes;

  std::strong_ordering operator<=>(const Binary&) const = default;
};

// The members are kept in order. Repeats are kept too, and a request that has any is refused.
template <typename T>
class Set {
 public:
  Set() = default;
  Set(std::initializer_list<T> members) : Set(std::vector<T>(members)) {}
  explicit Set(std::vector<T> members) : members_(std::move(members)) {
    std::sort(members_.begin(), members_.end());
  }

  [[nodiscard]] const std::vector<T>& members() const { return members_; }
  [[nodiscard]] bool contains(const T& member) const {
    return std::binary_search(members_.begin(), members_.end(), member);
  }

  bool operator==(const Set&) const = default;

 private:
  std::vector<T> members_;
};

using StringSet = Set<std::string>;
using NumberSet = Set<Decimal>;
using BinarySet = Set<Binary>;
using List = std::vector<Value>;

// Values by name, in order of name: an item, a key, or the contents of a map.
//
//   Item user{{"id", "ada"}, {"logins", 3}, {"address", Item{{"city", "London"}}}};
class Item {
 public:
  Item();
  Item(std::initializer_list<Attribute> attributes);
  // Of two attributes with one name, the later is kept.
  explicit Item(std::vector<Attribute> attributes);
  Item(const Item& other);
  Item(Item&& other) noexcept;
  Item& operator=(const Item& other);
  Item& operator=(Item&& other) noexcept;
  ~Item();

  // Null if there is no such attribute. Set and Erase invalidate the pointer.
  [[nodiscard]] const Value* Find(std::string_view name) const;
  [[nodiscard]] Value* Find(std::string_view name);
  // Null also if the attribute is not a T.
  template <typename T>
  [[nodiscard]] const T* Find(std::string_view name) const;

  Value& Set(std::string name, Value value);
  void Erase(std::string_view name);

  [[nodiscard]] bool empty() const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] const Attribute* begin() const;
  [[nodiscard]] const Attribute* end() const;

  bool operator==(const Item& other) const;

 private:
  std::vector<Attribute> attributes_;
};

enum class Type : std::uint8_t {
  kNull,
  kBool,
  kString,
  kNumber,
  kBinary,
  kList,
  kMap,
  kStringSet,
  kNumberSet,
  kBinarySet,
};

// DynamoDB's tag for the type: "S", "N", "BOOL" and so on.
std::string_view NameOf(Type type);

// One of DynamoDB's ten attribute types. Strings are UTF-8.
class Value {
 public:
  // In the order of Type.
  using Variant = std::variant<Null, bool, std::string, Decimal, Binary, List, Item, StringSet,
                               NumberSet, BinarySet>;

  Value() = default;
  Value(Null /*null*/) {}
  Value(std::same_as<bool> auto flag) : variant_(flag) {}
  Value(std::string text) : variant_(std::move(text)) {}
  Value(std::string_view text) : variant_(std::in_place_type<std::string>, text) {}
  Value(const char* text) : variant_(std::string(text)) {}
  Value(Integer auto number) : variant_(Decimal(number)) {}
  Value(std::floating_point auto number) = delete;  // Inexact: use Decimal::Parse.
  Value(Decimal number) : variant_(number) {}
  Value(Binary binary) : variant_(std::move(binary)) {}
  Value(List list) : variant_(std::move(list)) {}
  Value(Item map) : variant_(std::move(map)) {}
  template <typename T>
  Value(Set<T> set) : variant_(std::move(set)) {}

  [[nodiscard]] Type type() const { return static_cast<Type>(variant_.index()); }
  [[nodiscard]] const Variant& variant() const { return variant_; }

  // Null unless the value is a T.
  template <typename T>
  [[nodiscard]] const T* As() const {
    return std::get_if<T>(&variant_);
  }
  template <typename T>
  [[nodiscard]] T* As() {
    return std::get_if<T>(&variant_);
  }

  bool operator==(const Value& other) const;

 private:
  Variant variant_;
};

struct Attribute {
  std::string name;
  Value value;

  bool operator==(const Attribute&) const = default;
};

// For people to read, as in {id: "ada", logins: 3}. The form may change between releases.
std::string ToString(const Value& value);
std::string ToString(const Item& item);

// Defined here, where Attribute is complete: clang would instantiate implicit ones too early.
inline Item::Item(const Item& other) = default;
inline Item::Item(Item&& other) noexcept = default;
inline Item& Item::operator=(const Item& other) = default;
inline Item& Item::operator=(Item&& other) noexcept = default;
inline Item::~Item() = default;

inline bool Item::empty() const { return attributes_.empty(); }
inline std::size_t Item::size() const { return attributes_.size(); }
inline const Attribute* Item::begin() const { return attributes_.data(); }
inline const Attribute* Item::end() const { return attributes_.data() + attributes_.size(); }

template <typename T>
const T* Item::Find(std::string_view name) const {
  const Value* value = Find(name);
  return value == nullptr ? nullptr : value->As<T>();
}

}  // namespace growler

// An input is three key values, one to a line, which are taken as strings, as binaries and as
// numbers. The order of their stored bytes must be the order of the values, alone and joined, and a
// key condition's range must hold just the keys that satisfy it.

#include <compare>
#include <string>
#include <type_traits>
#include <utility>

#include "core/base/check.h"
#include "core/engine/items/key_ranges.h"
#include "core/model/ordered_bytes.h"
#include "fuzz/support/target.h"

namespace growler::fuzz {
namespace {

using expression::Op;

std::string Stored(const Value& value) {
  std::string bytes;
  AppendOrdered(bytes, value);
  return bytes;
}

template <typename T>
void CheckOrder(const T& a, const T& b, const T& c) {
  const std::string stored_a = Stored(a);
  const std::string stored_b = Stored(b);
  const std::string stored_c = Stored(c);
  GROWLER_CHECK((stored_a <=> stored_b) == (a <=> b));
  GROWLER_CHECK(stored_a.starts_with(stored_b) == (a == b));
  GROWLER_CHECK((stored_a + stored_b <=> stored_c + stored_a) ==
                (std::pair(a, b) <=> std::pair(c, a)));
}

// An index entry's key goes on past its sort key, with any bytes.
template <typename T>
void CheckRanges(const T& key, const T& low, const T& high, std::string_view rest) {
  const std::string partition = "partition\xff";
  const std::string stored = partition + Stored(key) + std::string(rest);
  const Value first(low);
  const Value second(high);
  const auto finds = [&](Op op) {
    return engine::Narrow(partition, {"", op, {&first, &second}}).Contains(stored);
  };
  GROWLER_CHECK(finds(Op::kEqual) == (key == low));
  GROWLER_CHECK(finds(Op::kLess) == (key < low));
  GROWLER_CHECK(finds(Op::kLessOrEqual) == (key <= low));
  GROWLER_CHECK(finds(Op::kGreater) == (key > low));
  GROWLER_CHECK(finds(Op::kGreaterOrEqual) == (key >= low));
  GROWLER_CHECK(finds(Op::kBetween) == (low <= key && key <= high));
  if constexpr (std::is_same_v<T, std::string>) {
    GROWLER_CHECK(finds(Op::kBeginsWith) == key.starts_with(low));
  } else if constexpr (std::is_same_v<T, Binary>) {
    GROWLER_CHECK(finds(Op::kBeginsWith) == key.bytes.starts_with(low.bytes));
  }
}

template <typename T>
void CheckKeys(const T& a, const T& b, const T& c, std::string_view rest) {
  CheckOrder(a, b, c);
  CheckOrder(b, c, a);
  CheckRanges(a, b, c, rest);
  CheckRanges(b, a, c, rest);
}

}  // namespace

void Try(std::string_view input) {
  const std::string a(TakeLine(input));
  const std::string b(TakeLine(input));
  const std::string c(TakeLine(input));
  CheckKeys(a, b, c, input);
  CheckKeys(Binary{a}, Binary{b}, Binary{c}, input);
  const auto number = [](std::string_view text) { return Decimal::Parse(text).value_or(0); };
  CheckKeys(number(a), number(b), number(c), input);
}

}  // namespace growler::fuzz

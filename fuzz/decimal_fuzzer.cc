// An input is two numbers, one to a line. Decimal must read, print, compare, add and subtract them
// as Boost's big integers do, and refuse just what does not fit.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>

#include <boost/multiprecision/cpp_int.hpp>

#include "core/base/check.h"
#include "fuzz/support/target.h"
#include "growler/decimal.h"

namespace growler::fuzz {
namespace {

// A count of 1E-167, which is the last digit of the smallest number that has 38.
using Units = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                            boost::multiprecision::et_off>;
constexpr int kPlaces = 167;
constexpr std::size_t kMaxTextBytes = 400;

Units PowerOfTen(std::int64_t power) { return pow(Units(10), static_cast<unsigned>(power)); }

std::optional<Units> IfItFits(const Units& number) {
  static const Units kSmallest = PowerOfTen(kPlaces - 130);
  static const Units kTooLarge = PowerOfTen(kPlaces + 126);
  if (number == 0) return number;
  const Units size = abs(number);
  if (size < kSmallest || size >= kTooLarge || size.str().find_last_not_of('0') >= 38) return {};
  return number;
}

// Without hexadecimal, infinity and spaces, the C library has the same grammar.
bool IsNumeral(const std::string& text) {
  if (text.empty() || text.find_first_not_of("0123456789+-.eE") != std::string::npos) return false;
  char* end = nullptr;
  static_cast<void>(std::strtod(text.c_str(), &end));
  return *end == '\0';
}

std::optional<Units> Read(const std::string& text) {
  if (!IsNumeral(text)) return {};
  const std::size_t e = std::min(text.find_first_of("eE"), text.size());
  const std::int64_t power = e < text.size() ? std::strtoll(&text[e + 1], nullptr, 10) : 0;
  if (power < -1000 || power > 1000) return {};
  Units number = 0;
  for (const char c : text.substr(0, e)) {
    if (c >= '0') number = number * 10 + (c - '0');
  }
  if (number == 0) return power >= -130 && power <= 125 ? std::optional(number) : std::nullopt;
  if (text[0] == '-') number = -number;
  const std::size_t point = text.find('.');
  const auto shift = power + kPlaces - static_cast<std::int64_t>(point < e ? e - point - 1 : 0);
  if (shift >= 0) return IfItFits(number * PowerOfTen(shift));
  if (number % PowerOfTen(-shift) != 0) return {};
  return IfItFits(number / PowerOfTen(-shift));
}

std::string Print(const Units& number) {
  std::string text = abs(number).str();
  if (text.size() <= kPlaces) text.insert(0, kPlaces + 1 - text.size(), '0');
  text.insert(text.size() - kPlaces, ".");
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return number < 0 ? '-' + text : text;
}

std::optional<std::int64_t> AsInt64(const Units& number) {
  static const Units kOne = PowerOfTen(kPlaces);
  using Limits = std::numeric_limits<std::int64_t>;
  const Units whole = number / kOne;
  if (whole * kOne != number || whole < Limits::min() || whole > Limits::max()) return {};
  return whole.convert_to<std::int64_t>();
}

void CheckSame(const Result<Decimal>& decimal, const std::optional<Units>& exact) {
  GROWLER_CHECK(decimal.has_value() == exact.has_value());
  if (!exact) return;
  const std::string text = Print(*exact);
  GROWLER_CHECK(decimal->ToString() == text);
  GROWLER_CHECK(Decimal::Parse(text).value() == *decimal);
  GROWLER_CHECK(decimal->ToInt64() == AsInt64(*exact));
}

}  // namespace

void Try(std::string_view input) {
  const std::string first(TakeLine(input).substr(0, kMaxTextBytes));
  const std::string second(TakeLine(input).substr(0, kMaxTextBytes));
  const Result<Decimal> a = Decimal::Parse(first);
  const Result<Decimal> b = Decimal::Parse(second);
  const std::optional<Units> exact_a = Read(first);
  const std::optional<Units> exact_b = Read(second);
  CheckSame(a, exact_a);
  CheckSame(b, exact_b);
  if (!a || !b) return;
  GROWLER_CHECK((*a <=> *b) == (exact_a->compare(*exact_b) <=> 0));
  GROWLER_CHECK((*a == *b) == (*exact_a == *exact_b));
  CheckSame(a->Plus(*b), IfItFits(*exact_a + *exact_b));
  CheckSame(a->Minus(*b), IfItFits(*exact_a - *exact_b));
}

}  // namespace growler::fuzz

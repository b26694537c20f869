#include "core/wire/number_text.h"

#include <cstdint>
#include <limits>

#include "core/base/check.h"
#include "core/base/parse_number.h"

namespace growler::wire {
namespace {

Failure NotNumeric(std::string_view text) {
  return Invalid("The parameter cannot be converted to a numeric value: {}", text);
}

// The older validator keeps exponents in 32 bits. It cannot read a larger one, and the largest
// wraps round to the smallest.
Failure OlderFault(std::string_view text, Error fault) {
  constexpr std::int64_t kLargest = std::numeric_limits<std::int32_t>::max();
  const std::size_t mark = text.find_first_of("eE");
  if (mark == std::string_view::npos) return Failure(std::move(fault));
  std::string_view digits = text.substr(mark + 1);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  const auto exponent = growler::ParseNumber<std::int32_t>(digits);
  if (!exponent || *exponent < -kLargest) return NotNumeric(text);
  if (exponent == kLargest && Decimal::Parse(text.substr(0, mark))) {
    return Failure(Decimal::Parse(fmt::format("1E-{}", kLargest)).error());
  }
  return Failure(std::move(fault));
}

}  // namespace

Result<Decimal> ParseNumber(std::string_view text, Wording wording) {
  Result<Decimal> number = Decimal::Parse(text);
  if (number) return number;
  if (wording == Wording::kOlder) return OlderFault(text, std::move(number.error()));
  const Failure fault = text.empty() ? NotNumeric(text) : Failure(std::move(number.error()));
  return Failure(InWording(wording, fault).error());
}

}  // namespace growler::wire

#include "core/catalog/metadata/values.h"

#include <algorithm>
#include <chrono>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/catalog/metadata/names.h"

namespace growler::catalog {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";

bool HasOnly(std::string_view alphabet, std::string_view text) {
  return text.find_first_not_of(alphabet) == std::string_view::npos;
}

// Each x in `shape` stands for one of `digits`.
bool HasShape(std::string_view text, std::string_view shape, std::string_view digits = kDigits) {
  return std::ranges::equal(text, shape, [&](char c, char wanted) {
    return wanted == 'x' ? digits.find(c) != std::string_view::npos : c == wanted;
  });
}

// -1 unless it is all digits.
int NumberIn(std::string_view text) {
  return HasOnly(kDigits, text) ? ParseNumber<int>(text).value_or(-1) : -1;
}

bool IsDate(std::string_view text) {
  if (!HasShape(text, "xxxx-xx-xx")) return false;
  const std::chrono::year year(NumberIn(text.substr(0, 4)));
  return (year / NumberIn(text.substr(5, 2)) / NumberIn(text.substr(8))).ok();
}

bool IsTime(std::string_view text, bool has_nanoseconds = false) {
  const std::string_view longest = has_nanoseconds ? "xx:xx:xx.xxxxxxxxx" : "xx:xx:xx.xxxxxx";
  if (text.size() < 8 || text.ends_with('.')) return false;
  return HasShape(text, longest.substr(0, text.size())) && text.substr(0, 2) < "24" &&
         text[3] < '6' && text[6] < '6';
}

std::string_view ZoneOf(std::string_view type) {
  return type.starts_with("timestamptz") ? "+00:00" : "";
}

bool IsTimestamp(std::string_view type, std::string_view text) {
  const std::string_view date = TakeUntil("T", text);
  const std::string_view zone = ZoneOf(type);
  if (!text.ends_with(zone)) return false;
  text.remove_suffix(zone.size());
  const bool has_nanoseconds = type.ends_with("_ns");
  // The whole days that 64 bits of nanoseconds reach.
  const bool fits = !has_nanoseconds || (date > "1677-09-21" && date < "2262-04-11");
  return fits && IsDate(date) && IsTime(text, has_nanoseconds);
}

// Java writes a small number as 1.5E-7.
bool IsDecimal(std::string_view text, int scale) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const bool has_exponent = text.find("E-") != std::string_view::npos;
  std::string_view fraction = TakeUntil("E-", text);
  const std::string_view whole = TakeUntil(".", fraction);
  const int shift = has_exponent ? NumberIn(text) : 0;
  return !whole.empty() && HasOnly(kDigits, whole) && HasOnly(kDigits, fraction) && shift >= 0 &&
         std::ssize(fraction) + shift == scale;
}

Status Demand(bool holds, std::string_view form) {
  if (holds) return {};
  return BadArgument("it must be {}", form);
}

}  // namespace

Status CheckValue(const PrimitiveType& type, const Json& value) {
  const std::string_view name = type.name;
  const std::string_view text = AsText(value);
  const std::optional<std::int64_t> number = AsInteger(value);
  if (name == "boolean") return Demand(value.is_boolean(), "true or false");
  if (name == "int") return Demand(number && FitsInt(*number), "a whole number of 32 bits");
  if (name == "long") return Demand(number.has_value(), "a whole number of 64 bits");
  if (name == "float" || name == "double") return Demand(value.is_number(), "a number");
  if (name == "string") return Demand(value.is_string(), "a string");
  if (name == "uuid") return Demand(IsUuid(text), "a string of 8-4-4-4-12 hexadecimal digits");
  if (name == "date") return Demand(IsDate(text), "a string like 2024-01-31");
  if (name == "time") return Demand(IsTime(text), "a string like 22:30:00.5");
  if (name.starts_with("timestamp")) {
    return Demand(
        IsTimestamp(name, text),
        fmt::format("a string like 2024-01-31T22:30:00.5{}, in the type's range", ZoneOf(name)));
  }
  if (name == "decimal") {
    return Demand(IsDecimal(text, type.scale),
                  fmt::format("a string with {} digits after the point", type.scale));
  }
  if (name == "binary" || name == "fixed") {
    const bool fits =
        name == "binary" ? text.size() % 2 == 0 : std::ssize(text) == std::ptrdiff_t{2} * type.size;
    return Demand(value.is_string() && fits && HasOnly(kHexDigits, text),
                  "a string with two hexadecimal digits for each byte");
  }
  return Demand(false, "absent");
}

bool IsUuid(std::string_view text) {
  return HasShape(text, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", kHexDigits);
}

}  // namespace growler::catalog

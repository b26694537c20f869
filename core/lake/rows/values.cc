#include "core/lake/rows/values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "core/base/check.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/codec/base64.h"
#include "core/codec/calendar.h"

namespace growler::lake {
namespace {

constexpr auto kTypeNames =
    std::to_array<std::string_view>({"boolean", "int", "long", "float", "double", "decimal", "date",
                                     "time", "timestamp", "timestamptz", "string", "binary"});

std::optional<std::int64_t> IntegerOf(Scalar value) {
  return value.kind == Scalar::Kind::kNumber ? WholeNumberIn(value.text) : std::nullopt;
}

std::optional<double> FloatingOf(Scalar value, TypeKind kind) {
  const bool is_named =
      value.text == "NaN" || value.text == "Infinity" || value.text == "-Infinity";
  if (value.kind != Scalar::Kind::kNumber && !is_named) return std::nullopt;
  if (kind == TypeKind::kFloat) return ParseNumber<float>(value.text);
  return ParseNumber<double>(value.text);
}

std::string SignificantDigitsOf(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char letter) { return letter == '-' || letter == '.'; });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

Int128 PowerOfTen(int exponent) {
  Int128 power = 1;
  for (; exponent > 0; --exponent) power *= 10;
  return power;
}

std::optional<Int128> UnscaledOf(Scalar value, const Encoding& encoding) {
  const ColumnType& type = encoding.type;
  if (value.kind == Scalar::Kind::kText && encoding.form == Encoding::Form::kBase64) {
    const std::string bytes = DecodeBase64(value.text).value_or("");
    if (bytes.empty() || bytes.size() > sizeof(Int128)) return std::nullopt;
    const Int128 unscaled = FromTwosComplement(bytes);
    const Int128 limit = PowerOfTen(type.precision);
    return unscaled > -limit && unscaled < limit ? std::optional(unscaled) : std::nullopt;
  }
  if (value.kind != Scalar::Kind::kText && value.kind != Scalar::Kind::kNumber) return std::nullopt;
  const Result<Decimal> number = Decimal::Parse(value.text);
  if (!number) return std::nullopt;
  const std::string digits = number->digits();
  if (digits.empty()) return 0;
  const int zeros = number->exponent() + type.scale;
  if (zeros < 0 || std::ssize(digits) + zeros > type.precision) return std::nullopt;
  Int128 unscaled = 0;
  for (const char digit : digits) unscaled = (unscaled * 10) + (digit - '0');
  return (number->negative() ? -unscaled : unscaled) * PowerOfTen(zeros);
}

MomentKind MomentKindOf(TypeKind kind) {
  if (kind == TypeKind::kDate) return MomentKind::kDate;
  if (kind == TypeKind::kTime) return MomentKind::kTime;
  return kind == TypeKind::kTimestamp ? MomentKind::kTimestamp : MomentKind::kTimestampTz;
}

std::optional<std::int64_t> MomentOf(Scalar value, const Encoding& encoding) {
  const TypeKind kind = encoding.type.kind;
  if (value.kind == Scalar::Kind::kText) return ParseMoment(value.text, MomentKindOf(kind));
  std::optional<std::int64_t> moment = IntegerOf(value);
  if (!moment || kind == TypeKind::kDate) return moment;
  if (encoding.form == Encoding::Form::kPlain) return std::nullopt;
  const std::int64_t unit = encoding.form == Encoding::Form::kMillis ? 1000 : 1;
  if (__builtin_mul_overflow(*moment, unit, &*moment)) return std::nullopt;
  if (kind == TypeKind::kTime && (*moment < 0 || *moment >= kMicrosInDay)) return std::nullopt;
  return moment;
}

template <typename Number>
bool AppendIfAny(std::string& out, const std::optional<Number>& number) {
  if (number) out += BytesOf(*number);
  return number.has_value();
}

bool AppendBytesOf(std::string& out, Scalar value, TypeKind kind) {
  if (kind == TypeKind::kString) {
    if (value.kind != Scalar::Kind::kText && value.kind != Scalar::Kind::kJson) return false;
  } else if (value.kind == Scalar::Kind::kText) {
    const std::optional<std::string> bytes = DecodeBase64(value.text);
    if (bytes) out += *bytes;
    return bytes.has_value();
  } else if (value.kind != Scalar::Kind::kBytes) {
    return false;
  }
  out += value.text;
  return true;
}

std::string FormatFloating(double number, TypeKind kind) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  return kind == TypeKind::kFloat ? fmt::format("{}", static_cast<float>(number))
                                  : fmt::format("{}", number);
}

}  // namespace

std::string NameOfType(const ColumnType& type) {
  if (type.kind == TypeKind::kDecimal) {
    return fmt::format("decimal({}, {})", type.precision, type.scale);
  }
  return std::string(kTypeNames.at(static_cast<std::size_t>(type.kind)));
}

std::optional<ColumnType> ParseType(std::string_view name) {
  std::string spelled = ToLowerAscii(name);
  std::erase(spelled, ' ');
  std::string_view rest = spelled;
  const auto* found = std::ranges::find(kTypeNames, TakeUntil("(", rest));
  if (found == kTypeNames.end()) return std::nullopt;
  const auto kind = static_cast<TypeKind>(found - kTypeNames.begin());
  if (kind != TypeKind::kDecimal) {
    return *found == spelled ? std::optional(ColumnType{kind}) : std::nullopt;
  }
  if (!rest.ends_with(')')) return std::nullopt;
  rest.remove_suffix(1);
  const auto precision = ParseNumber<std::uint8_t>(TakeUntil(",", rest));
  const auto scale = ParseNumber<std::uint8_t>(rest);
  if (!precision || !scale || *precision == 0 || *precision > kMaxPrecision || *scale > *precision)
    return std::nullopt;
  return ColumnType{kind, *precision, *scale};
}

Result<Encoding> ParseEncoding(std::string_view text) {
  using enum Encoding::Form;
  const std::string_view name = TakeUntil(":", text);
  const std::optional<ColumnType> type = ParseType(name);
  if (!type) {
    return BadArgument("'{}' is none of the types {}. A decimal is written as decimal(9,2)", name,
                       fmt::join(kTypeNames, ", "));
  }
  const std::string form = ToLowerAscii(text);
  const bool has_unit = type->kind >= TypeKind::kTime && type->kind <= TypeKind::kTimestampTz;
  if (form.empty()) return Encoding{*type};
  if (has_unit && (form == "ms" || form == "us")) {
    return Encoding{*type, form == "ms" ? kMillis : kMicros};
  }
  if (type->kind == TypeKind::kDecimal && form == "base64") return Encoding{*type, kBase64};
  return BadArgument(
      "'{}' cannot follow {}: a time or a timestamp takes ms or us, and a decimal base64", text,
      name);
}

std::optional<std::int64_t> WholeNumberIn(std::string_view text) {
  if (const auto plain = ParseNumber<std::int64_t>(text)) return plain;
  const Result<Decimal> number = Decimal::Parse(text);
  return number ? number->ToInt64() : std::nullopt;
}

bool DoubleKeepsDigits(std::string_view number) {
  constexpr std::size_t kAlwaysKept = std::numeric_limits<double>::digits10;
  constexpr std::size_t kMostInAnyDouble = 767;
  if (number.size() <= kAlwaysKept) return true;
  const std::string digits = SignificantDigitsOf(number);
  if (digits.size() <= kAlwaysKept) return true;
  const std::optional<double> nearest = ParseNumber<double>(number);
  if (!nearest || digits.size() > kMostInAnyDouble) return false;
  return digits == SignificantDigitsOf(fmt::format("{}", *nearest)) ||
         digits == SignificantDigitsOf(fmt::format("{:.{}e}", *nearest, digits.size() - 1));
}

bool AppendValue(std::string& out, Scalar value, const Encoding& encoding) {
  const ColumnType& type = encoding.type;
  if (type.is_bytes()) return AppendBytesOf(out, value, type.kind);
  if (type.is_floating()) return AppendIfAny(out, FloatingOf(value, type.kind));
  if (type.kind == TypeKind::kDecimal) return AppendIfAny(out, UnscaledOf(value, encoding));
  std::optional<std::int64_t> number;
  if (type.kind != TypeKind::kBoolean) {
    number = type.is_whole() ? IntegerOf(value) : MomentOf(value, encoding);
  } else if (value.kind == Scalar::Kind::kBoolean || value.kind == Scalar::Kind::kNumber) {
    if (value.text == "true" || value.text == "1") number = 1;
    if (value.text == "false" || value.text == "0") number = 0;
  }
  if (number && type.is_narrow() && *number != static_cast<std::int32_t>(*number)) return false;
  return AppendIfAny(out, number);
}

std::string FormatDecimal(Int128 unscaled, int scale) {
  std::string text = fmt::format("{}", unscaled);
  if (scale <= 0) return text.append(static_cast<std::size_t>(-scale), '0');
  const std::ptrdiff_t sign = unscaled < 0 ? 1 : 0;
  const std::ptrdiff_t zeros = std::max<std::ptrdiff_t>(0, scale + 1 + sign - std::ssize(text));
  text.insert(text.begin() + sign, static_cast<std::size_t>(zeros), '0');
  text.insert(text.end() - scale, '.');
  return text;
}

std::string TextOfCell(std::string_view cell, const ColumnType& type) {
  if (type.kind == TypeKind::kString) return std::string(cell);
  if (type.kind == TypeKind::kBinary) return EncodeBase64(cell);
  if (type.kind == TypeKind::kDecimal) return FormatDecimal(NumberIn<Int128>(cell), type.scale);
  if (type.is_floating()) return FormatFloating(NumberIn<double>(cell), type.kind);
  const auto number = NumberIn<std::int64_t>(cell);
  if (type.kind == TypeKind::kBoolean) return number != 0 ? "true" : "false";
  return type.is_whole() ? std::to_string(number) : FormatMoment(number, MomentKindOf(type.kind));
}

Scalar::Kind KindOfText(const ColumnType& type) {
  if (type.kind == TypeKind::kBoolean) return Scalar::Kind::kBoolean;
  return type.is_whole() || type.is_floating() ? Scalar::Kind::kNumber : Scalar::Kind::kText;
}

void WriteRow(wire::JsonWriter& json, std::string_view row, std::span<const Field> fields) {
  json.BeginObject();
  for (const Field& field : fields) {
    json.Key(field.name);
    const Cell cell = TakeCell(row);
    if (!cell) {
      json.Raw("null");
    } else if (KindOfText(field.type) == Scalar::Kind::kText ||
               (field.type.is_floating() && !std::isfinite(NumberIn<double>(*cell)))) {
      json.String(TextOfCell(*cell, field.type));
    } else {
      json.Raw(TextOfCell(*cell, field.type));
    }
  }
  json.EndObject();
}

}  // namespace growler::lake

#include "core/model/ordered_bytes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/base/check.h"

namespace growler {
namespace {

constexpr char kNegative = 1;
constexpr char kZero = 2;
constexpr char kPositive = 3;
// Maps the powers of ten from -130 to 125 onto one byte.
constexpr int kMagnitudeBias = 130;

void AppendNumber(std::string& out, const Decimal& number) {
  const std::string digits = number.digits();
  if (digits.empty()) {
    out.push_back(kZero);
    return;
  }
  // Of two negative numbers the larger in size comes first, so their bytes are inverted.
  const int invert = number.negative() ? 0xff : 0;
  const int magnitude = number.exponent() + static_cast<int>(digits.size()) - 1;
  out.push_back(number.negative() ? kNegative : kPositive);
  out.push_back(static_cast<char>((magnitude + kMagnitudeBias) ^ invert));
  for (const char digit : digits) out.push_back(static_cast<char>(digit ^ invert));
  out.push_back(static_cast<char>(invert));
}

}  // namespace

void AppendOrderedPrefix(std::string& out, const Value& value) {
  const auto* binary = value.As<Binary>();
  const std::string* bytes = binary != nullptr ? &binary->bytes : value.As<std::string>();
  GROWLER_CHECK(bytes != nullptr);
  std::string_view rest = *bytes;
  for (std::size_t zero = 0; (zero = rest.find('\0')) != std::string_view::npos;) {
    out.append(rest.substr(0, zero + 1)).push_back('\xff');
    rest.remove_prefix(zero + 1);
  }
  out.append(rest);
}

void AppendOrdered(std::string& out, const Value& value) {
  if (const auto* number = value.As<Decimal>()) {
    AppendNumber(out, *number);
    return;
  }
  AppendOrderedPrefix(out, value);
  out.append({'\0', '\1'});
}

std::uint64_t HashBytes(std::string_view bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

}  // namespace growler

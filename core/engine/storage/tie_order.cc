#include "core/engine/storage/tie_order.h"

#include "core/base/hashes.h"

namespace growler::engine {
namespace {

constexpr std::size_t kTieBreakerBytes = 8;

// DynamoDB's own form of a number: an exponent byte, and then digits in base 100.
std::string CentesimalForm(const Decimal& number) {
  constexpr int kZero = 0x80;
  constexpr int kExponentBias = 0xc0;
  constexpr int kNegativeDigitBase = 101;
  constexpr char kNegativeEnd = 102;
  constexpr std::size_t kMaxPairs = 20;

  std::string digits = number.digits();
  if (digits.empty()) return {static_cast<char>(kZero)};
  const int exponent = number.exponent() - (number.exponent() % 2 == 0 ? 0 : 1);
  if (exponent != number.exponent()) digits.push_back('0');
  if (digits.size() % 2 != 0) digits.insert(0, 1, '0');
  const std::size_t pairs = digits.size() / 2;

  const int head = kExponentBias + static_cast<int>(pairs) + (exponent / 2);
  std::string form{static_cast<char>(number.negative() ? ~head : head)};
  for (std::size_t i = 0; i < digits.size(); i += 2) {
    const int pair = ((digits[i] - '0') * 10) + (digits[i + 1] - '0');
    form.push_back(static_cast<char>(number.negative() ? kNegativeDigitBase - pair : pair + 1));
  }
  if (number.negative() && pairs < kMaxPairs) form.push_back(kNegativeEnd);
  return form;
}

}  // namespace

void AppendTieBreaker(std::string& out, std::span<const KeyAttribute> attributes,
                      const Item& item) {
  std::string bytes = "Outliers";
  for (const KeyAttribute& attribute : attributes) {
    const Value& value = *item.Find(attribute.name);
    if (const auto* text = value.As<std::string>()) bytes += *text;
    if (const auto* binary = value.As<Binary>()) bytes += binary->bytes;
    if (const auto* number = value.As<Decimal>()) bytes += CentesimalForm(*number);
  }
  out.append(Md5().Add(bytes).Finish(), 0, kTieBreakerBytes);
}

}  // namespace growler::engine

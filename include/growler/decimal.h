#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace growler {

template <typename T>
class Result;

// A whole number, as opposed to the other types that C++ calls integral.
template <typename T>
concept Integer = std::integral<T> && sizeof(T) <= sizeof(std::uint64_t) &&
                  !std::same_as<T, bool> && !std::same_as<T, char>;

// A DynamoDB number: exact, with up to 38 significant digits, and either zero or of a magnitude
// from 1E-130 to just under 1E+126. Nothing is ever rounded: what does not fit is an error.
class Decimal {
 public:
  Decimal() = default;

  template <Integer T>
  Decimal(T value)
      : Decimal(
            value < 0,
            value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value),
            0) {}

  // Reads "12", "-0.5", "+1.5E10" and the like.
  static Result<Decimal> Parse(std::string_view text);

  Result<Decimal> Plus(const Decimal& other) const;
  Result<Decimal> Minus(const Decimal& other) const;

  // As DynamoDB returns it: no exponent and no spare zeros.
  [[nodiscard]] std::string ToString() const;
  // Empty if the number has a fraction or is out of range.
  [[nodiscard]] std::optional<std::int64_t> ToInt64() const;

  // The number is digits() times ten to the exponent(). The digits have no outer zeros, so zero
  // has none at all.
  [[nodiscard]] bool negative() const { return negative_; }
  [[nodiscard]] std::string digits() const;
  [[nodiscard]] int exponent() const { return exponent_; }

  bool operator==(const Decimal&) const = default;
  std::strong_ordering operator<=>(const Decimal& other) const;

 private:
  __extension__ using Coefficient = unsigned __int128;

  Decimal(bool negative, Coefficient coefficient, int exponent);

  Coefficient coefficient_ = 0;
  int exponent_ = 0;
  bool negative_ = false;
};

}  // namespace growler

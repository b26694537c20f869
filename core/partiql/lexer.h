#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace growler::partiql {

struct Token {
  enum class Kind : std::uint8_t {
    kName,        // price
    kQuotedName,  // "unit price"
    kKeyword,     // SELECT
    kString,      // 'text'
    kNumber,      // 1.5e3, without a sign
    kIon,         // `1`
    kSymbol,
    kUnreadable,
    kEnd,
  };

  Kind kind = Kind::kEnd;
  std::string_view text;  // With its quotes.

  // Whether this is the symbol, or in any letter case the keyword, given in upper case.
  [[nodiscard]] bool Is(std::string_view spelling) const;
  [[nodiscard]] bool is_name() const { return kind == Kind::kName || kind == Kind::kQuotedName; }
  // The text between the quotes, if it has any. A quote within it is still doubled.
  [[nodiscard]] std::string_view inside() const;
  [[nodiscard]] std::string Unquoted() const;
};

// Removes the first token from `text`, with the spaces and comments before it. An unreadable token
// takes all the rest.
Token TakeToken(std::string_view& text);

std::string UpperCase(std::string_view text);

// "line:column:length" of `part`, which points into `statement`.
std::string PlaceOf(std::string_view part, std::string_view statement);

}  // namespace growler::partiql

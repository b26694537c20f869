#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace growler::expression {

inline constexpr std::string_view kWhitespace = " \t\r\n";

struct Token {
  enum class Kind : std::uint8_t {
    kWord,              // size, SET, price
    kNamePlaceholder,   // #price
    kValuePlaceholder,  // :limit
    kDigits,
    kSymbol,  // Any other character, or one of <>, <= and >=.
    kEnd,
  };

  Kind kind = Kind::kEnd;
  std::string_view text;

  // Whether this is the symbol, or in any letter case the keyword, given in upper case.
  [[nodiscard]] bool Is(std::string_view spelling) const;
};

// `text` is not empty.
Token FirstToken(std::string_view text);

// Never fails: what fits no grammar is left for the parser to report. The last token is kEnd.
std::vector<Token> Tokenize(std::string_view text);

// Whether the word may appear in a path only through a placeholder.
bool IsReserved(std::string_view word);

}  // namespace growler::expression

#include "core/partiql/lexer.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/partiql/keywords.h"

namespace growler::partiql {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kSymbols = "()[]{},.:;?*+-/%=<>@";
constexpr std::array<std::string_view, 7> kSymbolPairs{"<>", "<=", ">=", "!=", "<<", ">>", "||"};

char Upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool StartsWord(char c) { return (IsAsciiAlphanumeric(c) && !IsDigit(c)) || c == '_' || c == '$'; }
bool ContinuesWord(char c) { return StartsWord(c) || IsDigit(c); }

bool IsKeyword(std::string_view word) {
  return std::ranges::binary_search(kKeywords, word, [](auto left, auto right) {
    return std::ranges::lexicographical_compare(left, right, {}, Upper, Upper);
  });
}

void Skip(std::string_view& text, std::size_t count) {
  text.remove_prefix(std::min(count, text.size()));
}

// Stops at a block comment that has no end.
void SkipBlanks(std::string_view& text) {
  while (true) {
    Skip(text, text.find_first_not_of(" \t\r\n\f\v"));
    if (text.starts_with("--")) {
      Skip(text, text.find_first_of("\r\n"));
    } else if (text.starts_with("/*") && text.find("*/", 2) != std::string_view::npos) {
      Skip(text, text.find("*/", 2) + 2);
    } else {
      return;
    }
  }
}

// In these, a length of 0 means that the token is unreadable.

std::size_t QuotedLength(std::string_view text) {
  const char quote = text.front();
  for (std::size_t at = text.find(quote, 1); at != std::string_view::npos;) {
    if (!text.substr(at + 1).starts_with(quote)) return at + 1;
    at = text.find(quote, at + 2);
  }
  return 0;
}

std::size_t NumberLength(std::string_view text) {
  const auto end_of_digits = [text](std::size_t from) {
    return std::min(text.find_first_not_of(kDigits, from), text.size());
  };
  const auto has = [text](std::size_t at, std::string_view wanted) {
    return at < text.size() && wanted.find(text[at]) != std::string_view::npos;
  };
  std::size_t end = end_of_digits(0);
  std::int64_t scale = 0;
  if (has(end, ".")) {
    const std::size_t fraction = end + 1;
    if (has(fraction, ".")) return 0;
    end = end_of_digits(fraction);
    scale = static_cast<std::int64_t>(end - fraction);
  }
  if (!has(end, "eE")) return end;
  // DynamoDB keeps the exponent and the scale in 32 bits each.
  const std::size_t begin = end + (has(end + 1, "+") ? 2 : 1);
  end = end_of_digits(end + (has(end + 1, "+-") ? 2 : 1));
  const auto exponent = ParseNumber<std::int32_t>(text.substr(begin, end - begin));
  return exponent && std::in_range<std::int32_t>(scale - *exponent) ? end : 0;
}

std::pair<Token::Kind, std::size_t> Classify(std::string_view text) {
  using enum Token::Kind;
  const char first = text.front();
  if (StartsWord(first)) {
    const std::string_view word(text.begin(), std::ranges::find_if_not(text, ContinuesWord));
    return {IsKeyword(word) ? kKeyword : kName, word.size()};
  }
  if (IsDigit(first) || (first == '.' && text.size() > 1 && IsDigit(text[1]))) {
    return {kNumber, NumberLength(text)};
  }
  if (first == '\'') return {kString, QuotedLength(text)};
  if (first == '"') return {kQuotedName, QuotedLength(text)};
  if (first == '`') return {kIon, QuotedLength(text)};
  if (std::ranges::count(kSymbolPairs, text.substr(0, 2)) > 0) return {kSymbol, 2};
  const bool is_symbol = kSymbols.find(first) != std::string_view::npos && !text.starts_with("/*");
  return {kSymbol, is_symbol ? 1 : 0};
}

}  // namespace

bool Token::Is(std::string_view spelling) const {
  return std::ranges::equal(text, spelling, {}, Upper);
}

std::string_view Token::inside() const {
  const bool quoted = kind == Kind::kQuotedName || kind == Kind::kString || kind == Kind::kIon;
  return quoted ? text.substr(1, text.size() - 2) : text;
}

std::string Token::Unquoted() const {
  const std::string_view content = inside();
  if (content.size() == text.size()) return std::string(text);
  std::string unquoted;
  for (std::size_t at = 0; at < content.size(); at += content[at] == text.front() ? 2 : 1) {
    unquoted.push_back(content[at]);
  }
  return unquoted;
}

Token TakeToken(std::string_view& text) {
  SkipBlanks(text);
  if (text.empty()) return {Token::Kind::kEnd, text};
  const auto [kind, length] = Classify(text);
  const Token token =
      length == 0 ? Token{Token::Kind::kUnreadable, text} : Token{kind, text.substr(0, length)};
  text.remove_prefix(token.text.size());
  return token;
}

std::string UpperCase(std::string_view text) {
  std::string upper(text);
  std::ranges::transform(upper, upper.begin(), Upper);
  return upper;
}

std::string PlaceOf(std::string_view part, std::string_view statement) {
  const std::string_view before(statement.begin(), part.begin());
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  return fmt::format("{}:{}:{}", std::ranges::count(before, '\n') + 1, Utf16Length(line) + 1,
                     Utf16Length(part));
}

}  // namespace growler::partiql

#include "core/expression/lexer.h"

#include <algorithm>

#include "core/expression/reserved_words.h"

namespace growler::expression {
namespace {

using Kind = Token::Kind;

char ToUpper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsLetter(char c) { return ToUpper(c) >= 'A' && ToUpper(c) <= 'Z'; }
bool IsWordCharacter(char c) { return IsLetter(c) || IsDigit(c) || c == '_'; }
bool IsUtf8Continuation(char c) { return (static_cast<unsigned char>(c) & 0xc0) == 0x80; }

// The first character, and all after it that belong.
std::string_view Run(std::string_view text, bool (*belongs)(char)) {
  return {text.begin(), std::find_if_not(text.begin() + 1, text.end(), belongs)};
}

}  // namespace

Token FirstToken(std::string_view text) {
  const char first = text.front();
  const std::string_view word = Run(
      text, IsLetter(first) || first == '#' || first == ':' ? IsWordCharacter : IsUtf8Continuation);
  if (IsLetter(first)) return {Kind::kWord, word};
  if (first == '#' && word.size() > 1) return {Kind::kNamePlaceholder, word};
  if (first == ':' && word.size() > 1) return {Kind::kValuePlaceholder, word};
  if (IsDigit(first)) return {Kind::kDigits, Run(text, IsDigit)};
  const std::string_view pair = text.substr(0, 2);
  return {Kind::kSymbol, pair == "<>" || pair == "<=" || pair == ">=" ? pair : word};
}

bool Token::Is(std::string_view spelling) const {
  return std::ranges::equal(text, spelling, {}, ToUpper);
}

std::vector<Token> Tokenize(std::string_view text) {
  std::vector<Token> tokens;
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(kWhitespace), text.size()));
    if (text.empty()) break;
    tokens.push_back(FirstToken(text));
    text.remove_prefix(tokens.back().text.size());
  }
  tokens.push_back({Kind::kEnd, text});
  return tokens;
}

bool IsReserved(std::string_view word) {
  return std::ranges::binary_search(kReservedWords, word, [](auto left, auto right) {
    return std::ranges::lexicographical_compare(left, right, {}, ToUpper, ToUpper);
  });
}

}  // namespace growler::expression

#include "tools/race/check/random_ids.h"

#include <algorithm>
#include <cctype>
#include <string_view>
#include <vector>

namespace growler::race {
namespace {

// A shorter number may be a sum, whose value matters.
constexpr std::size_t kShortestId = 8;
constexpr std::size_t kShortestNumericId = 16;
constexpr std::size_t kLengthsApart = 2;  // An id may lack its leading zeros.

std::vector<std::string_view> LongWordsIn(std::string_view text) {
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  const auto is_in_word = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  std::vector<std::string_view> words;
  for (const auto* begin = text.begin(); begin != text.end();) {
    const std::string_view word(begin, std::find_if_not(begin, text.end(), is_in_word));
    const bool is_fraction = begin != text.begin() && begin[-1] == '.';
    if (std::ranges::any_of(word, is_letter) ? word.size() >= kShortestId
                                             : word.size() >= kShortestNumericId && !is_fraction) {
      words.push_back(word);
    }
    begin += std::max<std::size_t>(word.size(), 1);
  }
  return words;
}

std::set<std::string_view> LongWordsOf(const Outcome& outcome) {
  std::set<std::string_view> all;
  for (const Fact& fact : outcome.facts) {
    for (const std::string_view word : LongWordsIn(fact.shape)) all.insert(word);
  }
  return all;
}

}  // namespace

RandomIds::RandomIds(const Outcome& serial, const Outcome& twin) {
  const std::set<std::string_view> others = LongWordsOf(twin);
  for (const std::string_view word : LongWordsOf(serial)) {
    if (others.contains(word)) {
      constants_.emplace(word);
    } else {
      shortest_ = std::min(shortest_, word.size() - kLengthsApart);
      longest_ = std::max(longest_, word.size() + kLengthsApart);
    }
  }
}

RandomIds RandomIds::Any() {
  RandomIds ids;
  std::swap(ids.shortest_, ids.longest_);
  return ids;
}

Outcome RandomIds::Blanked(Outcome outcome) const {
  if (longest_ == 0) return outcome;
  for (Fact& fact : outcome.facts) {
    std::string shape;
    const char* done = fact.shape.data();
    for (const std::string_view word : LongWordsIn(fact.shape)) {
      if (word.size() < shortest_ || word.size() > longest_ ||
          constants_.contains(std::string(word)))
        continue;
      shape.append(done, word.begin()).append("<id>");
      fact.ids.emplace_back(word);
      done = word.end();
    }
    shape += std::string_view(fact.shape).substr(done - fact.shape.data());
    fact.shape = std::move(shape);
  }
  return outcome;
}

}  // namespace growler::race

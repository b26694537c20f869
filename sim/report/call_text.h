#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "growler/dynamo.h"
#include "sim/runtime/log.h"

namespace growler::sim {

// How the program under test would talk about its items.
struct Vocabulary {
  // Names an item of a table, given its key or the whole of it.
  std::function<std::string(std::string_view table, const Item&)> name_item;
  // A short name for an attribute. An empty one leaves the attribute out of items and updates.
  std::function<std::string_view(std::string_view)> name_attribute;
  bool number_files = false;  // Whether URLs become f1, f2 and so on.
  bool number_uuids = true;
  bool name_found_items = false;  // Whether each item of a page comes after its name.
};

// For any program: an item is its table and its key, as in jobs["j1"]. The detailed log must
// outlive it.
Vocabulary PlainVocabulary(const DetailedLog& details);

// Describes the elements from first to last, which is the order in which things get their numbers.
template <typename Range, typename Describe>
std::string JoinEach(const Range& elements, const Describe& describe) {
  std::vector<std::string> parts;
  parts.reserve(elements.size());
  for (const auto& element : elements) parts.push_back(describe(element));
  return fmt::to_string(fmt::join(parts, ", "));
}

// The start of a hash, in words too short to be taken for a random id.
std::string InShortWords(std::string_view digits);

// "resent ", or nothing for kSent.
std::string_view PrefixOf(PendingCall::Phase phase);

// Puts the calls of one run into words. UUIDs become v1, v2 and so on, in order of appearance, so
// that a reader can see which are equal.
class CallText {
 public:
  explicit CallText(Vocabulary vocabulary) : vocabulary_(std::move(vocabulary)) {}

  // The call, and then each of its parts if it has several.
  std::vector<CallLine> Describe(const Call& call);
  [[nodiscard]] std::string Name(std::string_view table, const Item& item) const {
    return vocabulary_.name_item(table, item);
  }
  std::string Show(const Item& item);
  std::string ShowFile(const std::string& url);
  std::string ShowValue(const Value& value);
  [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }

 private:
  using Numbers = std::map<std::string, std::size_t, std::less<>>;

  Vocabulary vocabulary_;
  Numbers uuids_;
  Numbers files_;
};

}  // namespace growler::sim

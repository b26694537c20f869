#include "core/engine/items/key_ranges.h"

#include <limits>

#include "core/base/check.h"
#include "core/model/ordered_bytes.h"

namespace growler::engine {

KeyRange Narrow(const std::string& prefix, const expression::KeyTerm& term) {
  using expression::Op;
  GROWLER_CHECK(!term.operands.empty() && term.operands.front() != nullptr);
  const auto equal_to = [&prefix](const Value* value) {
    std::string key = prefix;
    AppendOrdered(key, *value);
    return KeyRange::WithPrefix(key);
  };
  const KeyRange all = KeyRange::WithPrefix(prefix);
  KeyRange equal = equal_to(term.operands.front());
  switch (term.op) {
    case Op::kLess:
      return {all.begin, equal.begin};
    case Op::kLessOrEqual:
      return {all.begin, equal.end};
    case Op::kGreater:
      return {equal.end, all.end};
    case Op::kGreaterOrEqual:
      return {equal.begin, all.end};
    case Op::kBetween:
      return {equal.begin, equal_to(term.operands.back()).end};
    case Op::kBeginsWith: {
      std::string key = prefix;
      AppendOrderedPrefix(key, *term.operands.front());
      return KeyRange::WithPrefix(key);
    }
    default:
      return equal;
  }
}

KeyRange SegmentOf(const Keyspace& keyspace, std::int64_t segment, std::int64_t total) {
  GROWLER_CHECK(segment >= 0 && segment < total);
  const std::uint64_t width =
      std::numeric_limits<std::uint64_t>::max() / static_cast<std::uint64_t>(total);
  const auto begin_of = [&](std::int64_t number) {
    std::string key = keyspace.Prefix();
    AppendBigEndian(key, width * static_cast<std::uint64_t>(number));
    return key;
  };
  return {begin_of(segment), segment + 1 < total ? begin_of(segment + 1)
                                                 : KeyRange::WithPrefix(keyspace.Prefix()).end};
}

KeyRange RestOf(KeyRange range, const std::string& key, Direction direction) {
  GROWLER_CHECK(range.Contains(key));
  if (direction == Direction::kForward) range.begin = key + '\0';
  if (direction == Direction::kBackward) range.end = key;
  return range;
}

}  // namespace growler::engine

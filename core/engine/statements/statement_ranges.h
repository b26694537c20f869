#pragma once

#include <vector>

#include "core/engine/storage/key_layout.h"
#include "core/model/storage.h"
#include "core/partiql/lowered.h"

namespace growler::engine {

// What a SELECT reads. The WHERE clause as a whole is the filter of each range.
struct SelectRanges {
  std::vector<KeyRange> ranges;  // In the order of reading. No two overlap.
  Direction direction = Direction::kForward;
};

// One range for each alternative of the WHERE clause, or else all of the keyspace.
Result<SelectRanges> RangesOf(const partiql::Lowered& select, const Keyspace& keyspace);

// Whether the clause as a whole demands one of some partitions.
bool PinsPartitions(const expression::Expression& where, const KeySchema& key);

}  // namespace growler::engine

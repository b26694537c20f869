// The ranges of stored keys that reads go through.
#pragma once

#include <cstdint>
#include <string>

#include "core/engine/storage/key_layout.h"
#include "core/expression/key_condition.h"
#include "core/model/storage.h"

namespace growler::engine {

// The keys that start with `prefix` and go on with a value that satisfies the term.
KeyRange Narrow(const std::string& prefix, const expression::KeyTerm& term);

// Segments are equal slices of the partition key's hash.
KeyRange SegmentOf(const Keyspace& keyspace, std::int64_t segment, std::int64_t total);

// What comes after `key`, which is in the range.
KeyRange RestOf(KeyRange range, const std::string& key, Direction direction);

}  // namespace growler::engine

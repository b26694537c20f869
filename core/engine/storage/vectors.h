// Vectors in items and in the entries of vector indexes, which hold them as 32-bit floats.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/engine/storage/schema.h"
#include "growler/result.h"

namespace growler::engine {

inline constexpr std::size_t kMaxDimensions = 4096;

Status CheckVectorsAllowed(BillingMode mode);

// Empty unless every element is a number that a float can hold.
std::optional<std::vector<float>> FloatsIn(const List& list);
List ListOf(const std::vector<float>& floats);

// What the index holds of the item, with the vector packed into a binary. Empty if the item has no
// vector that fits the index.
std::optional<Item> VectorEntryFor(const Table& table, const Index& index, const Item& item);
std::vector<float> Unpack(const Binary& packed);

// Checks the vectors and search attributes that `after` has, unless `before` had the same.
Status CheckVectors(const Table& table, const Item& before, const Item& after);

}  // namespace growler::engine

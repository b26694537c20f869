// DynamoDB orders index entries that have equal keys by a salted MD5 of their items' keys.
#pragma once

#include <span>
#include <string>

#include "core/engine/storage/schema.h"

namespace growler::engine {

// Appends the hash of these attributes of the item, which must have them.
void AppendTieBreaker(std::string& out, std::span<const KeyAttribute> attributes, const Item& item);

}  // namespace growler::engine

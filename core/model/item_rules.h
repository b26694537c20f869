// What DynamoDB demands of any value, and how it counts a value's size.
#pragma once

#include <cstddef>

#include "growler/result.h"
#include "growler/value.h"

namespace growler {

// Refuses empty sets, repeated members, bad names, text that is not UTF-8 and deep nesting.
Status ValidateValue(const Value& value);
Status ValidateItem(const Item& item);

Failure NestedTooDeep();

// The bytes that count towards DynamoDB's limits.
std::size_t SizeOf(const Value& value);
std::size_t SizeOf(const Item& item);

}  // namespace growler

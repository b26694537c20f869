#pragma once

#include <compare>

#include "core/expression/tree.h"

namespace growler::expression {

// Evaluates a condition or a filter. An absent item is an empty one.
bool Holds(const Expression& condition, const Item& item);

// Unordered unless both are strings, both numbers or both binaries.
std::partial_ordering Compare(const Value& left, const Value& right);

}  // namespace growler::expression

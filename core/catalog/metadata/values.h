// Iceberg's JSON form of a single value, as a column's default has it.
#pragma once

#include <string_view>

#include "core/codec/json.h"

namespace growler::catalog {

struct PrimitiveType {
  std::string_view name;  // Without its parameters.
  int size = 0;           // A fixed's length, or a decimal's precision.
  int scale = 0;
};

// Fails, with the form that the type takes, unless every Iceberg library can read the value.
Status CheckValue(const PrimitiveType& type, const Json& value);

bool IsUuid(std::string_view text);

}  // namespace growler::catalog

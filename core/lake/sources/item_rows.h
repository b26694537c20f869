// DynamoDB's items as rows.
#pragma once

#include <cstdint>

#include "core/lake/sources/row_builder.h"
#include "growler/value.h"

namespace growler::lake {

// DynamoDB stores 10.00 as 10, so no value tells that a column has only whole numbers. This holds
// every 64-bit integer, and most of what a double prints as.
inline constexpr ColumnType kItemNumbers{TypeKind::kDecimal, 38, 18};

// Maps, lists and sets become plain JSON.
Result<std::uint32_t> RowOfItem(const Item& item, RowBuilder& builder, RowBuilder::Mode mode);

}  // namespace growler::lake

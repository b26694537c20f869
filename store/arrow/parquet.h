#pragma once

#include "store/arrow/module.h"

namespace growler::arrow_module {

GrowlerOutcome WriteParquet(const GrowlerColumn* columns, std::size_t column_count,
                            const GrowlerBytes* rows, std::size_t row_count, GrowlerPacking packing,
                            GrowlerSink sink);
GrowlerOutcome ReadParquet(GrowlerBytes file, const GrowlerColumn* columns,
                           std::size_t column_count, const std::uint32_t* positions,
                           std::size_t position_count, GrowlerSink rows, GrowlerSink sink);

}  // namespace growler::arrow_module

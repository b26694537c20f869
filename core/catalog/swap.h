#pragma once

#include <string>

#include "core/catalog/catalog_context.h"
#include "core/catalog/rows.h"

namespace growler::catalog {

// Points the table at `location` with one UpdateItem, if its row is unchanged. That has no
// idempotency token, so when its condition fails, the writer who got in first may have been an
// earlier copy of itself. LostRace() means that it was not.
Status Swap(const CatalogContext& context, const TableName& name, const Row& row,
            const std::string& location, const Stamp& stamp);

}  // namespace growler::catalog

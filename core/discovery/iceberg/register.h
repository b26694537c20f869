// Giving a discovered Iceberg table a name in the catalog.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/catalog/catalog_context.h"
#include "core/discovery/iceberg/iceberg_pointer.h"

namespace growler::lake {

enum class Registered : std::uint8_t { kAdded, kAdvanced, kUnchanged, kCatalogIsAhead };

std::string_view NameOf(Registered outcome);

// After its folder. An empty `database` means the folder above that, without any ".db".
TableName CatalogNameFor(std::string_view table_url, std::string_view database);

// Makes the namespace if it is missing. Moves a pointer only forward, and only of the same table,
// which nobody has committed to through the catalog. kCommitFailed says why it would not.
Result<Registered> RegisterFound(const catalog::CatalogContext& context, const TableName& name,
                                 const IcebergPointer& found);

}  // namespace growler::lake

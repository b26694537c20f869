// An Iceberg catalog's item points at a table's files. Whoever has moved or removed that pointer
// goes on to delete files that only the old one named, and a loss of power must not bring it back.
// That may be any client, and DynamoDB has no request for a sync. So the engine recognises these
// writes, by the layout of Iceberg's DynamoDbCatalog, and always has them synced.
#pragma once

#include <cstdint>

#include "core/engine/storage/changes.h"

namespace growler::engine {

bool IsCatalogTable(const Table& table);
bool ChangesCatalogPointer(const ItemChange& change);
Result<bool> HasCatalogTable(const StorageReader& storage, std::uint32_t database_id);

}  // namespace growler::engine

#include "core/engine/storage/catalog_pointers.h"

#include "core/base/check.h"
#include "core/engine/storage/schema_store.h"

namespace growler::engine {

bool IsCatalogTable(const Table& table) {
  const KeySchema& key = table.key;
  return !table.backup && key.Has("namespace") &&
         (key.Has("identifier") || key.Has("view_identifier"));
}

bool ChangesCatalogPointer(const ItemChange& change) {
  const auto is_pointer = [](const std::optional<Item>& item) {
    return item && item->Find("p.metadata_location") != nullptr;
  };
  return IsCatalogTable(*change.table) && (is_pointer(change.before) || is_pointer(change.after));
}

Result<bool> HasCatalogTable(const StorageReader& storage, std::uint32_t database_id) {
  GROWLER_ASSIGN_OR_RETURN(const Schema schema, LoadSchema(storage, database_id));
  for (const auto& [name, table] : schema.tables) {
    if (IsCatalogTable(*table)) return true;
  }
  return false;
}

}  // namespace growler::engine

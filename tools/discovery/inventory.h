// The tables below all of a configuration's base paths.
#pragma once

#include <string>
#include <vector>

#include "core/discovery/walk/walk.h"
#include "tools/discovery/configuration.h"

namespace growler::discovery {

struct InventoryTable {
  lake::FoundTable found;  // Has only the formats that were asked for.
  BasePath base;           // Has an id and a hint only if they are this table's.
  bool is_both = false;    // Whatever was asked for.
};

struct Inventory {
  std::vector<InventoryTable> tables;  // By URL.
  std::vector<std::string> problems;
  std::vector<Error> failures;  // Of whole base paths.
};

Result<Inventory> TakeInventory(lake::Folders& folders, const Configuration& configuration,
                                std::size_t jobs);

// A folder of both formats gives two.
std::vector<lake::SyncedTable> TablesToSync(const Inventory& inventory);

}  // namespace growler::discovery

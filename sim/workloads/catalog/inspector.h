// Looks at the catalog's rows and files as they truly are, without the catalog's help.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "sim/actors/simulation.h"
#include "sim/workloads/catalog/model.h"

namespace growler::sim {

// A table or a view that names a file which does not exist.
struct Dangling {
  std::string owner;  // As in "table db.a".
  std::size_t step;
};

// Sets `first` when the run has one. It must outlive the simulation.
void WatchPointers(Simulation& simulation, Backend backend, std::optional<Dangling>& first);

Result<CatalogState> Inspect(Backend backend);
// Of all files, current or not.
Result<Marks> MarksInFiles(Backend backend);

}  // namespace growler::sim

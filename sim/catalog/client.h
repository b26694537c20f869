#pragma once

#include <string>
#include <vector>

#include "growler/catalog.h"
#include "sim/catalog/model.h"
#include "sim/catalog/scenario.h"
#include "sim/simulation.h"

namespace growler::sim {

// Performs a script through the real catalog. Each call to the catalog is one of the actor's
// operations, and goes into `events` under its OperationId.
void Perform(const Script& script, Catalog& catalog, Actor& actor,
             std::vector<CatalogEvent>& events);

}  // namespace growler::sim

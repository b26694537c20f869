#pragma once

#include <string>

#include "sim/workloads/catalog/runner.h"

namespace growler::sim {

// What the linearizability check is given, and its verdict, on one line. For other checkers:
// docs/reference/sim.md has the fields.
std::string HistoryJson(const CatalogRun& run);

}  // namespace growler::sim

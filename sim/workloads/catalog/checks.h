#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sim/runtime/violation.h"
#include "sim/workloads/catalog/linearizability.h"
#include "sim/workloads/catalog/runner.h"

namespace growler::sim {

inline constexpr std::string_view kLinearizability =
    "operations take effect one at a time (linearizability)";

// The first check that the run fails, if any. The checks that say most come first.
std::optional<Violation> Check(const CatalogRun& run);

// What must be linearizable: the raced operations, and then the state that they left. Listings that
// DynamoDB may have shown the past are left out. It points into the run.
std::vector<Timed<CatalogModel::Event>> HistoryOf(const CatalogRun& run);

}  // namespace growler::sim

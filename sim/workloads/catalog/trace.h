// A scenario of the catalog's in a trace.
#pragma once

#include <utility>

#include "sim/workloads/catalog/client.h"

namespace growler::traced {
class CatalogRace;
}

namespace growler::sim {

void WriteCatalogRace(const CatalogUnderTest& catalog, const Scenario& scenario,
                      traced::CatalogRace& race);
// kInvalidArgument, with the cause, for one that this release cannot run.
Result<std::pair<CatalogUnderTest, Scenario>> ReadCatalogRace(const traced::CatalogRace& race);

}  // namespace growler::sim

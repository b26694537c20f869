#pragma once

#include <cstdint>
#include <vector>

#include "growler/catalog.h"
#include "sim/actors/simulation.h"
#include "sim/workloads/catalog/model.h"
#include "sim/workloads/catalog/mutants.h"
#include "sim/workloads/catalog/scenario.h"

namespace growler::sim {

// Traces store these numbers.
enum class Protocol : std::uint8_t { kGrowler, kIcebergJava };

// The catalog that a run tests.
struct CatalogUnderTest {
  Protocol protocol = Protocol::kGrowler;
  const Mutant* mutant = nullptr;  // Of Growler's catalog.
};

CatalogOptions SimulatedCatalogOptions();

// Adds an actor that performs the script. Each of its calls to the catalog is an operation, and
// goes into `events` under its OperationId. `script` and `events` must outlive the run.
void SpawnClient(Simulation& simulation, const CatalogUnderTest& catalog_under_test,
                 const Script& script, std::vector<CatalogEvent>& events);

}  // namespace growler::sim

#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "growler/result.h"
#include "sim/catalog/model.h"
#include "sim/catalog/mutants.h"
#include "sim/catalog/scenario.h"
#include "sim/chooser.h"
#include "sim/fiber.h"
#include "sim/log.h"
#include "sim/world.h"

namespace growler::sim {

// Far more steps than any scenario needs, retries included.
inline constexpr std::size_t kMaxSteps = 2000;

// Everything that happened in one run: the race, and then the reading back of its result.
struct CatalogRun {
  CatalogState before;
  Log log;
  std::vector<CatalogEvent> events;  // By OperationId.
  // The steps and operations beyond these counts are the reader's.
  std::size_t raced_steps = 0;
  std::size_t raced_operations = 0;
  bool finished = false;  // Within kMaxSteps.
};

// Runs scenarios against the real catalog. Runs in a row that have one set-up are the cheapest.
class Runner {
 public:
  // Without a mutant, the catalog runs as it ships.
  Runner(Store store, const Mutant* mutant) : world_(World::On(store)), mutant_(mutant) {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  // Fails only if the store or the set-up does. Whatever else goes wrong is for the checks to find.
  Result<CatalogRun> Run(const Scenario& scenario, Chooser& chooser);

 private:
  Status SetUp(Backend backend, const Script& script);

  StackPool stacks_;
  std::unique_ptr<World> world_;
  const Mutant* mutant_;
  std::optional<std::vector<Operation>> set_up_;  // What world_ starts from.
  CatalogState after_set_up_;
};

}  // namespace growler::sim

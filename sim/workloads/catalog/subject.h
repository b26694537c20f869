// The catalog's scenarios, as the search driver sees them.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>

#include "sim/search/subject.h"
#include "sim/workloads/catalog/runner.h"

namespace growler::sim {

// What all the scenarios of one search run on.
struct CatalogRunners {
  CatalogRunners(CatalogUnderTest tested, Store store, std::size_t jobs)
      : catalog(tested), for_replays(Store::kMemory, tested) {
    while (by_job.size() < jobs) by_job.emplace_back(store, tested);
  }

  CatalogUnderTest catalog;
  std::deque<Runner> by_job;
  Runner for_replays;  // Any store gives the same runs, and memory is the quickest.
};

std::shared_ptr<Subject> CatalogSubject(std::shared_ptr<CatalogRunners> runners, Scenario scenario);

}  // namespace growler::sim

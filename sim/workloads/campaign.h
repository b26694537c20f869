// What `growler sim` can run: the workloads of the catalog and of the lake.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/actors/world.h"
#include "sim/search/driver.h"
#include "sim/workloads/catalog/client.h"

namespace growler::sim {

struct Campaign {
  std::vector<std::string> workloads;     // Without any: all that suit the rest.
  std::optional<std::size_t> scenario;    // Only this one of each list, counted from 1.
  std::optional<std::size_t> max_actors;  // An exhaustive search leaves out larger scenarios.
  std::string mutant;                     // May be empty.
  Protocol protocol = Protocol::kGrowler;
  Store store = Store::kMemory;
  SearchOptions search;
};

std::vector<std::string> WorkloadNames();
std::vector<std::string> MutantNames();
// Of a workload or a mutant.
inline bool IsOfLake(std::string_view name) { return name.starts_with("lake-"); }

// The campaign's names must be among those above, and it must outlive the workloads.
Result<std::vector<Workload>> WorkloadsOf(const Campaign& campaign);

// A line of JSON for a run of the catalog, and nothing for one of the lake.
std::string HistoryOf(const Workload& workload, const RunResult& run);

// These two are for a trace of one of these workloads, and give kInvalidArgument with the cause.
Result<std::shared_ptr<Subject>> SubjectIn(const traced::Trace& message);
Result<Finding> ReplayWorkload(std::string_view trace);

// The workloads, faults and mutants that there are.
std::string TextListing();
std::string JsonListing();

}  // namespace growler::sim

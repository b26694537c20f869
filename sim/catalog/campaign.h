// Many runs, each from its own seed.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "growler/result.h"
#include "sim/catalog/checks.h"
#include "sim/catalog/mutants.h"
#include "sim/catalog/runner.h"
#include "sim/catalog/workloads.h"
#include "sim/world.h"

namespace growler::sim {

struct Campaign {
  std::span<const Workload> workloads;
  const Mutant* mutant = nullptr;
  Store store = Store::kMemory;
  std::uint64_t first_seed = 1;  // Each workload counts up from it.
  std::uint64_t runs = 1;        // In all, shared evenly among the workloads.
  bool keep_first_runs = false;  // Of each workload, as samples.
};

// What the racing actors of one workload did.
struct Tally {
  const Workload* workload = nullptr;
  std::uint64_t runs = 0;
  std::uint64_t overlapping_runs = 0;  // In which one operation began while another was under way.
  std::uint64_t steps = 0;
  // Counts by error code. An unknown outcome is kOutcomeUnknown, and a success has no code.
  std::map<Verb, std::map<std::optional<ErrorCode>, std::uint64_t>> outcomes;
};

struct SeededRun {
  const Workload* workload = nullptr;
  std::uint64_t seed = 0;
  CatalogRun run;
  std::optional<Violation> violation;
};

struct CampaignResult {
  std::uint64_t runs = 0;
  std::vector<Tally> tallies;  // Of the workloads that ran.
  std::vector<SeededRun> samples;
  std::optional<SeededRun> failure;
};

// Told how many runs are done, every so often. Returns whether to go on.
using Progress = std::function<bool(std::uint64_t runs)>;

// The workloads take turns of a hundred runs. The campaign ends with the first turn that has a
// violation, and keeps that turn's shortest failing run.
Result<CampaignResult> RunCampaign(const Campaign& campaign, const Progress& progress);

}  // namespace growler::sim

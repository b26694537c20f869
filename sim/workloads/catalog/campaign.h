// Many runs of many scenarios. The result does not depend on the number of threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "growler/result.h"
#include "sim/workloads/catalog/recording.h"
#include "sim/workloads/catalog/stats.h"
#include "sim/workloads/catalog/workloads.h"

namespace growler::sim {

struct Campaign {
  std::vector<const Workload*> workloads;
  std::optional<std::size_t> scenario;    // Only this one of each list, counted from 1.
  std::optional<std::size_t> max_actors;  // Under kExhaustive, larger scenarios are left out.
  Subject subject;
  FaultPlan plan;
  Store store = Store::kMemory;
  Strategy strategy = Strategy::kRandom;
  std::uint64_t first_seed = 1;  // Each workload counts up from it.
  // In all shards together. Under kExhaustive, the most for one scenario.
  std::uint64_t runs = 1;
  std::uint64_t shard = 0;  // Counted from 0.
  std::uint64_t shards = 1;
  std::size_t jobs = 1;
  bool open_ended = false;       // It samples until it is stopped, so that leaves nothing undone.
  bool keep_going = false;       // After a violation.
  bool keep_first_runs = false;  // Of each workload, as samples.
};

// Any thread may call these.
struct Callbacks {
  // Asked before each run.
  std::function<bool()> go_on = [] { return true; };
  // Told of runs, or of scenarios under kExhaustive. These two are called by one thread at a time.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress;
  // If set, is given each run's history as a line of JSON, in order.
  std::function<void(const std::string& lines)> histories;
};

struct CampaignResult {
  Stats total;
  std::vector<Stats> stats_by_workload;  // By workload.
  // Under kExhaustive: how many scenarios the shard has, and for each number of faults in how many
  // of them every schedule was run.
  std::uint64_t scenarios = 0;
  std::vector<std::uint64_t> exhausted;
  bool stopped = false;  // By go_on.
  std::vector<ReplayedRun> samples;
  std::vector<ReplayedRun> findings;  // Minimised, and each unlike the others.

  [[nodiscard]] bool exhausted_all() const {
    return exhausted.empty() || exhausted.back() == scenarios;
  }
};

// Why a campaign without a violation proves less than it set out to, and how to go on. Empty if it
// has a violation, or did all that it was asked to.
std::vector<std::string> GapsIn(const Campaign& campaign, const CampaignResult& result);

// Exhaustive search goes through all scenarios without faults, then with one, and so on.
Result<CampaignResult> RunCampaign(const Campaign& campaign, const Callbacks& callbacks = {});

}  // namespace growler::sim

// The one loop under `growler sim`, Explore and `growler race`. It deals runs to jobs and takes in
// their results in order, so the result does not depend on the number of jobs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sim/search/findings.h"
#include "sim/search/shard.h"
#include "sim/search/subject.h"

namespace growler::sim {

struct SearchOptions {
  // What an inconclusive search tells its user, in the words of the caller's own options.
  struct Advice {
    std::string stopped;  // By Callbacks::go_on.
    std::string out_of_runs;
    std::string sample;  // It follows each reason for which no exhaustive search can be complete.
  };

  Strategy strategy = Strategy::kRandom;
  FaultPlan plan;
  std::uint64_t first_seed = 1;  // Each workload counts up from it.
  // In all shards together. In an exhaustive search, the most for one pass or one scenario.
  std::uint64_t runs = 1;
  Shard shard;
  std::size_t jobs = 1;
  // Exhaustive search goes through all scenarios without faults, then with one, and so on, and
  // jobs and shards take whole scenarios. With this, they share the schedules of the only one.
  bool one_scenario = false;
  bool open_ended = false;       // It samples until it is stopped, so that leaves nothing undone.
  bool keep_going = false;       // After a violation.
  bool keep_first_runs = false;  // Of each workload, as samples.
  Advice advice;
};

struct Callbacks {
  // Any job asks this before each run.
  std::function<bool()> go_on = [] { return true; };
  // These two may be empty, and are called by one job at a time. Progress is in runs, or in an
  // exhaustive search of many scenarios in passes.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress;
  std::function<void(const Workload& workload, const RunResult& run)> checked;  // Each, in order.
};

struct SearchResult {
  Stats total;
  std::vector<Stats> by_workload;
  // In an exhaustive search: how many scenarios the shard has, and for each number of faults in how
  // many of them every schedule was run.
  std::uint64_t scenarios = 0;
  std::vector<std::uint64_t> exhausted;
  std::set<std::string> waiters;  // The actors that a probe found waiting.
  std::size_t max_polls = 0;      // The most that any search had to make room for.
  bool stopped = false;           // By Callbacks::go_on.
  // Why it did less than it set out to, each with the way on.
  std::vector<std::string> gaps;
  std::vector<Recording> violations;  // As they were found, and each unlike the others.
  std::vector<Recording> samples;

  [[nodiscard]] Verdict::Kind kind() const;
  // The most faults with which every schedule of every scenario was run.
  [[nodiscard]] std::optional<std::size_t> faults_covered() const;
};

// An exception of a subject's ends the search, and is thrown again on this thread.
Result<SearchResult> Search(std::span<const Workload> workloads, const SearchOptions& options,
                            const Callbacks& callbacks = {});

}  // namespace growler::sim

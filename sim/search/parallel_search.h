#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "sim/search/scenario_search.h"

namespace growler::sim {

// Lets several jobs work on one exhaustive search. Each run follows from the last, but most can be
// foreseen: a job makes one with a copy of the scheduler, and the search takes it when it gets
// there, if it would have made the same choices. So the runs and their order are those of one job.
//
// All calls but Make need a lock.
class ParallelSearch {
 public:
  // A run that one job is to make.
  struct Task;

  // The arguments must outlive it. With one job, no run is made ahead.
  ParallelSearch(ScenarioSearch& search, Subject& subject, std::size_t jobs);

  // The search's next run, checked, if that has been made.
  std::optional<Result<ScenarioSearch::Executed>> TakeNext();
  // Null if all the runs that can be foreseen are made or under way.
  std::shared_ptr<Task> Claim();
  void Make(Task& task, std::size_t job) const;
  // After Make.
  static void Finish(Task& task);

 private:
  using Key = std::pair<std::size_t, Enumeration::Position>;

  Result<ScenarioSearch::Executed> Accept(Task& task);

  ScenarioSearch& search_;
  Subject& subject_;
  std::size_t jobs_;
  std::shared_ptr<Task> direct_;  // One that uses the search's own scheduler.
  std::map<Key, std::shared_ptr<Task>> ahead_;
};

}  // namespace growler::sim

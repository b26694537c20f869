#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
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
// All calls but Execute and Check need a lock.
class ParallelSearch {
 public:
  // A run that one job is to execute and check.
  struct Task;

  // The first two must outlive it. With one job, no run is made ahead.
  ParallelSearch(ScenarioSearch& search, Subject& subject, std::size_t jobs,
                 std::uint64_t max_runs);

  // The search's next run, once that has been checked.
  std::optional<Result<ScenarioSearch::Executed>> TakeNext();
  // Whether the search has gone on from runs that have yet to be taken.
  [[nodiscard]] bool is_behind() const { return !accepted_.empty(); }
  [[nodiscard]] bool finished() const { return !goes_on() && !is_behind(); }

  // Null if all the runs that can be foreseen are made or under way. The next four follow in turn.
  std::shared_ptr<Task> Claim();
  void Execute(Task& task, std::size_t job) const;
  void NoteExecuted(Task& task);
  void Check(Task& task, std::size_t job) const;
  static void NoteChecked(Task& task);

 private:
  using Key = std::pair<std::size_t, Enumeration::Position>;

  [[nodiscard]] bool goes_on() const { return runs_left_ > 0 && !search_.search().finished(); }
  // The one that the search's scheduler has now made, if any.
  std::shared_ptr<Task> NextExecuted();

  ScenarioSearch& search_;
  Subject& subject_;
  std::size_t jobs_;
  std::uint64_t runs_left_;
  std::shared_ptr<Task> direct_;  // One that uses the search's own scheduler.
  std::map<Key, std::shared_ptr<Task>> ahead_;
  std::deque<std::shared_ptr<Task>> accepted_;
};

}  // namespace growler::sim

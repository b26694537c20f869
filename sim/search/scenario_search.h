#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "sim/search/subject.h"

namespace growler::sim {

// An exhaustive search at work on its subject. Each run follows from the last, so only one job at a
// time may call it.
class ScenarioSearch {
 public:
  // A run that has yet to be checked.
  struct Executed {
    std::shared_ptr<RunResult> run;  // Null if it was dropped, or was a probe that failed.
    PollBounds bounds;
  };

  // Its passes go from `first_pass` faults to the plan's.
  ScenarioSearch(Subject& subject, const FaultPlan& plan, std::size_t first_pass, Shard shard);

  // Unless the search has finished. An error if the subject does not repeat itself.
  Result<Executed> ExecuteNext(std::size_t job);
  // In the place of ExecuteNext, for a run that was made with the search's scheduler.
  Result<Executed> Accept(Result<std::shared_ptr<RunResult>> run);
  [[nodiscard]] const ExhaustiveSearch& search() const { return search_; }
  ExhaustiveSearch& search() { return search_; }

 private:
  Status Advance(const RunResult& run);

  Subject& subject_;
  ExhaustiveSearch search_;
  // Of the last run of a pass.
  Schedule last_schedule_;
  std::vector<std::string> last_outlines_;
};

// A probe spends on one actor the steps that the others may need.
void ExcuseProbe(RunResult& run);

}  // namespace growler::sim

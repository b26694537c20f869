// What the search driver searches: the catalog, the lake, a user's C++, or processes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/report/timeline.h"
#include "sim/runtime/violation.h"
#include "sim/search/exhaustive_search.h"
#include "sim/search/stats.h"

namespace growler::traced {
class Trace;
}

namespace growler::sim {

// The error for a bound that a run has met. It makes the search inconclusive.
inline constexpr ErrorCode kBoundMet = ErrorCode::kLimitExceeded;

// One run. A subject may derive from it, and is only ever given back its own.
struct RunResult {
  Log log;
  Schedule schedule;
  std::optional<Violation> violation;
  // What each step did, for a subject that may do other things after the same choices.
  std::vector<std::string> outlines;
  // May be empty. An exhaustive search calls it for one run after another. It returns whether this
  // one has shown that runs need other steps, which later ones then have.
  std::function<bool()> changes_steps;
  // Set, with the reason, if the run was cut short because it adds nothing or cannot happen. It is
  // then neither checked nor counted.
  std::optional<std::string> dropped;
  bool took_a_timeout = false;
};

struct RunSettings {
  const FaultPlan& plan;
  PollBounds bounds;
  std::size_t job = 0;  // Counted from 0. One job makes one call at a time.
  LogLevel level = LogLevel::kBrief;
  const RunResult* original = nullptr;  // The run that this one repeats or varies, if any.
  std::uint64_t seed = 0;               // Of a run that is drawn for a sample.
};

class Subject;

// A run, with all that it takes to make it again.
struct Recording {
  std::shared_ptr<Subject> subject;
  FaultPlan plan;
  PollBounds bounds;
  std::shared_ptr<const RunResult> run;
  std::string origin;  // A command that comes to it, if there is one.
};

// What a violation takes.
struct Ingredients {
  std::size_t actors = 0;
  std::multiset<std::string> parts;  // Such as kinds of operation, or of fault.
};

// A run as it is shown and saved.
struct Finding {
  std::optional<std::string> check;  // The one that it violates.
  Timeline timeline;
  Schedule schedule;
  std::string origin;
  std::string trace;                                                      // A file's bytes.
  std::vector<std::pair<std::string, std::vector<std::string>>> scripts;  // What each actor does.
};

// One scenario, which runs once for each scheduler that it is given. Several jobs may call it at
// once.
class Subject {
 public:
  virtual ~Subject() = default;

  // An error if the scenario could not be run. It fills in all but what Check finds.
  virtual Result<std::shared_ptr<RunResult>> Execute(Scheduler& scheduler,
                                                     const RunSettings& settings) = 0;
  // Straight after Execute, by the same job.
  virtual Status Check(RunResult& /*run*/, const RunSettings& /*settings*/) { return {}; }
  virtual void Count(const RunResult& run, Stats& stats) const { stats.Add(run.log); }

  // For sampling: about how many steps a run takes, and how long one actor may run alone.
  [[nodiscard]] virtual std::size_t usual_steps() const = 0;
  [[nodiscard]] virtual PollBounds sampling_bounds() const { return {}; }
  // Without the plan, the first pass and the shard.
  [[nodiscard]] virtual ExhaustiveSearch::Settings exhaustive_settings() const { return {}; }
  // The error for runs that differ after the same choices. `where` is a sentence.
  [[nodiscard]] virtual Failure Diverged(const std::string& where) const;

  // The rest is for the runs that are shown, and is called by job 0 alone.
  [[nodiscard]] virtual Ingredients IngredientsOf(const RunResult& run) const;
  // Both have a violation.
  [[nodiscard]] virtual bool IsSameViolation(const RunResult& found, const RunResult& other) const;
  [[nodiscard]] virtual bool CanShrink(const RunResult& /*run*/) const { return true; }
  // The same violation in a smaller scenario, if it can find one.
  virtual std::optional<Recording> Simplify(const Recording& /*recording*/) { return std::nullopt; }
  // Sets the finding's timeline and scripts, and the trace's scenario. The run has a detailed log.
  // Unless it also sets the trace's steps, they are the timeline's.
  virtual void Describe(const Recording& recording, Finding& finding, traced::Trace& trace) = 0;
};

// A family of scenarios.
struct Workload {
  using Runs = std::vector<std::shared_ptr<RunResult>>;

  std::string_view name;
  // For a seed, or in an exhaustive search for one of `scenarios`. Any job may call it.
  std::function<std::shared_ptr<Subject>(std::uint64_t number)> subject;
  std::vector<std::uint64_t> scenarios{0};
  std::uint64_t runs_per_turn = 1;  // When sampling, so many seeds go to one job.
  // May be empty. Makes and checks the runs from which a workload of one scenario learns its size.
  std::function<Result<Runs>()> begin;
  // May be empty. A command that comes to the same run.
  std::function<std::string(std::uint64_t number, std::size_t max_faults)> command;
};

}  // namespace growler::sim

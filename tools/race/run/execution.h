#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "sim/search/subject.h"
#include "tools/race/endpoint/normalizer.h"
#include "tools/race/run/worker.h"

namespace growler::race {

// Some of the actors, each of which starts when the one before has ended.
struct SerialOrder {
  std::vector<std::size_t> actors;
  Duration delay{};       // At least, before the first starts as a second begins.
  Duration pause{};       // Before each start and each step, so that the clock moves on.
  bool patient = false;   // An actor may poll for the whole time-out, though no other is running.
  bool watchful = false;  // Holds the first requests a while, to see whether others come meanwhile.

  auto operator<=>(const SerialOrder&) const = default;
};

// What makes the steps of a run, besides the requests that any run holds.
struct Gating {
  std::optional<SerialOrder> order;  // Without one, all actors race.
  // Once an actor writes files, it matters what the others do before their first request.
  bool starts = false;
  // Once an actor changes a table, it matters when the others ask for its description.
  bool descriptions = false;

  bool operator==(const Gating&) const = default;
};

// What one actor did in a run.
struct ActorResult {
  std::optional<ExitInfo> exit_info;  // Empty if it did not start.
  bool killed = false;                // By the crash fault, or as the run was cut short.
  std::optional<std::size_t> last_step;

  [[nodiscard]] bool succeeded() const { return exit_info && !killed && exit_info->status == 0; }
};

// A program, such as "alice" or "the check", and something that Growler refused it.
using RefusalsByProgram = std::set<std::pair<std::string, std::string>>;

// Its log is detailed, and is not finished if the actors only polled in the end.
struct Run : sim::RunResult {
  Gating gating;
  std::vector<ActorResult> results;
  std::optional<sim::Violation> trouble;  // An actor hung, crashed, objected or polled without end.
  bool had_twins = false;  // An actor had like requests in flight, which no run can tell apart.
  bool changed_files = false;
  bool changed_tables = false;
  Time began;  // By the real clock, which is the actors'.
  Time ended;
  // These three are the checker's.
  bool by_oracle = false;
  RefusalsByProgram refusals;
  std::optional<std::string> doubt;  // Why the serial oracle cannot decide.

  // Gives races all the steps that this run shows them to need.
  void Widen(Gating& races) const {
    races.starts |= changed_files;
    races.descriptions |= changed_tables;
  }
};

// One run of the actors. Each request is a step of the simulator, and an actor runs only between
// a step of its own and its next request.
class Execution {
 public:
  // Starts the actors, and waits until each has a request held. That needs no scheduler, so it can
  // be done while another run has the scheduler.
  static Result<std::unique_ptr<Execution>> Start(Worker& worker, const Normalizer& normalizer,
                                                  Gating gating);
  virtual ~Execution() = default;

  // Whether the actors still wait as Start left them.
  [[nodiscard]] virtual bool IsFresh() = 0;
  // Once. An error if an actor did something that no choice accounts for.
  virtual Result<Run> Play(sim::Scheduler& scheduler, const sim::FaultPlan& plan,
                           const sim::PollBounds& bounds) = 0;
};

// Both at once.
Result<Run> Execute(Worker& worker, const Normalizer& normalizer, sim::Scheduler& scheduler,
                    const sim::FaultPlan& plan, Gating gating);

}  // namespace growler::race

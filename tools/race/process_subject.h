#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sim/search/subject.h"
#include "tools/race/check/chance.h"
#include "tools/race/check/serial_baseline.h"

namespace growler::race {

// A user's programs, as the search driver sees them. Each job has one of the fixture's workers.
class ProcessSubject final : public sim::Subject {
 public:
  // The fixture must outlive it, and its first worker be as the set-up left it.
  explicit ProcessSubject(const Fixture& fixture)
      : fixture_(fixture), checker_(fixture), ids_vary_(!fixture.scenario().is_traced()) {}

  // Before a search.
  Result<sim::Workload::Runs> RunSerially();
  // If the programs decide by chance, each run of a sample has its own random numbers.
  [[nodiscard]] const Chance& chance() const { return chance_; }
  [[nodiscard]] bool races_all_timers() const { return gating_.timers == Timers::kAll; }
  // After an exhaustive search without a violation. Returns whether another may show more, and then
  // is ready for that.
  bool Widen();
  // Each run that is checked, in order.
  void NoteChecked(const Run& run);
  Checker& checker() { return checker_; }
  // Whether some run was dropped because a client timed out.
  [[nodiscard]] bool had_timeouts() const { return had_timeouts_; }

  Result<std::shared_ptr<sim::RunResult>> Execute(sim::Scheduler& scheduler,
                                                  const sim::RunSettings& settings) override;
  Status Check(sim::RunResult& run, const sim::RunSettings& settings) override;

  [[nodiscard]] std::size_t usual_steps() const override { return baseline_.steps; }
  [[nodiscard]] sim::PollBounds sampling_bounds() const override { return baseline_.bounds; }
  [[nodiscard]] sim::ExhaustiveSearch::Settings exhaustive_settings() const override;
  [[nodiscard]] Failure Diverged(const std::string& where) const override;

  [[nodiscard]] sim::Ingredients IngredientsOf(const sim::RunResult& run) const override;
  [[nodiscard]] bool IsSameViolation(const sim::RunResult& found,
                                     const sim::RunResult& other) const override;
  [[nodiscard]] bool CanShrink(const sim::RunResult& run) const override;
  void Describe(const sim::Recording& recording, sim::Finding& finding,
                traced::Trace& trace) override;

 private:
  // For each step, a hash of the choices that led to it, and one of its request.
  using Requests = std::vector<std::pair<std::size_t, std::size_t>>;

  Gating GatingFor(const sim::RunSettings& settings);
  bool Learn(const Gating& used, const Gating& needed, const Requests& requests);

  const Fixture& fixture_;
  Checker checker_;
  SerialBaseline baseline_;
  // For each actor of each run that was checked, a hash of the kinds of request that it sent.
  std::set<std::size_t> conducts_;
  bool timers_matter_ = false;  // With eager timers, some actor had a new one.
  std::atomic<bool> had_idle_timers_ = false;
  std::optional<Run> longest_;  // If it has more steps than the serial runs.
  Chance chance_;
  std::atomic<bool> had_timeouts_ = false;
  std::atomic<bool> ids_vary_;  // The same choices have led to other requests.
  std::mutex mutex_;            // Guards the rest.
  Gating gating_;
  std::unordered_map<std::size_t, std::size_t> requests_;
};

// Every run of this subject's is one of these.
inline const Run& RunOf(const sim::RunResult& run) { return static_cast<const Run&>(run); }

// Without its trace.
sim::Finding FindingOf(const Run& run, const Fixture& fixture);

// The file system and the masks report some errors by exception.
template <typename Work>
std::invoke_result_t<Work> Caught(const Work& work) {
  try {
    return work();
  } catch (const std::runtime_error& error) {
    return FailWith(ErrorCode::kInvalidArgument, error.what());
  }
}

}  // namespace growler::race

#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "sim/runtime/polling.h"
#include "sim/search/exhaustive.h"
#include "sim/search/probe.h"
#include "sim/search/sampling.h"
#include "sim/search/serial_faults.h"

namespace growler::sim {

// All the runs of an exhaustive search of one scenario. Run it with scheduler(), plan() and
// bounds(), check that run, and call Advance, until it is finished.
//
// Each pass allows one more fault. Early in the first, each single fault is tried on serial orders.
// Wherever a pass cuts an actor off as a poller, a probe follows. If that shows that the actor was
// not just waiting, the pass begins again with room for it.
class ExhaustiveSearch {
 public:
  enum class Phase : std::uint8_t { kPass, kSerialFaults, kProbe };

  struct Settings {
    FaultPlan plan;
    std::size_t first_pass = 0;  // Its number of faults.
    Shard shard;
    PollBounds bounds;
    std::function<std::unique_ptr<ExhaustiveScheduler>()> new_scheduler = [] {
      return std::make_unique<ExhaustiveScheduler>();
    };
    std::function<ProbeScheduler::StopRule()> new_stop_rule = [] { return nullptr; };
    // An actor that gives up only after more polls has too many schedules to try.
    std::size_t max_polls_followed = std::numeric_limits<std::size_t>::max();
  };

  explicit ExhaustiveSearch(Settings settings);

  [[nodiscard]] bool finished() const { return !probe_ && !pass_; }
  // These four are for the next run.
  [[nodiscard]] Phase phase() const;
  Scheduler& scheduler();
  const FaultPlan& plan();
  [[nodiscard]] const PollBounds& bounds() const { return bounds_; }

  // The runs that follow any probe. Positions and runs hold only within one stage.
  struct Upcoming {
    const Enumeration* runs;  // Null if there are none.
    FaultPlan plan;
    std::size_t stage;
  };
  [[nodiscard]] Upcoming upcoming() const;

  // Before Advance, for a run that was cut short on purpose.
  void NoteDropped() {
    if (phase() == Phase::kPass) pass_->NoteDropped();
  }
  // After each run. False if the scenario did different things after the same choices.
  [[nodiscard]] bool Advance(const Log& log);
  // In the place of Advance, after a run that differed from an earlier one in some other way.
  // False unless a loop that ends by the clock explains that.
  [[nodiscard]] bool Diverged();
  // In the place of Advance, after a probe that could not be run to its end.
  void ProbeFailed(const std::string& why);
  // In the place of Advance, if the scenario has other steps from now on.
  void RestartPass();
  // Finishes it here, with a gap.
  void Abandon(std::string why);

  // The most faults with which a pass has ended.
  [[nodiscard]] std::optional<std::size_t> faults_covered() const { return faults_covered_; }
  // The actors that a probe found waiting.
  [[nodiscard]] const std::set<std::string>& waiters() const { return waiters_; }
  // Why some schedules were left out, if any were. One or two sentences.
  [[nodiscard]] const std::optional<std::string>& gap() const { return gap_; }

 private:
  struct Suspect {
    Schedule run;
    Cutoff cutoff;
  };

  // A place, and what the actor knew there. Without that it stands for all: its replies are random.
  using Wait = std::pair<std::string, std::optional<std::uint64_t>>;

  bool AdvancePass(const Log& log);
  void LearnFromProbe(const Log& log);
  void BeginPass();
  void BeginNextProbe();
  [[nodiscard]] bool NeedsProbe(const Cutoff& cutoff) const;

  Settings settings_;
  FaultPlan plan_;  // Of the next run.
  PollBounds bounds_;
  std::size_t pass_faults_;
  std::size_t passes_begun_ = 0;
  std::size_t fault_free_runs_ = 0;
  std::unique_ptr<ExhaustiveScheduler> pass_;
  std::optional<SerialFaultScheduler> serial_faults_;
  bool serial_faults_begun_ = false;
  std::unique_ptr<ProbeScheduler> probe_;
  std::deque<Suspect> suspects_;
  std::set<Wait> waits_;
  bool probes_ = true;  // Until more of them could only cost time.
  std::size_t raises_ = 0;
  std::string last_raised_for_;
  std::optional<std::size_t> faults_covered_;
  std::set<std::string> waiters_;
  std::optional<std::string> gap_;
};

}  // namespace growler::sim

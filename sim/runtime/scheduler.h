#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "sim/runtime/anomaly.h"
#include "sim/runtime/footprint.h"

namespace growler::sim {

// An actor that could take the next step.
struct Candidate {
  ActorId id = 0;
  std::uint32_t key = 0;  // A hash of its name, which means the same in any run.
  bool polling = false;   // It seems only to be waiting for another. Never true of all.
  std::size_t polls = 0;  // Of its last step, unless the state has changed since.
  // The user's actor that it belongs to, which may have several. A late request has none.
  std::optional<std::size_t> owner;
  bool paused = false;
};

// One uncertain thing. Its options are numbered from 0, and 0 is always the plainest.
struct ChoicePoint {
  // Traces store these numbers.
  enum class Kind : std::uint8_t {
    kNextActor,  // Who takes the next step. The other kinds are asked within a step.
    kAnomaly,    // Whether something goes wrong. Option i > 0 is anomalies[i - 1].
    kDetail,     // How it goes wrong: how stale a read is, which items are applied so far.
    kParameter,  // What a small run can mostly do without: a tick of the clock, an error's name.
    kExpiry,     // What time to live deletes.
    kTimers,     // Whether a program's timers run. It need not be asked in every run of a schedule.
  };

  Kind kind;
  std::size_t options;
  std::span<const Candidate> candidates;  // kNextActor: one for each option.
  std::span<const Anomaly> anomalies;
  // kNextActor: those whose time has not come. Their numbers follow the options. Only a scheduler
  // that repeats a run may pick one, since a program's sleeps may not have the same length again.
  std::span<const Candidate> held_back;
  bool is_tick = false;  // Exhaustive search leaves these at 0.

  [[nodiscard]] const Candidate& CandidateAt(std::size_t option) const {
    return option < candidates.size() ? candidates[option] : held_back[option - candidates.size()];
  }
};

// An answer, in terms that keep their meaning when the choices around it are edited.
struct Choice {
  ChoicePoint::Kind kind;
  std::uint32_t value;  // An actor's key, an Anomaly, or the number of the option.

  auto operator<=>(const Choice&) const = default;
};

// A whole run. An anomaly, an expiry or a timer that did not happen leaves no entry.
using Schedule = std::vector<Choice>;

// Settles everything that is uncertain in one run, so that the run is its list of choices.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  std::size_t Choose(const ChoicePoint& point);

  // Whether to work out each step's footprint, and pass it to Observe as the step ends.
  [[nodiscard]] virtual bool observes() const { return false; }
  virtual void Observe(const Footprint& /*footprint*/) {}

  // Whether another run will have each other answer, so that a run which adds nothing may be
  // dropped.
  [[nodiscard]] virtual bool enumerates() const { return false; }

  // Every answer so far.
  [[nodiscard]] const Schedule& schedule() const { return schedule_; }

 protected:
  // Stays with the actor that took the last step, for as long as that is fair.
  [[nodiscard]] std::size_t PlainestActor(std::span<const Candidate> candidates) const;
  void Forget();

 private:
  // Less than point.options.
  virtual std::size_t Answer(const ChoicePoint& point) = 0;

  Schedule schedule_;
  ActorId last_actor_ = 0;
};

// Follows a list of choices as far as it fits: it skips the steps of actors that cannot move, and
// gives the plainest answer where the list has none. The run was exact if choices() equals the
// list.
class ReplayScheduler final : public Scheduler {
 public:
  // Whether the list is that of a run, or has been edited. See ChoicePoint::held_back.
  enum class Script : std::uint8_t { kRecorded, kEdited };

  explicit ReplayScheduler(Schedule script = {}, Script kind = Script::kRecorded)
      : script_(std::move(script)), kind_(kind) {}

 private:
  std::size_t Answer(const ChoicePoint& point) override;
  std::size_t NextActor(const ChoicePoint& point);

  Schedule script_;
  Script kind_;
  std::size_t next_ = 0;
  Schedule step_;  // The unused answers of the step under way.
};

}  // namespace growler::sim

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "growler/env.h"
#include "sim/runtime/fault_injector.h"
#include "sim/runtime/log.h"
#include "sim/runtime/polling.h"

namespace growler::sim {

// Whatever takes steps: an actor, or a request that has lost its sender.
class Task {
 public:
  virtual ~Task() = default;

  // Takes the step at the end of the log, and returns whether there is another.
  virtual bool TakeStep() = 0;
  // Null for one that never polls.
  [[nodiscard]] virtual const PollTracker* polls() const { return nullptr; }
  // Whether it is in a sleep that has time to run.
  [[nodiscard]] virtual bool asleep() const { return false; }

  struct Timing {
    Time ready_at;  // When it sent its request, or began its pause.
    bool paused = false;
  };
  // Empty for one that may be put off for any time.
  [[nodiscard]] virtual std::optional<Timing> timing() const { return std::nullopt; }
};

std::uint64_t HashOfName(std::string_view name);

// One run: tasks take steps in the order, and with the faults, that a Scheduler picks. It knows no
// service. The clock and the scheduler must outlive it.
class StepLoop {
 public:
  StepLoop(Env& clock, Scheduler& scheduler, const FaultPlan& plan, LogLevel level);
  StepLoop(const StepLoop&) = delete;
  StepLoop& operator=(const StepLoop&) = delete;

  // Past these, a search that is not fair by chance must let another actor move.
  void set_bounds(const PollBounds& bounds) { bounds_ = bounds; }
  // A step may then be put off for a second, and those of one owner for so long in all. A task that
  // is paused waits longer, and may go on after any step that was no poll.
  void set_max_wait(Duration max_wait) { max_wait_ = max_wait; }
  // It is called within the step after which no task is left, and may add one.
  void OnLastStep(std::function<void()> hook) { on_last_step_ = std::move(hook); }
  // It is called at the end of each step that changed a row, or finished a slow call.
  void OnChange(std::function<void()> hook) { on_change_ = std::move(hook); }

  // No two tasks may have one name. One that is added within a step comes after that step.
  void Add(std::string name, std::optional<std::size_t> owner, std::unique_ptr<Task> task);
  // Takes steps until all tasks have ended, or else until `max_steps` more were too few. Then
  // faults stop for good, but more tasks may be run.
  void Run(std::size_t max_steps);
  // Lets go of the tasks that have not ended.
  Log End();

  FaultInjector& injector() { return injector_; }
  FootprintRecorder& footprints() { return footprints_; }
  Log& log() { return log_; }
  [[nodiscard]] const Log& log() const { return log_; }

  // The rest is for the step under way.
  // Makes the call's next step this one. If the call is then late, a copy becomes a task.
  void Deliver(PendingCall& call, bool resent = false);
  // A row may also change in the step of another actor, who meets a call in flight.
  void NoteRowChanged() { changed_row_ = true; }
  void NoteFileChanged() { changed_file_ = true; }
  // For a paused task that goes on now: the latest time at which it can.
  [[nodiscard]] Time EndOfPause(Time paused_at) const;
  // Makes it the last of a run that is not finished.
  void Halt() { halted_ = true; }

 private:
  struct Activity {
    std::optional<std::size_t> owner;
    std::size_t idle_since;          // The length of the log after its last step.
    std::vector<std::size_t> steps;  // Their places in the log.
  };

  struct Owner {
    std::string name;
    std::size_t writes = 0;
    Duration stalled{};  // In the steps that were put off for over a second.
  };

  [[nodiscard]] Duration WaitLeftFor(const Candidate& candidate) const;
  void HoldBack();
  void MarkPollers();
  void NoteCutoff(const Candidate& candidate);
  ActorId NextActor();
  void TakeStep(ActorId id);
  void AddLateCall();

  Env& clock_;
  Scheduler* scheduler_;  // Null once faults have stopped.
  FaultInjector injector_;
  FootprintRecorder footprints_;
  Log log_;
  PollBounds bounds_;
  std::function<void()> on_change_;
  std::function<void()> on_last_step_;
  std::optional<Duration> max_wait_;
  bool halted_ = false;

  // These five are of the step under way.
  bool stepping_ = false;
  bool changed_row_ = false;
  bool changed_file_ = false;
  bool finished_slow_call_ = false;
  std::unique_ptr<PendingCall> late_;

  std::vector<Candidate> candidates_;
  std::vector<Candidate> held_back_;  // While the next task is picked.
  std::vector<Owner> owners_;
  std::vector<Activity> activities_;          // By ActorId.
  std::vector<std::unique_ptr<Task>> tasks_;  // By ActorId.
};

}  // namespace growler::sim

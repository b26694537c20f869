#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/actors/fiber_actor.h"
#include "sim/actors/run_context.h"

namespace growler::sim {

enum class LogLevel : std::uint8_t { kNone, kFull };

// The tables as they are, and no scene.
DetailedLog DetailedLogFrom(engine::Engine& engine);

// Runs actors, which are ordinary blocking code, on one thread, in the order and with the faults
// that a Scheduler picks. Everything given to the constructor must outlive the simulation.
class Simulation {
 public:
  // For checks that watch the run. Each is called within a step.
  struct Hooks {
    TrackedEngine::Observer item_changed;
    std::function<void(std::string_view url)> file_deleted;
    // At the end of a step that wrote, unless a transaction is half applied. It may read anything,
    // so with this hook no two writes commute.
    std::function<void()> settled;
  };

  Simulation(Backend backend, Scheduler& scheduler, const FaultPlan& plan, StackPool& stacks,
             LogLevel level = LogLevel::kNone);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  void Watch(Hooks hooks);
  void Pace(Pacing pacing) { context_.pacing = pacing; }
  // The body starts with the actor's first step. No two actors may have one name.
  void Spawn(std::string name, Body body, Sdk sdk = Sdk::kBuiltIn);
  // Adds a task of another kind. One that is added within a step comes after that step.
  void Add(std::string name, std::optional<std::size_t> owner,
           const std::function<std::unique_ptr<Task>(RunContext&)>& make);
  // Within a step: makes it the last of a run that is not finished.
  void Halt() { halted_ = true; }
  // Takes steps until all actors have ended or crashed, and all late requests have landed, or else
  // until `max_steps` more were too few. Then faults stop for good, but more actors may be run.
  void Run(std::size_t max_steps);

  FaultInjector& injector() { return context_.injector; }
  [[nodiscard]] const Log& log() const { return context_.log; }
  // Lets go of the actors that have not ended.
  Log End();

 private:
  struct Activity {
    std::optional<std::size_t> owner;
    std::size_t idle_since;          // The length of the log after its last step.
    std::vector<std::size_t> steps;  // Their places in the log.
  };

  struct Owner {
    std::string name;
    std::size_t writes = 0;
  };

  ActorId Enrol(std::string name, std::optional<std::size_t> owner);
  void NoteChange(const engine::ItemChange& change);
  void MarkPollers();
  void NoteCutoff(const Candidate& candidate);
  void TakeStep(ActorId id);
  void SendOnItsOwn(Request request);

  RunContext context_;
  StackPool& stacks_;
  Hooks hooks_;
  bool stepping_ = false;
  bool halted_ = false;
  bool changed_ = false;  // An item, in the step under way.
  std::vector<Candidate> candidates_;
  std::vector<Owner> owners_;
  std::vector<Activity> activities_;          // By ActorId.
  std::vector<std::unique_ptr<Task>> tasks_;  // By ActorId.
};

}  // namespace growler::sim

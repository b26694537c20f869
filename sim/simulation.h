#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "growler/dynamo.h"
#include "growler/env.h"
#include "growler/files.h"
#include "sim/chooser.h"
#include "sim/fiber.h"
#include "sim/log.h"
#include "sim/virtual_clock.h"

namespace growler::sim {

// What the actors share. A step is one call to `dynamo` or `files`, made on the actor's fiber.
struct Backend {
  Dynamo& dynamo;
  Files& files;
  VirtualClock& clock;
};

// An actor's view of the world. Each call to dynamo() or files(), and each env().Sleep(), waits
// until the scheduler picks this actor.
class Actor {
 public:
  virtual ~Actor() = default;

  virtual Dynamo& dynamo() = 0;
  virtual Files& files() = 0;
  // Its randomness depends on the actor's name alone, and so not on the schedule.
  virtual Env& env() = 0;

  // The steps between these two calls are one operation. They do not nest.
  virtual OperationId BeginOperation() = 0;
  virtual void EndOperation() = 0;
};

// Runs actors, which are ordinary blocking code, on one thread and in the order that a Chooser
// picks. Everything given to the constructor must outlive the simulation.
class Simulation {
 public:
  using Body = std::function<void(Actor&)>;

  Simulation(Backend backend, Chooser& chooser, StackPool& stacks);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  // Unwinds unfinished actors. Calls that their destructors make fail, and reach nothing.
  ~Simulation();

  // Runs `body` up to its first call. No two actors may have one name.
  ActorId Spawn(std::string name, Body body);

  // Takes steps until every actor has finished, and returns false if `max_steps` were too few.
  // More actors may be spawned and run afterwards.
  [[nodiscard]] bool Run(std::size_t max_steps);

  [[nodiscard]] const Log& log() const& { return log_; }
  [[nodiscard]] Log TakeLog() && { return std::move(log_); }

 private:
  class Port;

  Backend backend_;
  Chooser& chooser_;
  StackPool& stacks_;
  Log log_;
  std::vector<ActorId> unfinished_;
  std::vector<std::unique_ptr<Port>> ports_;  // By ActorId.
};

}  // namespace growler::sim

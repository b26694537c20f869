#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "growler/simulator.h"
#include "sim/actors/run_context.h"
#include "sim/runtime/fiber.h"

namespace growler::sim {

// An actor, as the simulator's own workloads see it. Its randomness depends on its name alone, and
// so not on the schedule.
class WorkloadActor : public Actor {
 public:
  // The steps between these two calls are one operation. They do not nest.
  virtual OperationId BeginOperation() = 0;
  virtual void EndOperation() = 0;
  // True once it has been cut off. Nothing that it learns from then on is part of the run.
  [[nodiscard]] virtual bool over() const = 0;
};

using Body = std::function<void(WorkloadActor&)>;

// Whether dynamo() fills in tokens and resends, or leaves that to a body with an SDK of its own.
enum class Sdk : std::uint8_t { kBuiltIn, kNone };

// For the next task that the loop is given. It runs `body` on a fiber that yields at each call. If
// the task is destroyed before the body has ended, the body runs on with calls that fail at once,
// and is unwound if that does not end it.
std::unique_ptr<Task> MakeFiberActor(RunContext& context, StackPool& stacks, std::string_view name,
                                     Body body, Sdk sdk);

}  // namespace growler::sim

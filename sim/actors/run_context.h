#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "sim/actors/world.h"
#include "sim/runtime/log.h"
#include "sim/runtime/polling.h"
#include "sim/services/dynamodb/simulated_dynamo.h"

namespace growler::sim {

struct Pacing {
  // Past these, a search that is not fair by chance must let another actor move.
  PollBounds bounds;
  // Whether Now() is a step, so that time can pass on either side of it. That makes runs longer,
  // and matters little to code which takes no decision by the clock.
  bool clock_reads_wait = false;
};

// What the actors of one run share.
struct RunContext {
  RunContext(Backend world, Scheduler& scheduler, const FaultPlan& plan)
      : backend(world),
        injector(scheduler, plan),
        dynamo(world.engine, world.storage, world.clock, injector) {}

  // Notes what became of a request in the step under way.
  void Record(const Request& request, const Delivery& delivery, DynamoCall::Phase phase);

  Backend backend;
  FaultInjector injector;
  SimulatedDynamo dynamo;
  Log log;
  Pacing pacing;
  std::optional<Request> delayed;   // Left on its way by the step under way.
  bool finished_slow_call = false;  // In the step under way.
  bool wrote_file = false;          // Likewise.
  std::function<void(std::string_view url)> file_deleted;
};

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
};

}  // namespace growler::sim

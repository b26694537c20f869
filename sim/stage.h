#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "sim/faults/cloud.h"
#include "sim/log.h"
#include "sim/world.h"

namespace growler::sim {

// What the actors of one run share.
struct Stage {
  Stage(Backend world, Chooser& chooser, const FaultPlan& plan)
      : backend(world),
        dice(chooser, plan),
        cloud(world.engine, world.storage, world.clock, dice) {}

  // Notes what became of a request in the step under way.
  void Record(const Request& request, const Delivery& delivery, DynamoCall::Phase phase);

  Backend backend;
  Dice dice;
  Cloud cloud;
  Log log;
  std::optional<Request> delayed;   // Left on its way by the step under way.
  bool finished_slow_call = false;  // In the step under way.
  std::function<void(std::string_view url)> file_deleted;
};

// Whatever takes steps: an actor, or a request that has lost its sender.
class Mover {
 public:
  virtual ~Mover() = default;

  // Takes the step at the end of the log, and returns whether there is another.
  virtual bool Move() = 0;
  // Where its kMaxPolls-th latest sleep is in the log.
  [[nodiscard]] virtual std::optional<std::size_t> polling_since() const { return std::nullopt; }
};

}  // namespace growler::sim

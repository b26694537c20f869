#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/runtime/scheduler.h"

namespace growler::sim {

// A scheduler that goes through many runs, depth first. Between runs, a copy can skip ahead, so
// that another job makes a run which will be needed later.
class Enumeration : public Scheduler {
 public:
  // What sets one run apart from the others.
  using Position = std::vector<std::uint64_t>;

  [[nodiscard]] virtual std::unique_ptr<Enumeration> Clone() const = 0;
  // Passes over the next run and all that only that run could lead to. False if none is left.
  [[nodiscard]] virtual bool Skip() = 0;
  // Of the next run.
  [[nodiscard]] virtual Position position() const = 0;

  [[nodiscard]] bool enumerates() const final { return true; }
};

}  // namespace growler::sim

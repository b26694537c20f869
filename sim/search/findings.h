// From the runs that went wrong to the few small ones that are shown.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sim/search/subject.h"
#include "sim/search/trace.h"

namespace growler::sim {

// The violations that no earlier one explains. One explains another if that breaks the same check
// and takes all that it takes, and so may be the same mistake with more around it.
class DistinctViolations {
 public:
  void Add(Recording recording);
  std::vector<Recording> Take() { return std::move(all_); }

 private:
  std::vector<Ingredients> ingredients_;
  std::vector<Recording> all_;
};

struct ShrinkLimits {
  std::uint64_t runs = std::numeric_limits<std::uint64_t>::max();  // For each violation.
  std::function<bool()> go_on = [] { return true; };
};

// Shrinks each, and gives those that are then unlike the others, the smallest first.
Result<std::vector<Finding>> Explain(std::vector<Recording> violations,
                                     const ShrinkLimits& limits = {});
// The run as it is.
Result<Finding> Present(Recording recording);
// The run that follows the trace as far as that fits.
Result<Finding> FollowTrace(const Trace& trace, const std::shared_ptr<Subject>& subject);
// The same, but an error that names the step if the run goes another way than the trace.
Result<Finding> ReplayTrace(const Trace& trace, const std::shared_ptr<Subject>& subject);

}  // namespace growler::sim

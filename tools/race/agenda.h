#pragma once

#include <optional>

#include "sim/search/exhaustive_search.h"
#include "tools/race/check/serial_baseline.h"

namespace growler::race {

// Exhaustive search of programs. Each schedule follows from the last, so only one can be played at
// a time.
class Agenda {
 public:
  // Both must outlive it.
  Agenda(const Scenario& scenario, const SerialBaseline& baseline);

  [[nodiscard]] const sim::ExhaustiveSearch& search() const { return search_; }
  // For the next execution.
  [[nodiscard]] const Gating& gating() const { return gating_; }

  // Empty after a probe that failed, which leaves a gap in the search. An error if the actors do
  // different things after the same choices. No run may follow one with trouble.
  Result<std::optional<Run>> PlayNext(Execution& execution);

 private:
  Status Advance(const Run& run);

  sim::ExhaustiveSearch search_;
  Gating gating_;
  std::optional<Run> last_;  // Of a pass.
};

}  // namespace growler::race

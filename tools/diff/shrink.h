#pragma once

#include <cstdint>
#include <vector>

#include "tools/diff/diff_run.h"

namespace growler::diff {

enum class Shrinking : std::uint8_t {
  kUnfinished,    // The attempts ran out, or the comparison ended.
  kLocalMinimum,  // No call, and no part of one, can go.
  kUnrepeatable,  // The same calls did not disagree a second time.
};

// Calls on whose last the two sides disagree.
struct Example {
  std::vector<Call> calls;
  Disagreement disagreement;
  Shrinking shrinking = Shrinking::kUnfinished;
};

// Keeps the kind of disagreement. It first tries `shortcut` in the place of all calls but the last.
// An attempt is a replay on new tables. After a failure, `example` is the shortest so far.
Status Shrink(DiffContext& context, Example& example, std::vector<Call> shortcut,
              std::uint64_t attempts);

}  // namespace growler::diff

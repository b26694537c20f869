#pragma once

#include <cstddef>
#include <string>

#include "core/model/limits.h"
#include "tools/race/scenario/scenario.h"

namespace growler::race {

inline constexpr std::size_t kMaxScenarioBytes = kMiB;

// Reads the YAML that docs/reference/race.md describes. The scenario has no directory, and is not
// complete.
Result<Scenario> ParseScenario(std::string yaml);

}  // namespace growler::race

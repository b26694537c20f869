// Whether programs use their random numbers for more than ids and pauses.
#pragma once

#include <cstdint>
#include <set>

#include "tools/race/check/serial_baseline.h"

namespace growler::race {

inline constexpr std::uint32_t kOtherSeedsTried = 4;

// The offsets, from 1 to kOtherSeedsTried, with which a search may show more. With one of them the
// baseline's first order sends other requests or picks other items, or `contended` has a violation.
// That may be null, and is a clean run with steps that no serial one has.
std::set<std::uint32_t> SeedOffsetsThatMatter(const Fixture& fixture, Checker& checker,
                                              const SerialBaseline& baseline, const Run* contended);

}  // namespace growler::race

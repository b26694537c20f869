// Whether programs use their random numbers for more than ids, values and short pauses.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "tools/race/check/checker.h"

namespace growler::race {

inline constexpr std::uint32_t kOtherSeedsTried = 4;

struct Chance {
  // Those from 1 to kOtherSeedsTried with which a search may show more.
  std::set<std::uint32_t> seed_offsets;
  std::string sign;  // What differed, as in "they take other items".
};

// Makes the plainest run with each offset, and compares. If `contended` is not null, it is a clean
// run with steps that no serial one has, and is made and checked again with each.
Chance LookForChance(const Fixture& fixture, Checker& checker, Gating gating, const Run* contended);

}  // namespace growler::race

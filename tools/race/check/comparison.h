// Whether two runs have the same outcome, though their ids and clocks differ.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/race/check/outcome.h"

namespace growler::race {

struct Mismatch {
  // From the nearest miss to the widest. The clock's ticks may be to blame for any but the last.
  enum class Kind : std::uint8_t {
    kRandomTimes,  // The two runs of the serial order disagree, and both facts are theirs.
    kTimes,
    kTies,
    kFacts,
  };

  Kind kind = Kind::kFacts;
  std::vector<std::string> raced;  // Facts that the other lacks.
  std::vector<std::string> serial;
  std::string note;  // For kTimes: how far apart they are, since a report numbers them.
};

// Equal ids must be equal, and unequal ones unequal, in both. Times that are equal in the serial
// outcome must be so in the other; two clocks may always tie. The facts of some actors are ignored.
std::optional<Mismatch> Compare(const Outcome& raced, const Outcome& serial,
                                const std::set<std::size_t>& ignored);

// These two are for outcomes that Compare passes.
bool HaveEqualTimes(const Outcome& raced, const Outcome& serial,
                    const std::set<std::size_t>& ignored);
// `later` is of a slower run of the same order, over a second later. A time that those two agree on
// must be the same in the race. Any other follows the clock, and must be as far from it. One that
// the actors add to must have advanced as far.
std::optional<Mismatch> CompareTimes(const Outcome& raced, const Outcome& serial,
                                     const Outcome& later, const std::set<std::size_t>& ignored);

// How closely that can be told.
Duration ToleranceOf(const Outcome& raced, const Outcome& serial);

}  // namespace growler::race

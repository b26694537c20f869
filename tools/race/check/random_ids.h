#pragma once

#include <cstddef>
#include <set>
#include <string>

#include "tools/race/check/outcome.h"

namespace growler::race {

// Finds the ids that no pattern knows, such as ULIDs and hex tokens, by running one serial order
// twice with other random bytes and at another time. A long word that both runs have is a constant.
class RandomIds {
 public:
  // It finds none.
  RandomIds() = default;
  RandomIds(const Outcome& serial, const Outcome& twin);
  // Takes every long word for one.
  static RandomIds Any();

  // With each as one of its fact's ids.
  [[nodiscard]] Outcome Blanked(Outcome outcome) const;

 private:
  std::set<std::string> constants_;
  // Of the words that differed, in letters.
  std::size_t shortest_ = std::string::npos;
  std::size_t longest_ = 0;
};

}  // namespace growler::race

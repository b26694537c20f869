// What a race comes to, for people and for scripts.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/search/subject.h"

namespace growler::race {

struct Verdict {
  using Kind = sim::Verdict::Kind;

  Kind kind = Kind::kError;
  std::uint64_t schedules = 0;
  std::vector<sim::Finding> findings;  // The violations, or else the run that was replayed.
  bool by_oracle = false;              // Whether the first of them rests on the serial oracle.
  std::vector<std::string> never_succeeded;
  std::vector<std::string> causes;  // Why the search left something untested, each with the way on.
  std::vector<std::string> summary;  // For an error, its message.
  double seconds = 0;                // From the set-up to the end of shrinking.
  double search_seconds = 0;         // That the schedules took.
  double own_seconds = 0;            // Of Growler's processor time in those.
};

// Where a finding was saved. Either may be empty.
struct SavedFinding {
  std::string trace;
  std::string page;
};

std::string TextReport(const Verdict& verdict);
// One line. `saved` is for the first findings.
std::string JsonReport(const Verdict& verdict, const std::vector<SavedFinding>& saved);

}  // namespace growler::race

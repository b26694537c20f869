#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "tools/diff/comparison.h"
#include "tools/diff/shrink.h"

namespace growler::diff {

struct Finding {
  Example example;
  std::uint64_t seed = 0;
  std::uint64_t steps = 0;  // How many of that seed's steps lead to it.
  std::uint64_t times = 1;  // That its kind was met.
};

struct Stats {
  std::uint64_t runs = 0;
  std::uint64_t requests = 0;  // Generated ones that both sides answered.
  std::set<std::string> lacking;
  std::vector<Finding> findings;
  std::vector<Error> failures;
};

std::string TextReport(const Settings& settings, const Stats& stats);
std::string JsonReport(const Settings& settings, const Stats& stats);

}  // namespace growler::diff

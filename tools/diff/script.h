#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "tools/diff/endpoint.h"

namespace growler::diff {

struct ScriptedCall {
  std::uint64_t step = 0;  // From 1, after the two tables that a script starts with.
  Call call;
};

// The calls of one run. They depend on no answer, and fewer steps give the start of the same calls.
std::vector<ScriptedCall> Script(std::uint64_t seed, std::uint64_t steps,
                                 const std::set<std::string>& skipped);

}  // namespace growler::diff

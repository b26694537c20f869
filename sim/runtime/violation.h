#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "sim/runtime/log.h"

namespace growler::sim {

inline constexpr const char* kProgressCheck = "progress once faults stop";

struct Violation {
  std::string check;                     // What was meant to hold.
  std::vector<std::string> explanation;  // At most eight lines of plain words.
  std::optional<std::size_t> step;       // Where it went wrong, or came to light.
};

// What is wrong in any program: an exception that ends an actor, or actors that never end.
std::optional<Violation> CheckEnding(const Log& log);

// The last step that wrote or had a fault. In a run that never ends, only waiting follows it.
std::size_t LastEventfulStep(const Log& log);

}  // namespace growler::sim

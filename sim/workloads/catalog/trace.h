// Traces of the catalog's races. docs/simulator.md gives the format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/workloads/catalog/recording.h"

namespace growler::sim {

struct Trace {
  std::string release;
  Recording recording;
  std::vector<std::string> steps;
};

Trace TraceOf(const ReplayedRun& replayed);

std::string Encode(const Trace& trace);
// kInvalidArgument, with the cause, for anything but a whole trace that this release can run.
Result<Trace> DecodeTrace(std::string_view bytes);

// Says where the run first went another way than the trace, if it did.
std::optional<std::string> Divergence(const Trace& trace, const ReplayedRun& again);

}  // namespace growler::sim

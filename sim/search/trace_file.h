// What all kinds of trace have in common. docs/simulator.md gives the format.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "sim/runtime/scheduler.h"
#include "sim/search/sampling.h"

namespace growler::traced {
class Trace;
}

namespace growler::sim {

// Two bytes of a trace can take a hundred once they are parsed.
inline constexpr std::size_t kMaxTraceBytes = std::size_t{4} << 20;

traced::Trace NewTraceMessage(const FaultPlan& plan, const Schedule& schedule);
std::string TraceFileOf(const traced::Trace& message);

// These give kInvalidArgument, with the cause.
Result<traced::Trace> MessageInTraceFile(std::string_view bytes);
Result<Schedule> ChoicesIn(const traced::Trace& message);

}  // namespace growler::sim

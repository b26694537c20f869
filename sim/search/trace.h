// What all kinds of trace have in common. docs/internals/formats.md gives the format.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "sim/report/timeline.h"
#include "sim/runtime/scheduler.h"

namespace growler::traced {
class Trace;
}

namespace growler::sim {

// Two bytes of a trace can take a hundred once they are parsed.
inline constexpr std::size_t kMaxTraceBytes = std::size_t{4} << 20;

// All but the scenario.
struct Trace {
  std::string release;
  std::string origin;
  FaultPlan plan;
  Schedule schedule;
  std::vector<std::string> steps;
};

// What each step said, so that a later run can tell where it goes another way.
std::vector<std::string> StepTextsOf(const Timeline& timeline);

traced::Trace NewTraceMessage(const FaultPlan& plan, const Schedule& schedule);
std::string TraceFileOf(const traced::Trace& message);

// These give kInvalidArgument, with the cause.
Result<traced::Trace> MessageInTraceFile(std::string_view bytes);
Result<Schedule> ScheduleIn(const traced::Trace& message);
Result<Trace> TraceIn(const traced::Trace& message);

}  // namespace growler::sim

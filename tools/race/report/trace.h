// The trace of a race of programs. docs/internals/formats.md gives the format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/race/run/steps.h"
#include "tools/race/scenario/scenario.h"

namespace growler::race {

struct Trace {
  Scenario scenario;
  Gating gating;
  sim::Schedule schedule;
  std::vector<StepWords> steps;
  bool endless = false;  // Polling follows the steps.
};

// Its scenario and its steps.
void WriteProgramRace(const Trace& trace, traced::Trace& message);
std::string Encode(const Trace& trace);
// Empty for a trace of the simulator's own. The scenario is complete.
Result<std::optional<Trace>> DecodeTrace(std::string_view bytes);

// Says where the run first went another way than the trace, if it did.
std::optional<std::string> Divergence(const Trace& trace, const Run& run,
                                      const Normalizer& normalizer);

}  // namespace growler::race

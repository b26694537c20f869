#pragma once

#include <string>

#include "tools/cli/run_files.h"
#include "tools/race/report/trace.h"

namespace growler::cli {

// The part of `growler replay` for a trace of `growler race`.
ExitStatus ReplayPrograms(const race::Trace& trace, const RunFiles& files, bool json);

}  // namespace growler::cli

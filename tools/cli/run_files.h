// The files in which `sim` and `replay` leave a run.
#pragma once

#include <string>
#include <string_view>

#include "sim/catalog/recording.h"
#include "tools/cli/command.h"

namespace growler::cli {

struct RunFiles {
  std::string trace;
  std::string report;

  // Fails if a file could not be made, so that a long campaign does not end in that.
  [[nodiscard]] Status CheckPaths() const;
  [[nodiscard]] Status Save(const sim::Retelling& run) const;
};

void DeclareReport(Command& command, RunFiles& files);

// The error for a file that a stream has just failed to open or write.
Failure CannotWrite(std::string_view path);

}  // namespace growler::cli

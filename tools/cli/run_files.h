// The files in which `sim`, `race` and `replay` leave a run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/workloads/catalog/recording.h"
#include "tools/cli/command.h"

namespace growler::cli {

struct RunFiles {
  std::string trace;
  std::string report;

  // Fails if a file could not be made, so that a long campaign does not end in that.
  [[nodiscard]] Status CheckPaths() const;
  [[nodiscard]] Status Save(const sim::ReplayedRun& run) const;
  [[nodiscard]] Status Save(const std::string& encoded_trace, const sim::Timeline& timeline) const;
};

void DeclareReport(Command& command, RunFiles& files);

// Fails if one could not be made, or would overwrite another or the input. Some may be empty.
Status CheckOutputPaths(const std::vector<std::string>& paths, const std::string& input = "");
Status WriteFile(const std::string& path, const std::string& contents);
Result<std::string> ReadStartOfFile(const std::string& path, std::size_t most);

// The error for a file that a stream has just failed to open or write.
Failure CannotWrite(std::string_view path);

}  // namespace growler::cli

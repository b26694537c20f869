// The files in which `sim`, `race` and `replay` leave a run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/search/subject.h"
#include "tools/cli/command.h"

namespace growler::cli {

struct RunFiles {
  std::string trace;
  std::string report;

  [[nodiscard]] Status Save(const sim::Finding& finding) const;
};

void DeclareReport(Command& command, RunFiles& files);
void DeclareJunit(Command& command, std::string& path);

// Fails if one could not be made, so that a long search does not end in that, or would overwrite
// another or the input. Some may be empty.
Status CheckOutputPaths(const std::vector<std::string>& paths, const std::string& input = "");
Status WriteFile(const std::string& path, const std::string& contents);
Result<std::string> ReadStartOfFile(const std::string& path, std::size_t most);

// The error for a file that a stream has just failed to open or write.
Failure CannotWrite(std::string_view path);

}  // namespace growler::cli

// What lets a copy of a started Python take the place of another start, and end quickly.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "growler/result.h"

namespace growler::race {

// The command, with `exec` if it does nothing but run one program. A shell that stays cannot be
// copied with it. `directory` is where it runs.
std::string WithoutShell(const std::string& command, const std::filesystem::path& directory);

// Makes the folder, with a module that each Python loads if that is first on its path.
Status WritePythonHook(const std::filesystem::path& folder);

// Those that a traced program needs.
std::map<std::string, std::string> TracingVariables(const std::filesystem::path& python_hook);

}  // namespace growler::race

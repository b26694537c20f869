// Finding the tables below a folder.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "core/discovery/walk/detectors.h"

namespace growler::lake {

struct WalkOptions {
  std::function<bool(const std::string& folder)> is_excluded;  // May be unset.
  std::size_t jobs = 1;
};

struct Walked {
  std::vector<FoundTable> tables;     // By URL.
  std::vector<std::string> problems;  // Folders that were left out, and why.
};

// Fails only if `root` cannot be read. A folder that several paths lead to is searched once, by
// the path with the fewest links.
Result<Walked> Walk(Folders& folders, const std::string& root, const WalkOptions& options);

}  // namespace growler::lake

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/catalog/runner.h"

namespace growler::sim {

struct Violation {
  std::string_view check;
  std::vector<std::string> explanation;  // Lines of plain words.
};

// The first check that the run fails, if any.
std::optional<Violation> Check(const CatalogRun& run);

}  // namespace growler::sim

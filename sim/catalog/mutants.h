#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "growler/dynamo.h"

namespace growler::sim {

// A mistake that the author of a catalog could make. It rewrites the real catalog's requests on
// their way to `next`, so the catalog itself holds no switch for it.
struct Mutant {
  std::string_view name;
  std::string_view summary;
  std::unique_ptr<Dynamo> (*decorate)(Dynamo& next);
};

std::span<const Mutant> Mutants();

}  // namespace growler::sim

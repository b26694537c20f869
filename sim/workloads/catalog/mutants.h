#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "growler/simulator.h"

namespace growler::sim {

// A mistake that the author of a catalog could make. It rewrites the real catalog's calls on their
// way to the actor, so the catalog itself holds no switch for it.
struct Mutant {
  std::string_view name;
  std::string_view summary;
  std::unique_ptr<Actor> (*mutate)(Actor& actor);
};

std::span<const Mutant> Mutants();

}  // namespace growler::sim

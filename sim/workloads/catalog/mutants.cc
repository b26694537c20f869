#include "sim/workloads/catalog/mutants.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "sim/workloads/catalog/mutation.h"

namespace growler::sim {

std::span<const Mutant> Mutants() {
  static const std::vector<Mutant> kAll = [] {
    std::vector<Mutant> all;
    std::ranges::copy(MutantsOfWrites(), std::back_inserter(all));
    std::ranges::copy(MutantsOfReadsAndErrors(), std::back_inserter(all));
    std::ranges::copy(MutantsOfRest(), std::back_inserter(all));
    return all;
  }();
  return kAll;
}

}  // namespace growler::sim

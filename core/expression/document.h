// Reading the parts of an item that paths name.
#pragma once

#include <span>
#include <vector>

#include "core/expression/tree.h"

namespace growler::expression {

// Null if the item has nothing at that path.
const Value* Resolve(const Item& item, std::span<const Step> path);
Value* Resolve(Item& item, std::span<const Step> path);

// Picks the parts of items that some paths name, keeping the maps and lists around them.
class Projector {
 public:
  // No path may be a prefix of another.
  explicit Projector(std::vector<Path> paths);

  [[nodiscard]] Item Project(const Item& item) const;

 private:
  std::vector<Path> paths_;  // In order, so that those with a common prefix are together.
};

}  // namespace growler::expression

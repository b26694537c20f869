#pragma once

#include <cstdint>
#include <string_view>

#include "growler/result.h"

namespace growler::sim {

// One of several parts of a search, which together cover it.
struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;

  // Whether the piece of work with that number is this shard's.
  [[nodiscard]] bool Has(std::uint64_t piece) const { return piece % count == index; }
};

// From "I/N", where I counts from 1.
Result<Shard> ParseShard(std::string_view text);

}  // namespace growler::sim

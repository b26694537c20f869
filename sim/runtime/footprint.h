#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/model/storage.h"

namespace growler::sim {

// Actors are numbered from 0, in the order in which they were spawned.
using ActorId = std::size_t;

// What one step touched. Two steps that do not conflict give the same result in either order.
//
// Things are named by their stored keys. Whatever is not stored has a name that starts with 0xff.
struct Footprint {
  std::vector<std::string> reads;
  std::vector<KeyRange> ranges;  // Read too.
  std::vector<std::string> writes;
  // Swapping the end of one operation with the beginning of another changes real-time order.
  bool begins_operation = false;
  bool ends_operation = false;
  bool moves_clock = false;  // Any step may read the clock.
  std::vector<ActorId> spawned;

  [[nodiscard]] bool ConflictsWith(const Footprint& other) const;
  void Add(const Footprint& other);
};

}  // namespace growler::sim

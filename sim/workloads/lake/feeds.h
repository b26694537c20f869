// The simulated feeds, and what a plain replay of each gives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace growler::sim {

struct SimulatedFeed {
  std::string lines;
  std::vector<std::string> changes;  // As LakeClient words them.
  std::vector<std::string> rows;
};

// The first `events` of that shard's feed. The shards have the same keys.
SimulatedFeed FeedOfShard(const std::string& shard, std::size_t events = SIZE_MAX);

}  // namespace growler::sim

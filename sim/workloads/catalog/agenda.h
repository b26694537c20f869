#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/workloads/catalog/campaign.h"

namespace growler::sim {

// A piece of a campaign that one thread does.
struct Batch {
  std::size_t workload;  // Its place in the campaign.
  // When sampling: a run for each of these seeds.
  std::uint64_t first_seed = 0;
  std::uint64_t seeds = 0;
  // Otherwise: every schedule of one scenario.
  std::size_t scenario = 0;
  std::size_t max_faults = 0;
};

// A campaign's scenarios, and its shard's tasks in order. Only Next changes it.
class Agenda {
 public:
  // The campaign must outlive the agenda.
  static Result<Agenda> Of(const Campaign& campaign);

  std::optional<Batch> Next();

  // Of the shard, under kExhaustive.
  [[nodiscard]] std::size_t scenarios() const { return exhaustive_.size(); }
  [[nodiscard]] Scenario ScenarioOf(const Batch& batch, std::uint64_t seed) const;
  // A command that comes to the same run.
  [[nodiscard]] std::string CommandFor(const Batch& batch, std::uint64_t seed) const;

 private:
  explicit Agenda(const Campaign& campaign) : campaign_(&campaign) {}

  const Campaign* campaign_;
  std::vector<std::vector<Scenario>> lists_;  // By workload. Empty for one that draws.
  std::vector<Batch> exhaustive_;
  std::uint64_t position_ = 0;
  std::uint64_t runs_dealt_ = 0;  // To all shards.
};

}  // namespace growler::sim

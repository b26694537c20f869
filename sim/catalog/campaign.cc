#include "sim/catalog/campaign.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "core/model/check.h"
#include "sim/chooser.h"

namespace growler::sim {
namespace {

constexpr std::uint64_t kRunsPerTurn = 100;

bool HasOverlap(const CatalogRun& run) {
  for (std::size_t i = 1; i < run.raced_steps; ++i) {
    const std::optional<OperationId> previous = run.log.steps[i - 1].operation;
    if (previous && previous != run.log.steps[i].operation &&
        run.log.operations[*previous].end != i) {
      return true;
    }
  }
  return false;
}

void Count(const CatalogRun& run, Tally& tally) {
  ++tally.runs;
  tally.overlapping_runs += HasOverlap(run) ? 1 : 0;
  tally.steps += run.raced_steps;
  for (const CatalogEvent& event : std::span(run.events).first(run.raced_operations)) {
    const std::optional<ErrorCode> error =
        event.outcome ? event.outcome->error : ErrorCode::kOutcomeUnknown;
    ++tally.outcomes[event.operation.verb][error];
  }
}

class Campaigner {
 public:
  explicit Campaigner(const Campaign& campaign)
      : campaign_(campaign), runner_(campaign.store, campaign.mutant) {}

  Result<CampaignResult> Run(const Progress& progress) && {
    const std::size_t workloads = campaign_.workloads.size();
    for (std::size_t turn = 0; result_.runs < campaign_.runs; ++turn) {
      const std::size_t index = turn % workloads;
      if (turn < workloads) result_.tallies.push_back({.workload = &campaign_.workloads[index]});
      Tally& tally = result_.tallies[index];
      const std::uint64_t share =
          campaign_.runs / workloads + (index < campaign_.runs % workloads ? 1 : 0);
      for (std::uint64_t left = std::min(kRunsPerTurn, share - tally.runs); left > 0; --left) {
        GROWLER_RETURN_IF_ERROR(RunNextSeed(tally));
      }
      if (result_.failure || !progress(result_.runs)) break;
    }
    return std::move(result_);
  }

 private:
  Status RunNextSeed(Tally& tally) {
    SeededRun seeded{.workload = tally.workload, .seed = campaign_.first_seed + tally.runs};
    RandomChooser chooser(seeded.seed);
    const Scenario scenario = tally.workload->choose_scenario(chooser);
    GROWLER_ASSIGN_OR_RETURN(seeded.run, runner_.Run(scenario, chooser));
    seeded.violation = Check(seeded.run);
    Count(seeded.run, tally);
    ++result_.runs;

    if (seeded.violation) {
      if (!result_.failure || seeded.run.raced_steps < result_.failure->run.raced_steps) {
        result_.failure = std::move(seeded);
      }
    } else if (campaign_.keep_first_runs && seeded.seed == campaign_.first_seed) {
      result_.samples.push_back(std::move(seeded));
    }
    return {};
  }

  const Campaign& campaign_;
  Runner runner_;
  CampaignResult result_;
};

}  // namespace

Result<CampaignResult> RunCampaign(const Campaign& campaign, const Progress& progress) {
  GROWLER_CHECK(!campaign.workloads.empty());
  return Campaigner(campaign).Run(progress);
}

}  // namespace growler::sim

#include "sim/workloads/catalog/agenda.h"

#include <algorithm>
#include <utility>

#include "core/base/check.h"
#include "sim/workloads/catalog/java_catalog.h"

namespace growler::sim {
namespace {

bool SuitsJava(const Scenario& scenario) {
  const auto supported = [](const std::vector<Operation>& operations) {
    return std::ranges::all_of(operations, JavaCatalog::Supports);
  };
  return supported(scenario.set_up) &&
         std::ranges::all_of(scenario.scripts, supported, &Script::operations);
}

Scenario Drawn(const Workload& workload, std::uint64_t seed, Protocol protocol) {
  SplitMix random(~seed);  // Not the stream that the run's scheduler has.
  Scenario scenario = workload.draw(random);
  if (protocol != Protocol::kIcebergJava) return scenario;
  for (Script& script : scenario.scripts) {
    std::ranges::replace_if(script.operations, std::not_fn(JavaCatalog::Supports),
                            Operation{Verb::kListNamespaces});
  }
  return scenario;
}

Result<std::vector<Scenario>> ListOf(const Workload& workload, const Campaign& campaign) {
  if (workload.rest && campaign.subject.protocol == Protocol::kIcebergJava) {
    return Fail(ErrorCode::kInvalidArgument,
                "workload {} uses the REST protocol, which Java's DynamoDB catalog lacks",
                workload.name);
  }
  if (workload.list == nullptr) {
    if (campaign.strategy != Strategy::kExhaustive && !campaign.scenario) return {};
    return Fail(ErrorCode::kInvalidArgument,
                "workload {} draws its scenarios at random, so they cannot be {}", workload.name,
                campaign.scenario ? "numbered" : "searched exhaustively");
  }
  std::vector<Scenario> scenarios = workload.list();
  if (campaign.subject.protocol == Protocol::kIcebergJava)
    std::erase_if(scenarios, std::not_fn(SuitsJava));
  if (campaign.scenario > scenarios.size()) {
    return Fail(ErrorCode::kInvalidArgument, "workload {} has only {} scenarios", workload.name,
                scenarios.size());
  }
  return scenarios;
}

}  // namespace

Result<Agenda> Agenda::Of(const Campaign& campaign) {
  Agenda agenda(campaign);
  std::uint64_t number = 0;
  for (std::size_t workload = 0; workload < campaign.workloads.size(); ++workload) {
    GROWLER_ASSIGN_OR_RETURN(agenda.lists_.emplace_back(),
                             ListOf(*campaign.workloads[workload], campaign));
    if (campaign.strategy != Strategy::kExhaustive) continue;
    for (std::size_t i = 0; i < agenda.lists_.back().size(); ++i) {
      if (campaign.max_actors && agenda.lists_.back()[i].scripts.size() > campaign.max_actors)
        continue;
      if (campaign.scenario.value_or(i + 1) == i + 1 &&
          number++ % campaign.shards == campaign.shard) {
        agenda.exhaustive_.push_back({.workload = workload, .scenario = i});
      }
    }
  }
  return agenda;
}

std::optional<Batch> Agenda::Next() {
  const Campaign& campaign = *campaign_;
  if (campaign.strategy == Strategy::kExhaustive) {
    if (position_ == exhaustive_.size() * (campaign.plan.max_faults + 1)) return std::nullopt;
    Batch batch = exhaustive_[position_ % exhaustive_.size()];
    batch.max_faults = position_++ / exhaustive_.size();
    return batch;
  }
  // In each round every workload has a turn, and the shards take rounds in turn.
  while (runs_dealt_ < campaign.runs) {
    const std::size_t workload = position_ % lists_.size();
    const std::uint64_t round = position_++ / lists_.size();
    const std::uint64_t turn =
        campaign.keep_first_runs ? 1 : campaign.workloads[workload]->runs_per_turn;
    const std::uint64_t seeds = std::min(turn, campaign.runs - runs_dealt_);
    runs_dealt_ += seeds;
    if (round % campaign.shards == campaign.shard)
      return Batch{workload, campaign.first_seed + round * turn, seeds};
  }
  return std::nullopt;
}

Scenario Agenda::ScenarioOf(const Batch& batch, std::uint64_t seed) const {
  const std::vector<Scenario>& list = lists_[batch.workload];
  if (list.empty())
    return Drawn(*campaign_->workloads[batch.workload], seed, campaign_->subject.protocol);
  if (campaign_->strategy == Strategy::kExhaustive) return list[batch.scenario];
  // A prime stride: a few seeds reach all over the list, and as many as it is long cover it.
  constexpr std::uint64_t kStride = 1'000'003;
  return list[campaign_->scenario ? *campaign_->scenario - 1
                                  : seed % list.size() * kStride % list.size()];
}

std::string Agenda::CommandFor(const Batch& batch, std::uint64_t seed) const {
  const Campaign& campaign = *campaign_;
  std::string command = fmt::format("growler sim {}", campaign.workloads[batch.workload]->name);
  if (const Mutant* mutant = campaign.subject.mutant)
    command += fmt::format(" --mutant {}", mutant->name);
  if (campaign.subject.protocol == Protocol::kIcebergJava) command += " --protocol iceberg-java";
  if (campaign.plan.faults != AllFaults()) command += " --faults " + Spell(campaign.plan.faults);
  if (campaign.strategy == Strategy::kExhaustive) {
    return command + fmt::format(" --max-faults {} --strategy exhaustive --scenario {}",
                                 batch.max_faults, batch.scenario + 1);
  }
  command += fmt::format(" --max-faults {}", campaign.plan.max_faults);
  if (campaign.strategy == Strategy::kPct) command += " --strategy pct";
  if (campaign.scenario) command += fmt::format(" --scenario {}", *campaign.scenario);
  return command + fmt::format(" --seed {} --runs 1", seed);
}

}  // namespace growler::sim

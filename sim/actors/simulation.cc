#include "sim/actors/simulation.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "core/base/check.h"

namespace growler::sim {
namespace {

class LateRequest final : public Task {
 public:
  LateRequest(RunContext& context, Request request, std::optional<OperationId> operation)
      : context_(context), request_(std::move(request)), operation_(operation) {}

  bool TakeStep() override {
    Step& step = context_.log.steps.back();
    step.operation = operation_;
    const Delivery delivery = ticket_ ? context_.dynamo.Finish(step.actor, *ticket_)
                                      : context_.dynamo.Land(step.actor, request_);
    context_.Record(request_, delivery,
                    ticket_ ? DynamoCall::Phase::kFinished : DynamoCall::Phase::kLanded);
    ticket_ = delivery.ticket;
    return delivery.kind == Delivery::Kind::kInFlight;
  }

 private:
  RunContext& context_;
  Request request_;
  std::optional<OperationId> operation_;
  std::optional<Ticket> ticket_;
};

// Whether `count` of the steps are at that place in the log or later.
bool HasSince(std::span<const std::size_t> steps, std::size_t count, std::size_t place) {
  return steps.size() >= count && steps[steps.size() - count] >= place;
}

void NoteKeys(const engine::Table& table, DetailedLog& details) {
  std::vector<std::string>& names = details.key_attributes[table.name];
  names.clear();
  for (const engine::KeyAttribute& attribute : table.key.attributes)
    names.push_back(attribute.name);
}

}  // namespace

DetailedLog DetailedLogFrom(engine::Engine& engine) {
  DetailedLog details;
  const std::shared_ptr<const engine::Schema> schema = engine.CurrentSchema();
  for (const auto& [name, table] : schema->tables) {
    NoteKeys(*table, details);
    ScanRequest scan{.table = name};
    do {
      Page page = engine.Scan(scan).value_or(Page());
      for (Item& item : page.items) details.before.push_back({name, std::move(item)});
      scan.exclusive_start_key = std::move(page.last_evaluated_key);
    } while (scan.exclusive_start_key);
  }
  return details;
}

Simulation::Simulation(Backend backend, Scheduler& scheduler, const FaultPlan& plan,
                       StackPool& stacks, LogLevel level)
    : context_(backend, scheduler, plan), stacks_(stacks) {
  if (level == LogLevel::kFull) context_.log.details = DetailedLogFrom(backend.engine);
  context_.dynamo.Watch([this](const engine::ItemChange& change) { NoteChange(change); });
}

void Simulation::Watch(Hooks hooks) {
  hooks_ = std::move(hooks);
  context_.file_deleted = hooks_.file_deleted;
}

void Simulation::Spawn(std::string name, Body body, Sdk sdk) {
  const ActorId id = Enrol(std::move(name), context_.log.owners);
  tasks_.push_back(MakeFiberActor(context_, stacks_, id, std::move(body), sdk));
}

void Simulation::Add(std::string name, std::optional<std::size_t> owner,
                     const std::function<std::unique_ptr<Task>(RunContext&)>& make) {
  const ActorId id = Enrol(std::move(name), owner);
  tasks_.push_back(make(context_));
  Footprint* footprint = context_.injector.footprint();
  if (stepping_ && footprint != nullptr) footprint->spawned.push_back(id);
}

void Simulation::Run(std::size_t max_steps) {
  for (std::size_t step = 0; step < max_steps && !candidates_.empty() && !halted_; ++step) {
    MarkPollers();
    TakeStep(candidates_[context_.injector.NextActor(candidates_)].id);
  }
  context_.log.finished = candidates_.empty();
  context_.injector.Stop();
}

Log Simulation::End() {
  tasks_.clear();
  return std::move(context_.log);
}

ActorId Simulation::Enrol(std::string name, std::optional<std::size_t> owner) {
  std::vector<std::string>& actors = context_.log.actors;
  GROWLER_CHECK(std::ranges::count(actors, name) == 0);
  candidates_.push_back(
      {.id = actors.size(), .key = static_cast<std::uint32_t>(HashOfName(name)), .owner = owner});
  activities_.push_back({owner, context_.log.steps.size()});
  if (owner) {
    owners_.resize(context_.log.owners = std::max(context_.log.owners, *owner + 1));
    if (owners_[*owner].name.empty()) owners_[*owner].name = name;
  }
  actors.push_back(std::move(name));
  return actors.size() - 1;
}

void Simulation::NoteChange(const engine::ItemChange& change) {
  changed_ = true;
  if (hooks_.item_changed) hooks_.item_changed(change);
  if (std::optional<DetailedLog>& details = context_.log.details) {
    NoteKeys(*change.table, *details);
    details->steps.back().changes.push_back(
        {change.table->name, change.after ? *change.after : change.before.value(), !change.after});
  }
}

void Simulation::MarkPollers() {
  const Log& log = context_.log;
  const auto [max_polls, max_steps] = context_.pacing.bounds;
  const auto idle_since = [this](const Candidate& each) { return activities_[each.id].idle_since; };
  const Candidate idlest = std::ranges::min(candidates_, {}, idle_since);
  // One that is meant to be asleep does not stand still: others may poll until it is due.
  std::size_t still_since = log.steps.size();
  for (const Candidate& candidate : candidates_) {
    if (!tasks_[candidate.id]->asleep()) still_since = std::min(still_since, idle_since(candidate));
  }
  for (Candidate& candidate : candidates_) {
    const PollTracker* tracker = tasks_[candidate.id]->polls();
    const auto polls = tracker != nullptr ? tracker->Polls(log) : std::span<const std::size_t>();
    candidate.polls = polls.size();
    candidate.polling = candidate.id != idlest.id &&
                        (HasSince(polls, max_polls, still_since) ||
                         HasSince(activities_[candidate.id].steps, max_steps, idle_since(idlest)));
    if (candidate.polling) NoteCutoff(candidate);
  }
}

void Simulation::NoteCutoff(const Candidate& candidate) {
  Log& log = context_.log;
  const Owner& owner = owners_[candidate.owner.value()];
  std::string place = fmt::format("{} {}", owner.name, owner.writes);
  const PollTracker* tracker = candidate.polls > 0 ? tasks_[candidate.id]->polls() : nullptr;
  const std::uint64_t knowledge = tracker != nullptr ? tracker->knowledge() : 0;
  const auto is_known = [&](const Cutoff& known) {
    return known.knowledge == knowledge && known.place == place;
  };
  if (std::ranges::any_of(log.cutoffs, is_known)) return;
  log.cutoffs.push_back({log.steps.size(), candidate.id, *candidate.owner, owner.name,
                         std::move(place), knowledge,
                         tracker != nullptr && tracker->watches_clock()});
}

void Simulation::TakeStep(ActorId id) {
  Log& log = context_.log;
  log.steps.push_back({.actor = id, .at = context_.backend.clock.Now()});
  if (log.details) log.details->steps.emplace_back();
  activities_[id].steps.push_back(log.steps.size() - 1);
  activities_[id].idle_since = log.steps.size();
  changed_ = context_.finished_slow_call = context_.wrote_file = false;
  stepping_ = true;
  if (!tasks_[id]->TakeStep()) {
    candidates_.erase(std::ranges::find(candidates_, id, &Candidate::id));
  }
  if (context_.delayed) SendOnItsOwn(std::exchange(context_.delayed, std::nullopt).value());
  if (hooks_.settled && (changed_ || context_.finished_slow_call)) {
    context_.injector.NoteWrite(Unstored("everything"));
    if (!context_.dynamo.half_applied()) hooks_.settled();
  }
  stepping_ = false;
  Step& step = log.steps.back();
  step.anomalies = context_.injector.EndStep();
  const bool wrote = step.wrote || context_.wrote_file;
  if (const auto owner = activities_[id].owner; owner && wrote) ++owners_[*owner].writes;
  if (wrote || changed_ || context_.finished_slow_call || !step.anomalies.empty()) {
    ++log.changes;
    step.polls = 0;
  }
}

void Simulation::SendOnItsOwn(Request request) {
  const Step& step = context_.log.steps.back();
  const std::string stem = context_.log.actors[step.actor] + " (late";
  std::string name = stem + ')';
  for (int number = 2; std::ranges::count(context_.log.actors, name) > 0; ++number) {
    name = fmt::format("{} {})", stem, number);
  }
  Add(std::move(name), std::nullopt, [&](RunContext& context) {
    return std::make_unique<LateRequest>(context, std::move(request), step.operation);
  });
}

}  // namespace growler::sim

#include "tools/race/run/execution.h"

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "sim/actors/simulation.h"
#include "tools/race/run/actor_group.h"
#include "tools/race/run/polling.h"

namespace growler::race {
namespace {

using Phase = sim::DynamoCall::Phase;

constexpr std::size_t kMaxSteps = 5000;
// With nobody else running, an actor that has polled this often and this long waits in vain.
constexpr std::size_t kPollsAlone = 10;
constexpr std::chrono::seconds kPollingAlone{2};

class GatedPerformance final : public Performance {
 public:
  GatedPerformance(Venue& venue, const Ids& ids, Gating gating)
      : venue_(venue),
        ids_(ids),
        gating_(std::move(gating)),
        troupe_(venue, ids, gating_),
        habits_(troupe_.roles().size()) {}

  ~GatedPerformance() override {
    for (Troupe::Role& role : troupe_.roles()) Troupe::Kill(role);
  }

  Status Settle() {
    Status status = troupe_.Settle();
    settled_at_ = Clock::now();
    return status;
  }

  // After a long wait, a deadline that an actor set at its start would be nearer than in other
  // runs.
  bool IsFresh() override {
    constexpr std::chrono::seconds kLongWait(1);
    return troupe_.trouble() || (Clock::now() - settled_at_ < kLongWait && troupe_.Listen());
  }

  Result<Run> Play(sim::Chooser& chooser, const sim::FaultPlan& plan,
                   const sim::PollBounds& bounds) override {
    sim::StackPool no_stacks;
    sim::Simulation simulation(venue_.backend(), chooser, plan, no_stacks, sim::Narration::kFull);
    simulation.Pace({bounds});
    simulation_ = &simulation;
    changed_files_ = venue_.WarehouseChanged();
    progress_at_ = Clock::now();
    if (!troupe_.trouble()) AddLanes();
    simulation.Run(kMaxSteps);
    Run run{gating_, simulation.End(), chooser.choices()};
    if (!status_) {
      return Fail(status_.error().code, "{}{}", status_.error().message,
                  status_.error().code == ErrorCode::kInvalidArgument
                      ? fmt::format(" (it diverged at step {})", run.log.steps.size())
                      : "");
    }
    if (!run.log.finished && !troupe_.trouble() && polls_in_a_row_ == 0) {
      return Fail(kBoundMet,
                  "The actors were still at work after {} requests, the most for one schedule. "
                  "Give them less to do.",
                  kMaxSteps);
    }
    run.had_twins = had_twins_;
    run.changed_files = changed_files_;
    run.changed_tables = troupe_.changed_a_table();
    run.began = began_;
    run.ended = SystemEnv().Now();
    run.trouble = troupe_.trouble();
    run.took_a_timeout = troupe_.took_a_timeout();
    if (run.trouble) {
      run.log.finished = true;
      if (!run.log.steps.empty()) run.trouble->step = run.log.steps.size() - 1;
    } else if (!run.log.finished) {
      run.trouble = Endlessness(run.log);
      run.took_a_timeout = true;
    }
    for (Troupe::Role& role : troupe_.roles()) {
      Troupe::Kill(role);
      run.parts.push_back(role.part);
    }
    return run;
  }

 private:
  struct Habits {
    sim::PollTracker polls;
    int lanes = 0;
    int steps = 0;
  };

  // One request of an actor's after another. An actor has a lane for each that it has in flight.
  // A lane without a request starts its actor.
  class Lane final : public sim::Mover {
   public:
    Lane(GatedPerformance& owner, sim::Stage& stage, std::size_t actor, Troupe::Held* held)
        : owner_(owner),
          stage_(stage),
          role_(owner.troupe_.roles()[actor]),
          habits_(owner.habits_[actor]),
          held_(held) {}

    bool Move() override {
      // Its lanes share a process, and it may read definitions that no gate holds.
      stage_.dice.NoteWrite(sim::Unstored("actor", role_.name()));
      stage_.dice.NoteRead(sim::SchemaName());
      // Nothing shows that it has looked for a file which is not there.
      stage_.dice.NoteRead(sim::Unstored("warehouse"));
      owner_.Hold(++habits_.steps);
      if (!owner_.GoesOn(owner_.troupe_.Listen())) return false;
      const bool alive = role_.state != Troupe::Role::State::kOver;
      const bool crashes =
          alive && role_.part.last_step && !ticket_ && stage_.dice.Inject({sim::Anomaly::kCrash});
      if (alive) role_.part.last_step = stage_.log.steps.size() - 1;
      if (crashes) {
        Troupe::Kill(role_);
      } else if (held_ == nullptr) {
        stage_.log.story->scenes.back().call = sim::StartCall();
        if (!owner_.GoesOn(owner_.troupe_.Start(role_))) return false;
      } else if (!Deliver()) {
        return true;
      }
      if (!owner_.GoesOn(owner_.troupe_.Settle())) return false;
      if (owner_.venue_.WarehouseChanged()) {
        owner_.changed_files_ = stage_.wrote_file = true;
        stage_.dice.NoteWrite(sim::Unstored("warehouse"));
      }
      held_ = owner_.Claim(role_);
      owner_.AddLanes();
      return held_ != nullptr;
    }

    [[nodiscard]] const sim::PollTracker* polls() const override { return &habits_.polls; }

   private:
    // False while the call stays under way.
    bool Deliver() {
      const sim::ActorId id = stage_.log.steps.back().actor;
      const Request& request = held_->arrival.request;
      sim::Delivery delivery =
          ticket_ ? stage_.cloud.Finish(id, *ticket_) : stage_.cloud.Send(id, request);
      const Phase sent = held_->resent ? Phase::kResent : Phase::kSent;
      stage_.Record(request, delivery, ticket_ ? Phase::kFinished : sent);
      const bool ongoing = delivery.kind == sim::Delivery::Kind::kOngoing;
      if (!ongoing) NoteDelivery(request, delivery, stage_, owner_.ids_, habits_.polls);
      owner_.NoteStep(stage_.log);

      ticket_.reset();
      if (ongoing) {
        ticket_ = delivery.ticket;
        return false;
      }
      Troupe::Answer(role_, *held_, std::move(delivery.reply));
      return true;
    }

    GatedPerformance& owner_;
    sim::Stage& stage_;
    Troupe::Role& role_;
    Habits& habits_;
    Troupe::Held* held_;
    std::optional<sim::Ticket> ticket_;
  };

  // Requests that were sent together are taken by their text, since they arrive in any order.
  Troupe::Held* Claim(Troupe::Role& role) {
    Troupe::Held* first = nullptr;
    for (Troupe::Held& held : role.held) {
      if (held.claimed) continue;
      had_twins_ |= first != nullptr && held.text == first->text;
      if (first == nullptr || held.text < first->text) first = &held;
    }
    if (first != nullptr) first->claimed = true;
    return first;
  }

  void AddLanes() {
    for (std::size_t actor = 0; actor < habits_.size(); ++actor) {
      Troupe::Role& role = troupe_.roles()[actor];
      if (habits_[actor].lanes == 0 && troupe_.IsDue(role)) AddLane(actor, nullptr);
      while (Troupe::Held* held = Claim(role)) AddLane(actor, held);
    }
  }

  void AddLane(std::size_t actor, Troupe::Held* held) {
    const std::string& name = troupe_.roles()[actor].name();
    const int number = ++habits_[actor].lanes;
    simulation_->Add(
        number == 1 ? name : fmt::format("{} #{}", name, number), actor,
        [&](sim::Stage& stage) { return std::make_unique<Lane>(*this, stage, actor, held); });
  }

  void Hold(int step_of_actor) const {
    constexpr int kStepsWatched = 5;
    constexpr Duration kWatch(50);
    constexpr int kStepsPaused = 30;
    const std::optional<SerialOrder>& order = gating_.order;
    if (!order || step_of_actor > kStepsPaused) return;
    SystemEnv().Sleep(order->watchful && step_of_actor <= kStepsWatched ? kWatch : order->pause);
  }

  bool GoesOn(Status status) {
    status_ = std::move(status);
    if (status_ && !troupe_.trouble()) return true;
    simulation_->Halt();
    return false;
  }

  // Halts a run in which all have only polled for too long.
  void NoteStep(const sim::Log& log) {
    bool all_poll = log.steps.back().polls > 0;
    for (std::size_t actor = 0; all_poll && actor < habits_.size(); ++actor) {
      const Troupe::Role& role = troupe_.roles()[actor];
      const bool has_request = role.state != Troupe::Role::State::kOver && !role.held.empty();
      all_poll = !troupe_.IsDue(role) && (!has_request || !habits_[actor].polls.Polls(log).empty());
    }
    polls_in_a_row_ = all_poll ? polls_in_a_row_ + 1 : 0;
    if (!all_poll) progress_at_ = Clock::now();
    const Clock::duration waited = Clock::now() - progress_at_;
    const bool is_hasty = gating_.order && !gating_.order->patient;
    if (waited > venue_.scenario().timeout() ||
        (is_hasty && polls_in_a_row_ >= kPollsAlone && waited > kPollingAlone)) {
      simulation_->Halt();
    }
  }

  sim::Violation Endlessness(const sim::Log& log) {
    std::vector<std::string> busy;
    for (const Troupe::Role& role : troupe_.roles()) {
      if (role.state == Troupe::Role::State::kSettled) busy.push_back(role.name());
    }
    return {"every actor finishes",
            {fmt::format("After {} steps, {} only repeated requests that changed nothing.",
                         log.steps.size(), fmt::join(busy, " and "))},
            sim::LastEventfulStep(log)};
  }

  Venue& venue_;
  const Ids& ids_;
  Gating gating_;
  Time began_ = SystemEnv().Now();
  Troupe troupe_;
  std::vector<Habits> habits_;  // By actor.
  sim::Simulation* simulation_ = nullptr;
  Status status_;
  Clock::time_point settled_at_;
  Clock::time_point progress_at_;
  std::size_t polls_in_a_row_ = 0;
  bool had_twins_ = false;
  bool changed_files_ = false;
};

}  // namespace

Result<std::unique_ptr<Performance>> Performance::Start(Venue& venue, const Ids& ids,
                                                        Gating gating) {
  GROWLER_RETURN_IF_ERROR(venue.Reset());
  if (gating.order && gating.order->delay > Duration::zero()) {
    const Time due = SystemEnv().Now() + gating.order->delay;
    SystemEnv().Sleep(std::chrono::ceil<std::chrono::seconds>(due) - SystemEnv().Now());
  }
  auto performance = std::make_unique<GatedPerformance>(venue, ids, std::move(gating));
  GROWLER_RETURN_IF_ERROR(performance->Settle());
  return std::unique_ptr<Performance>(std::move(performance));
}

Result<Run> Perform(Venue& venue, const Ids& ids, sim::Chooser& chooser, const sim::FaultPlan& plan,
                    Gating gating) {
  GROWLER_ASSIGN_OR_RETURN(const auto performance,
                           Performance::Start(venue, ids, std::move(gating)));
  return performance->Play(chooser, plan, {.max_polls = venue.scenario().max_polls.value()});
}

}  // namespace growler::race

#include "tools/race/run/execution.h"

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "sim/runtime/step_loop.h"
#include "tools/race/run/actor_group.h"

namespace growler::race {
namespace {

constexpr std::size_t kMaxSteps = 5000;
// With nobody else running, an actor that has polled this often and this long waits in vain.
constexpr std::size_t kPollsAlone = 10;
constexpr std::chrono::seconds kPollingAlone{2};

class GatedExecution final : public Execution {
 public:
  GatedExecution(Worker& worker, const Normalizer& normalizer, Gating gating)
      : worker_(worker),
        normalizer_(normalizer),
        gating_(std::move(gating)),
        group_(worker, normalizer, gating_),
        poll_states_(group_.members().size()) {}

  ~GatedExecution() override {
    for (const auto& service : worker_.services()) service->EndRun();
    for (ActorGroup::ActorState& member : group_.members()) ActorGroup::Kill(member);
  }

  Status AwaitQuiescence() {
    Status status = group_.AwaitQuiescence();
    settled_at_ = Clock::now();
    return status;
  }

  // After a long wait, a deadline that an actor set at its start would be nearer than in other
  // runs.
  bool IsFresh() override {
    constexpr std::chrono::seconds kLongWait(1);
    return group_.trouble() || (Clock::now() - settled_at_ < kLongWait && group_.Listen());
  }

  Result<Run> Play(sim::Scheduler& scheduler, const sim::FaultPlan& plan,
                   const sim::PollBounds& bounds) override {
    sim::StepLoop& loop = loop_.emplace(worker_.clock(), scheduler, plan, sim::LogLevel::kDetailed);
    loop.set_bounds(bounds);
    loop.log().details = worker_.Rows();
    for (const auto& service : worker_.services()) service->BeginRun(loop);
    changed_files_ = worker_.WarehouseChanged();
    progress_at_ = Clock::now();
    if (!group_.trouble()) AddRequestSlots();
    loop.Run(kMaxSteps);
    Run run{{loop.End(), scheduler.schedule()}, gating_};
    if (!status_) {
      return Fail(status_.error().code, "{}{}", status_.error().message,
                  status_.error().code == ErrorCode::kInvalidArgument
                      ? fmt::format(" (it diverged at step {})", run.log.steps.size())
                      : "");
    }
    if (!run.log.finished && !group_.trouble() && polls_in_a_row_ == 0) {
      return Fail(sim::kBoundMet,
                  "The actors were still at work after {} requests, the most for one schedule. "
                  "Give them less to do.",
                  kMaxSteps);
    }
    run.had_twins = had_twins_;
    run.changed_files = changed_files_;
    run.changed_tables = std::ranges::any_of(
        worker_.services(), [](const auto& service) { return service->changed_definitions(); });
    run.began = began_;
    run.ended = SystemEnv().Now();
    run.trouble = group_.trouble();
    run.took_a_timeout = group_.took_a_timeout();
    if (run.trouble) {
      run.log.finished = true;
      if (!run.log.steps.empty()) run.trouble->step = run.log.steps.size() - 1;
    } else if (!run.log.finished) {
      run.trouble = Endlessness(run.log);
      run.took_a_timeout = true;
    }
    for (ActorGroup::ActorState& member : group_.members()) {
      ActorGroup::Kill(member);
      run.results.push_back(member.result);
    }
    run.violation = run.trouble;
    return run;
  }

 private:
  struct PollState {
    sim::PollTracker polls;
    int slots = 0;
    int steps = 0;
  };

  // One request of an actor's after another. An actor has a slot for each that it has in flight.
  // A slot without a request starts its actor.
  class RequestSlot final : public sim::Task {
   public:
    RequestSlot(GatedExecution& owner, std::size_t actor, ActorGroup::Held* held)
        : owner_(owner),
          loop_(owner.loop_.value()),
          member_(owner.group_.members()[actor]),
          poll_state_(owner.poll_states_[actor]),
          held_(held) {}

    bool TakeStep() override {
      // Its slots share a process, and it may read definitions that no endpoint holds.
      loop_.footprints().NoteWrite(sim::Unstored("actor", member_.name()));
      loop_.footprints().NoteRead(sim::Unstored("schema"));
      // Nothing shows that it has looked for a file which is not there.
      loop_.footprints().NoteRead(sim::Unstored("warehouse"));
      owner_.Hold(++poll_state_.steps);
      if (!owner_.GoesOn(owner_.group_.Listen())) return false;
      const bool alive = member_.state != ActorGroup::ActorState::State::kOver;
      const bool crashes = alive && member_.result.last_step && !in_flight_ &&
                           loop_.injector().Inject({sim::Anomaly::kCrash});
      if (alive) member_.result.last_step = loop_.log().steps.size() - 1;
      if (crashes) {
        ActorGroup::Kill(member_);
      } else if (held_ == nullptr) {
        loop_.log().details->steps.back().call = sim::StartCall();
        if (!owner_.GoesOn(owner_.group_.Start(member_))) return false;
      } else if (!Deliver()) {
        return true;
      }
      if (!owner_.GoesOn(owner_.group_.AwaitQuiescence())) return false;
      if (owner_.worker_.WarehouseChanged()) {
        owner_.changed_files_ = true;
        loop_.NoteFileChanged();
        loop_.footprints().NoteWrite(sim::Unstored("warehouse"));
      }
      held_ = owner_.Claim(member_);
      owner_.AddRequestSlots();
      return held_ != nullptr;
    }

    [[nodiscard]] const sim::PollTracker* polls() const override { return &poll_state_.polls; }

   private:
    // False while the call stays under way.
    bool Deliver() {
      ServiceRequest& request = *held_->pending.request;
      loop_.Deliver(request.call(), held_->resent);
      in_flight_ = request.call().state() == sim::PendingCall::State::kInFlight;
      const Normalizer& normalizer = owner_.normalizer_;
      if (request.call().wrote() && !in_flight_) {
        poll_state_.polls.NoteAnswer(request.ReplyText(normalizer));
      } else if (!in_flight_) {
        const std::string key = request.PollKey(normalizer);
        poll_state_.polls.Note(loop_.log(), key,
                               normalizer.Normalized(key) + request.ReplyText(normalizer));
      }
      owner_.NoteStep(loop_.log());
      if (in_flight_) return false;
      ActorGroup::Answer(member_, *held_);
      return true;
    }

    GatedExecution& owner_;
    sim::StepLoop& loop_;
    ActorGroup::ActorState& member_;
    PollState& poll_state_;
    ActorGroup::Held* held_;
    bool in_flight_ = false;
  };

  // Requests that were sent together are taken by their text, since they arrive in any order.
  ActorGroup::Held* Claim(ActorGroup::ActorState& member) {
    ActorGroup::Held* first = nullptr;
    for (ActorGroup::Held& held : member.held) {
      if (held.claimed) continue;
      had_twins_ |= first != nullptr && held.text == first->text;
      if (first == nullptr || held.text < first->text) first = &held;
    }
    if (first != nullptr) first->claimed = true;
    return first;
  }

  void AddRequestSlots() {
    for (std::size_t actor = 0; actor < poll_states_.size(); ++actor) {
      ActorGroup::ActorState& member = group_.members()[actor];
      if (poll_states_[actor].slots == 0 && group_.IsDue(member)) AddRequestSlot(actor, nullptr);
      while (ActorGroup::Held* held = Claim(member)) AddRequestSlot(actor, held);
    }
  }

  void AddRequestSlot(std::size_t actor, ActorGroup::Held* held) {
    const std::string& name = group_.members()[actor].name();
    const int number = ++poll_states_[actor].slots;
    loop_.value().Add(number == 1 ? name : fmt::format("{} #{}", name, number), actor,
                      std::make_unique<RequestSlot>(*this, actor, held));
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
    if (status_ && !group_.trouble()) return true;
    loop_.value().Halt();
    return false;
  }

  // Halts a run in which all have only polled for too long.
  void NoteStep(const sim::Log& log) {
    bool all_poll = log.steps.back().polls > 0;
    for (std::size_t actor = 0; all_poll && actor < poll_states_.size(); ++actor) {
      const ActorGroup::ActorState& member = group_.members()[actor];
      const bool has_request =
          member.state != ActorGroup::ActorState::State::kOver && !member.held.empty();
      all_poll =
          !group_.IsDue(member) && (!has_request || !poll_states_[actor].polls.Polls(log).empty());
    }
    polls_in_a_row_ = all_poll ? polls_in_a_row_ + 1 : 0;
    if (!all_poll) progress_at_ = Clock::now();
    const Clock::duration waited = Clock::now() - progress_at_;
    const bool is_hasty = gating_.order && !gating_.order->patient;
    if (waited > worker_.scenario().timeout() ||
        (is_hasty && polls_in_a_row_ >= kPollsAlone && waited > kPollingAlone)) {
      loop_.value().Halt();
    }
  }

  sim::Violation Endlessness(const sim::Log& log) {
    std::vector<std::string> busy;
    for (const ActorGroup::ActorState& member : group_.members()) {
      if (member.state == ActorGroup::ActorState::State::kSettled) busy.push_back(member.name());
    }
    return {"every actor finishes",
            {fmt::format("After {} steps, {} only repeated requests that changed nothing.",
                         log.steps.size(), fmt::join(busy, " and "))},
            sim::LastEventfulStep(log)};
  }

  Worker& worker_;
  const Normalizer& normalizer_;
  Gating gating_;
  Time began_ = SystemEnv().Now();
  ActorGroup group_;
  std::vector<PollState> poll_states_;  // By actor.
  std::optional<sim::StepLoop> loop_;   // Once it plays.
  Status status_;
  Clock::time_point settled_at_;
  Clock::time_point progress_at_;
  std::size_t polls_in_a_row_ = 0;
  bool had_twins_ = false;
  bool changed_files_ = false;
};

}  // namespace

Result<std::unique_ptr<Execution>> Execution::Start(Worker& worker, const Normalizer& normalizer,
                                                    Gating gating) {
  GROWLER_RETURN_IF_ERROR(worker.Reset());
  if (gating.order && gating.order->delay > Duration::zero()) {
    const Time due = SystemEnv().Now() + gating.order->delay;
    SystemEnv().Sleep(std::chrono::ceil<std::chrono::seconds>(due) - SystemEnv().Now());
  }
  auto execution = std::make_unique<GatedExecution>(worker, normalizer, std::move(gating));
  GROWLER_RETURN_IF_ERROR(execution->AwaitQuiescence());
  return std::unique_ptr<Execution>(std::move(execution));
}

Result<Run> Execute(Worker& worker, const Normalizer& normalizer, sim::Scheduler& scheduler,
                    const sim::FaultPlan& plan, Gating gating) {
  GROWLER_ASSIGN_OR_RETURN(const auto execution,
                           Execution::Start(worker, normalizer, std::move(gating)));
  return execution->Play(scheduler, plan, {.max_polls = worker.scenario().max_polls.value()});
}

}  // namespace growler::race

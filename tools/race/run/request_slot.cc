#include "tools/race/run/request_slot.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <string>

#include <fmt/format.h>

namespace growler::race {
namespace {

using namespace std::chrono_literals;

// With nobody else running, an actor that has polled this often and this long waits in vain.
constexpr std::size_t kPollsAlone = 10;
constexpr Duration kPollingAlone = 2s;
// And so does any, by the virtual clock.
constexpr std::size_t kEndlessPolls = 1000;
constexpr Duration kEndlessPolling = 1h;

// A step that moves the clock this far is tried before and after every other, unless it is a poll.
constexpr Duration kLongStep = 1s;

}  // namespace

// One without a request starts its actor, or ends its sleep.
class RequestSlots::Slot final : public sim::Task {
 public:
  Slot(RequestSlots& owner, std::size_t actor, ActorGroup::Held* held)
      : owner_(owner),
        loop_(owner.loop_),
        group_(owner.group_),
        clock_(group_.worker().clock()),
        member_(group_.members()[actor]),
        actor_(owner.actors_[actor]),
        held_(held) {}

  bool TakeStep() override {
    // Its slots share a process, and it may read definitions that no endpoint holds.
    loop_.footprints().NoteWrite(sim::Unstored("actor", member_.name()));
    loop_.footprints().NoteRead(sim::Unstored("schema"));
    // Nothing shows that it has looked for a file which is not there.
    loop_.footprints().NoteRead(sim::Unstored("warehouse"));
    Hold(++actor_.steps);
    if (!owner_.GoesOn(group_.Listen())) return false;
    const bool wakes = held_ == nullptr && member_.is_asleep();
    const Next next = held_ != nullptr ? Serve() : wakes ? Wake() : Start();
    if (next == Next::kHalt) return false;
    owner_.NoteFiles();
    if (next == Next::kOtherRequest) held_ = owner_.Claim(member_);
    const bool goes_on = held_ != nullptr || owner_.ClaimSleep(member_);
    owner_.AddMissing();
    return goes_on;
  }

  [[nodiscard]] const sim::PollTracker* polls() const override { return &actor_.polls; }

  [[nodiscard]] std::optional<Timing> timing() const override {
    if (member_.paused_at) return Timing{*member_.paused_at, true};
    if (held_ != nullptr) return Timing{held_->sent_at};
    return Timing{member_.is_asleep() ? member_.deadline.value() : group_.StartTimeOf(member_)};
  }

 private:
  enum class Next : std::uint8_t { kSameRequest, kOtherRequest, kHalt };

  [[nodiscard]] bool is_traced() const { return group_.worker().scenario().is_traced(); }

  [[nodiscard]] bool is_eager() const { return group_.gating().timers == Timers::kEager; }

  void Hold(int step_of_actor) const {
    constexpr int kStepsWatched = 5;
    constexpr int kStepsPaused = 30;
    const std::optional<SerialOrder>& order = group_.gating().order;
    if (!order || step_of_actor > kStepsPaused) return;
    if (is_traced()) return clock_.Sleep(order->pause);
    // Without tracing, a timer that fires within a second shows only so.
    const Duration watch = group_.worker().scenario().fallback ? 1s : 50ms;
    SystemEnv().Sleep(order->watchful && step_of_actor <= kStepsWatched ? watch : order->pause);
  }

  // Unless starts are steps, it is put off only until its clock is chosen, and goes on to its
  // request.
  Next Start() {
    using enum sim::Anomaly;
    const auto anomaly = loop_.injector().Inject({kClockAhead, kClockBehind});
    const Duration skew = !anomaly                 ? 0ms
                          : anomaly == kClockAhead ? sim::kClockSkewSpan
                                                   : -sim::kClockSkewSpan;
    if (anomaly) owner_.run_.skew = sim::kClockSkewSpan;
    const Time start = group_.StartTimeOf(member_);
    member_.result.last_step = loop_.log().steps.size() - 1;
    loop_.log().details.value().steps.back().call = sim::StartCall();
    if (!owner_.GoesOn(group_.Start(member_, skew)) || !owner_.GoesOn(group_.AwaitQuiescence()))
      return Next::kHalt;
    if (group_.gating().starts || anomaly || member_.held.size() != 1 ||
        member_.held.front().sent_at > start || owner_.NoteFiles()) {
      return Next::kOtherRequest;
    }
    member_.result.last_step.reset();
    loop_.log().details.value().steps.back().call = {};
    held_ = owner_.Claim(member_);
    return Serve();
  }

  // If it then only sleeps again, that was a poll, even if it has touched a lock file.
  Next Wake() {
    const Time before = clock_.Now();
    const Time deadline = member_.deadline.value();
    MoveClockTo(deadline);
    member_.result.last_step = loop_.log().steps.size() - 1;
    loop_.log().details.value().steps.back().call =
        sim::SleepCall{deadline - member_.process->Now()};
    member_.heard_at = Clock::now();
    ActorGroup::Wake(member_);
    member_.process->SetClock(clock_.Now());
    if (!owner_.GoesOn(group_.AwaitQuiescence())) return Next::kHalt;
    if (member_.is_asleep()) {
      owner_.NoteFiles(/*is_progress=*/false);
      actor_.polls.Note(loop_.log(), "sleep", "");
    }
    if (loop_.log().steps.back().polls == 0) NoteStepSince(before);
    owner_.NotePolling();
    return Next::kOtherRequest;
  }

  Next Serve() {
    using enum sim::Anomaly;
    if (member_.state == ActorGroup::ActorState::State::kOver) return Deliver();
    const bool has_begun = member_.result.last_step.has_value();
    member_.result.last_step = loop_.log().steps.size() - 1;
    if (in_flight_ || member_.paused_at) return Deliver();
    if (const std::optional<Next> next = OfferTimers()) return *next;
    const auto anomaly =
        has_begun ? loop_.injector().Inject({kCrash, kStall}) : loop_.injector().Inject({kStall});
    if (!anomaly) return Deliver();
    const Time before = clock_.Now();
    MoveClockTo(held_->sent_at);
    NoteStepSince(before);
    if (anomaly == kStall) {
      loop_.footprints().NoteClockMoved();
      member_.paused_at = clock_.Now();
      return Next::kSameRequest;
    }
    ActorGroup::Kill(member_);
    return Settle();
  }

  // A timer may fire while a request is under way. That is a step if it leads to another request.
  // A loop that polls needs none, since its timers fire between its polls.
  std::optional<Next> OfferTimers() {
    constexpr int kMostIdleTimers = 2;  // Each makes a request slow, and to no purpose.
    owner_.run_.had_timers |= member_.deadline.has_value();
    const Time horizon = group_.HorizonOf(member_);
    const auto is_due = [&] { return member_.deadline && *member_.deadline <= horizon; };
    const bool polls_again =
        !actor_.polls.Polls(loop_.log()).empty() && held_->pending.request->name() == last_request_;
    if (polls_again || held_->had_timers || actor_.idle_timers == kMostIdleTimers || !is_due() ||
        (!is_eager() && !loop_.injector().Timers())) {
      return std::nullopt;
    }
    held_->had_timers = true;
    const std::size_t printed = member_.process->output_size();
    for (const std::size_t before = member_.held.size(); is_due();) {
      if (!owner_.GoesOn(group_.RunTimers(member_, member_.deadline.value()))) return Next::kHalt;
      if (member_.held.size() == before && !owner_.NoteFiles()) continue;
      loop_.log().details.value().steps.back().call = sim::TimersCall();
      const Time earlier = clock_.Now();
      MoveClockTo(member_.process->Now());
      NoteStepSince(earlier);
      return Next::kSameRequest;
    }
    ++actor_.idle_timers;
    DropOutputOfIdleTimers(printed);
    if (!owner_.drops_idle_timers_) return std::nullopt;
    owner_.run_.had_idle_timers = true;
    owner_.run_.dropped = "Its timers sent nothing.";
    loop_.Halt();
    return Next::kHalt;
  }

  Next Deliver() {
    const Time before = clock_.Now();
    if (!PassTime()) return Next::kHalt;
    ServiceRequest& request = *held_->pending.request;
    owner_.run_.requests.resize(loop_.log().steps.size());
    owner_.run_.requests.back() = std::hash<std::string>()(request.Text());
    last_request_ = request.name();
    loop_.Deliver(request.call(), held_->resent);
    in_flight_ = request.call().state() == sim::PendingCall::State::kInFlight;
    const Normalizer& normalizer = owner_.normalizer_;
    const std::string reply = in_flight_ ? "" : request.ReplyText(normalizer);
    if (request.call().wrote() && !in_flight_) {
      actor_.polls.NoteAnswer(reply);
    } else if (!in_flight_) {
      const std::string key = request.PollKey(normalizer);
      actor_.polls.Note(loop_.log(), key, normalizer.Normalized(key) + reply);
    }
    if (loop_.log().steps.back().polls == 0) NoteStepSince(before);
    owner_.NotePolling();
    if (in_flight_) return Next::kSameRequest;
    ActorGroup::Answer(member_, *held_, clock_.Now());
    return Settle();
  }

  Next Settle() {
    return owner_.GoesOn(group_.AwaitQuiescence()) ? Next::kOtherRequest : Next::kHalt;
  }

  // Brings the clocks to the time of the reply. A program that has stalled finds that before it
  // finds its timers overdue. Any other's timers fire on time.
  bool PassTime() {
    if (!is_traced()) {
      clock_.AdvanceTo(SystemEnv().Now());
      return true;
    }
    Time time = std::max({clock_.Now(), held_->sent_at, member_.process->Now()}) + Latency();
    if (const std::optional<Time> paused_at = member_.paused_at) {
      time = std::max(time, loop_.EndOfPause(*paused_at) + kLatency);
      MoveClockTo(time);
      loop_.footprints().NoteClockMoved();
      ActorGroup::EndPause(member_, time);
      return true;
    }
    MoveClockTo(time);
    const bool is_slow = time - held_->sent_at > Latency();
    const std::size_t printed = member_.process->output_size();
    const std::size_t requests = member_.held.size();
    if (!owner_.GoesOn(group_.RunTimers(member_, time))) return false;
    if (is_slow && member_.held.size() == requests) DropOutputOfIdleTimers(printed);
    return true;
  }

  // They may report on the slow request, as they do in no serial order.
  void DropOutputOfIdleTimers(std::size_t printed_before) {
    if (!group_.worker().scenario().has_check()) member_.process->CutOutput(printed_before);
  }

  // A loop that waits for long must not use up the steps before the time.
  [[nodiscard]] Duration Latency() const {
    constexpr std::size_t kUsualTries = 10;
    constexpr std::size_t kMostQuickPolls = 2000;
    const sim::Log& log = loop_.log();
    const std::span<const std::size_t> polls = actor_.polls.Polls(log);
    if (polls.size() <= kUsualTries) return kLatency;
    const bool has_waited_long = log.steps.size() - polls.front() > kMostQuickPolls ||
                                 clock_.Now() - log.steps[polls.front()].at > 2min;
    return has_waited_long ? 500ms : 3ms;
  }

  void NoteStepSince(Time before) {
    if (is_traced() && !is_eager() && clock_.Now() - before >= kLongStep)
      loop_.footprints().NoteClockMoved();
  }

  void MoveClockTo(Time time) {
    clock_.AdvanceTo(time);
    loop_.log().steps.back().at = clock_.Now();
  }

  RequestSlots& owner_;
  sim::StepLoop& loop_;
  ActorGroup& group_;
  sim::VirtualClock& clock_;
  ActorGroup::ActorState& member_;
  Actor& actor_;
  ActorGroup::Held* held_;
  std::string last_request_;  // Its name.
  bool in_flight_ = false;
};

// Requests that were sent together are taken by their text, since they arrive in any order.
ActorGroup::Held* RequestSlots::Claim(ActorGroup::ActorState& member) {
  const auto rank_of = [this](ActorGroup::Held& held) {
    if (held.text.empty()) held.text = normalizer_.Normalized(held.pending.request->Text());
    return std::pair(group_.worker().scenario().is_traced() ? held.sent_at : Time(),
                     std::string_view(held.text));
  };
  ActorGroup::Held* first = nullptr;
  for (ActorGroup::Held& held : member.held) {
    if (held.claimed) continue;
    run_.had_twins |= first != nullptr && rank_of(held) == rank_of(*first);
    if (first == nullptr || rank_of(held) < rank_of(*first)) first = &held;
  }
  if (first != nullptr) first->claimed = true;
  return first;
}

// While there is no request to race with, sleepers wake in the order of time, and without steps.
bool RequestSlots::ClaimSleep(ActorGroup::ActorState& member) {
  const auto has_step = [this](const ActorGroup::ActorState& each) {
    return !each.held.empty() || group_.IsDue(each);
  };
  return member.is_asleep() && std::ranges::any_of(group_.members(), has_step) &&
         !std::exchange(member.sleep_is_claimed, true);
}

void RequestSlots::AddMissing() {
  for (std::size_t actor = 0; actor < actors_.size(); ++actor) {
    ActorGroup::ActorState& member = group_.members()[actor];
    if (actors_[actor].slots == 0 && group_.IsDue(member)) Add(actor, nullptr);
    if (ClaimSleep(member)) Add(actor, nullptr);
    while (ActorGroup::Held* held = Claim(member)) Add(actor, held);
  }
}

void RequestSlots::Add(std::size_t actor, ActorGroup::Held* held) {
  const std::string& name = group_.members()[actor].name();
  const int number = ++actors_[actor].slots;
  loop_.Add(number == 1 ? name : fmt::format("{} #{}", name, number), actor,
            std::make_unique<Slot>(*this, actor, held));
}

bool RequestSlots::GoesOn(Status status) {
  status_ = std::move(status);
  if (status_ && !group_.trouble()) return true;
  // Any other actor's step may be what made the request late.
  if (!status_) loop_.footprints().NoteClockMoved();
  loop_.Halt();
  return false;
}

bool RequestSlots::NoteFiles(bool is_progress) {
  if (!group_.worker().WarehouseChanged()) return false;
  run_.changed_files = true;
  if (is_progress) loop_.NoteFileChanged();
  loop_.footprints().NoteWrite(sim::Unstored("warehouse"));
  return true;
}

// Halts a run in which all have only polled for too long.
void RequestSlots::NotePolling() {
  const sim::Log& log = loop_.log();
  bool all_poll = log.steps.back().polls > 0;
  for (std::size_t actor = 0; all_poll && actor < actors_.size(); ++actor) {
    const ActorGroup::ActorState& member = group_.members()[actor];
    const bool has_request =
        member.is_asleep() ||
        (member.state != ActorGroup::ActorState::State::kOver && !member.held.empty());
    all_poll = !group_.IsDue(member) && (!has_request || !actors_[actor].polls.Polls(log).empty());
  }
  const Scenario& scenario = group_.worker().scenario();
  const Time now = group_.worker().clock().Now();
  polls_in_a_row_ = all_poll ? polls_in_a_row_ + 1 : 0;
  if (!all_poll) progress_at_ = now;
  const Duration waited = now - progress_at_;
  const bool is_hasty = group_.gating().order && !group_.gating().order->patient;
  const bool is_endless = scenario.is_traced()
                              ? polls_in_a_row_ >= kEndlessPolls && waited > kEndlessPolling
                              : waited > scenario.timeout();
  if (is_endless || (is_hasty && polls_in_a_row_ >= kPollsAlone && waited > kPollingAlone))
    loop_.Halt();
}

}  // namespace growler::race

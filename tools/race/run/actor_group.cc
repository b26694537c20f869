#include "tools/race/run/actor_group.h"

#include <algorithm>
#include <cstring>

#include "tools/race/run/quoting.h"

namespace growler::race {
namespace {

using State = ActorGroup::ActorState::State;

Duration SettleTimeOf(const ActorGroup::ActorState& member) {
  return Duration(member.process->program().settle_milliseconds.value());
}

Failure GaveUpOn(const ActorGroup::ActorState& member, const ServiceRequest& request) {
  return Fail(
      ErrorCode::kInvalidArgument,
      "{} stopped waiting for the reply to its {}. The search did not choose that time-out: "
      "give the client a longer one, and have it wait for all its replies",
      member.name(), request.name());
}

Failure SentAtOnce(const ActorGroup::ActorState& member, const ServiceRequest& request) {
  if (SettleTimeOf(member) == Duration::zero()) {
    return Fail(ErrorCode::kInvalidArgument,
                "{} sent {} while another of its requests was held. An actor with several in "
                "flight needs a settle time, such as --settle 50",
                member.name(), request.name());
  }
  return Fail(ErrorCode::kInvalidArgument,
              "{} sent {} after it had been quiet for {} ms, and so seemed settled: raise --settle",
              member.name(), request.name(), SettleTimeOf(member).count());
}

sim::Violation TroubleWith(const ActorGroup::ActorState& member, const char* check,
                           std::string account) {
  sim::Violation violation{check, Quoted(member.result.exit_info.value())};
  if (member.result.exit_info->calls == 0) account += " It never called its endpoint.";
  violation.explanation.insert(violation.explanation.begin(), std::move(account));
  return violation;
}

}  // namespace

ActorGroup::ActorGroup(Worker& worker, const Normalizer& normalizer, const Gating& gating)
    : worker_(worker),
      normalizer_(normalizer),
      gating_(gating),
      members_(worker.scenario().actors.size()) {
  for (std::size_t actor = 0; actor < members_.size(); ++actor) {
    ActorState& member = members_[actor];
    member.process = &worker.actor(actor);
    member.after = worker.scenario().Predecessors(actor);
    if (const std::optional<SerialOrder>& order = gating.order) {
      const auto place = std::ranges::find(order->actors, actor);
      if (place == order->actors.end()) continue;
      member.after.assign(order->actors.begin(), place);
    }
    member.state = State::kWaiting;
    processes_.push_back(member.process);
  }
}

Status ActorGroup::AwaitQuiescence() {
  for (;;) {
    if (trouble_) return {};
    for (ActorState& member : members_) {
      if (!gating_.starts && IsDue(member)) GROWLER_RETURN_IF_ERROR(Start(member));
    }
    const Clock::time_point now = Clock::now();
    std::optional<Clock::time_point> next;
    for (ActorState& member : members_) {
      if (member.state != State::kAwake) continue;
      const std::optional<Clock::time_point> settles = SettlingTimeOf(member);
      const Clock::time_point due =
          settles.value_or(member.heard_at + worker_.scenario().timeout());
      if (due > now) {
        next = std::min(next.value_or(due), due);
      } else if (settles) {
        member.state = State::kSettled;
      } else {
        NoteHang(member);
        return {};
      }
    }
    if (!next) return {};
    GROWLER_RETURN_IF_ERROR(ListenUntil(*next));
  }
}

Status ActorGroup::ListenUntil(Clock::time_point deadline) {
  GROWLER_ASSIGN_OR_RETURN(const PollSet poll_set, worker_.Await(processes_, deadline));
  for (ActorState& member : members_) {
    if (member.state != State::kAbsent) GROWLER_RETURN_IF_ERROR(ListenTo(member, poll_set));
  }
  return {};
}

void ActorGroup::Answer(ActorState& member, const Held& held) {
  if (!held.pending.invocation.empty())
    (held.pending.request->succeeded() ? member.answered_calls : member.failed_calls)
        .insert(held.pending.invocation);
  member.process->endpoint().Answer(held.pending);
  member.held.remove_if([&held](const Held& other) { return &other == &held; });
  if (member.state == State::kSettled) member.state = State::kAwake;
  member.heard_at = Clock::now();
}

void ActorGroup::Kill(ActorState& member) {
  if (member.state != State::kAwake && member.state != State::kSettled) return;
  member.process->Kill();
  member.process->endpoint().HangUpAll();
  member.result.exit_info = member.process->exit_info();
  member.result.killed = true;
  member.state = State::kOver;
}

bool ActorGroup::IsDue(const ActorState& member) const {
  const auto is_over = [this](std::size_t actor) { return members_[actor].state == State::kOver; };
  return member.state == State::kWaiting && std::ranges::all_of(member.after, is_over);
}

Status ActorGroup::Start(ActorState& member) const {
  if (gating_.order) SystemEnv().Sleep(gating_.order->pause);
  GROWLER_RETURN_IF_ERROR(member.process->Begin());
  member.state = State::kAwake;
  member.heard_at = Clock::now();
  return {};
}

Status ActorGroup::ListenTo(ActorState& member, const PollSet& poll_set) {
  member.process->Pump(poll_set);
  Endpoint& endpoint = member.process->endpoint();
  const bool running = member.state == State::kAwake || member.state == State::kSettled;
  const bool ended = running && member.process->exit_info();
  std::vector<PendingRequest> pendings = endpoint.Receive(poll_set);
  if (ended && member.process->exit_info()->signal != 0) {
    NoteEnd(member);
    return {};
  }
  // A reply may make an actor exit with other requests in flight. Those land all the same.
  for (const Held& held : member.held) {
    const bool abandoned = ended || !endpoint.IsAwaited(held.pending);
    if (running && abandoned && (member.state == State::kSettled || !held.claimed))
      return GaveUpOn(member, *held.pending.request);
  }
  for (PendingRequest& pending : pendings) {
    if (ended && !pending.request->IsConstant(gating_.descriptions))
      return GaveUpOn(member, *pending.request);
    GROWLER_RETURN_IF_ERROR(Admit(member, std::move(pending)));
  }
  if (ended) NoteEnd(member);
  return {};
}

Status ActorGroup::Admit(ActorState& member, PendingRequest pending) {
  Endpoint& endpoint = member.process->endpoint();
  if (pending.request->IsConstant(gating_.descriptions)) {
    pending.request->ServeNow();
    if (pending.request->succeeded()) {
      endpoint.Answer(pending);
      return {};
    }
  }
  if (member.state == State::kWaiting || member.state == State::kOver) {
    return Fail(ErrorCode::kInvalidArgument, "{} sent {} outside its round", member.name(),
                pending.request->name());
  }
  for (const Held& held : member.held) {
    if (!endpoint.IsAwaited(held.pending)) return GaveUpOn(member, *held.pending.request);
  }
  const auto is_same_call = [&pending](const Held& held) {
    return !pending.invocation.empty() && held.pending.invocation == pending.invocation;
  };
  if (member.answered_calls.contains(pending.invocation) ||
      std::ranges::any_of(member.held, is_same_call)) {
    return GaveUpOn(member, *pending.request);
  }
  if (member.state == State::kSettled ||
      (!member.held.empty() && SettleTimeOf(member) == Duration::zero())) {
    return SentAtOnce(member, *pending.request);
  }
  std::string text = SettleTimeOf(member) > Duration::zero()
                         ? normalizer_.Normalized(pending.request->Text())
                         : pending.request->name();
  const bool resent = member.failed_calls.contains(pending.invocation);
  member.held.push_back({std::move(pending), std::move(text), resent});
  member.heard_at = Clock::now();
  return {};
}

std::optional<Clock::time_point> ActorGroup::SettlingTimeOf(const ActorState& member) {
  if (member.held.empty()) return std::nullopt;
  return member.heard_at + SettleTimeOf(member);
}

void ActorGroup::NoteEnd(ActorState& member) {
  member.state = State::kOver;
  member.result.exit_info = member.process->exit_info();
  const int signal = member.result.exit_info->signal;
  if (member.result.exit_info->objects && !trouble_)
    trouble_ =
        TroubleWith(member, "the actors' own assertions hold", member.name() + "'s did not.");
  if (signal == 0 || trouble_) return;
  trouble_ = TroubleWith(member, "no actor crashes",
                         fmt::format("{} died of SIG{}.", member.name(), sigabbrev_np(signal)));
}

void ActorGroup::NoteHang(ActorState& member) {
  Kill(member);
  took_a_timeout_ = true;
  trouble_ = TroubleWith(member, "no actor hangs",
                         fmt::format("For {} s, {} neither sent a request nor ended (--timeout).",
                                     worker_.scenario().timeout().count(), member.name()));
}

}  // namespace growler::race

#include "tools/race/run/actor_group.h"

#include <algorithm>
#include <cstring>

#include "core/wire/wire.h"
#include "tools/race/run/quoting.h"

namespace growler::race {
namespace {

using State = Troupe::Role::State;

Duration SettleTimeOf(const Troupe::Role& role) {
  return Duration(role.guest->program().settle_milliseconds.value());
}

Failure GaveUpOn(const Troupe::Role& role, const Request& request) {
  return Fail(
      ErrorCode::kInvalidArgument,
      "{} stopped waiting for the reply to its {}. The search did not choose that time-out: "
      "give the client a longer one, and have it wait for all its replies",
      role.name(), OperationOf(request));
}

Failure SentAtOnce(const Troupe::Role& role, const Request& request) {
  if (SettleTimeOf(role) == Duration::zero()) {
    return Fail(ErrorCode::kInvalidArgument,
                "{} sent {} while another of its requests was held. An actor with several in "
                "flight needs a settle time, such as --settle 50",
                role.name(), OperationOf(request));
  }
  return Fail(ErrorCode::kInvalidArgument,
              "{} sent {} after it had been quiet for {} ms, and so seemed settled: raise --settle",
              role.name(), OperationOf(request), SettleTimeOf(role).count());
}

sim::Violation TroubleWith(const Troupe::Role& role, const char* check, std::string account) {
  sim::Violation violation{check, Quoted(role.part.ending.value())};
  if (role.part.ending->calls == 0) account += " It never called its endpoint.";
  violation.explanation.insert(violation.explanation.begin(), std::move(account));
  return violation;
}

}  // namespace

Troupe::Troupe(Venue& venue, const Ids& ids, const Gating& gating)
    : venue_(venue),
      ids_(ids),
      gating_(gating),
      first_schema_(venue.backend().engine.CurrentSchema()),
      roles_(venue.scenario().actors.size()) {
  for (std::size_t actor = 0; actor < roles_.size(); ++actor) {
    Role& role = roles_[actor];
    role.guest = &venue.actor(actor);
    role.after = venue.scenario().Predecessors(actor);
    if (const std::optional<SerialOrder>& order = gating.order) {
      const auto place = std::ranges::find(order->actors, actor);
      if (place == order->actors.end()) continue;
      role.after.assign(order->actors.begin(), place);
    }
    role.state = State::kWaiting;
    guests_.push_back(role.guest);
  }
}

Status Troupe::Settle() {
  for (;;) {
    if (trouble_) return {};
    for (Role& role : roles_) {
      if (!gating_.starts && IsDue(role)) GROWLER_RETURN_IF_ERROR(Start(role));
    }
    const Clock::time_point now = Clock::now();
    std::optional<Clock::time_point> next;
    for (Role& role : roles_) {
      if (role.state != State::kAwake) continue;
      const std::optional<Clock::time_point> settles = SettlingTimeOf(role);
      const Clock::time_point due = settles.value_or(role.heard_at + venue_.scenario().timeout());
      if (due > now) {
        next = std::min(next.value_or(due), due);
      } else if (settles) {
        role.state = State::kSettled;
      } else {
        NoteHang(role);
        return {};
      }
    }
    if (!next) return {};
    GROWLER_RETURN_IF_ERROR(ListenUntil(*next));
  }
}

Status Troupe::ListenUntil(Clock::time_point deadline) {
  GROWLER_ASSIGN_OR_RETURN(const Watch watch, venue_.Await(guests_, deadline));
  for (Role& role : roles_) {
    if (role.state != State::kAbsent) GROWLER_RETURN_IF_ERROR(ListenTo(role, watch));
  }
  return {};
}

void Troupe::Answer(Role& role, const Held& held, Result<Response> reply) {
  if (!held.arrival.invocation.empty())
    (reply ? role.answered_calls : role.failed_calls).insert(held.arrival.invocation);
  role.guest->gate().Answer(held.arrival, std::move(reply));
  role.held.remove_if([&held](const Held& other) { return &other == &held; });
  if (role.state == State::kSettled) role.state = State::kAwake;
  role.heard_at = Clock::now();
}

void Troupe::Kill(Role& role) {
  if (role.state != State::kAwake && role.state != State::kSettled) return;
  role.guest->Kill();
  role.guest->gate().HangUpAll();
  role.part.ending = role.guest->ending();
  role.part.killed = true;
  role.state = State::kOver;
}

bool Troupe::IsDue(const Role& role) const {
  const auto is_over = [this](std::size_t actor) { return roles_[actor].state == State::kOver; };
  return role.state == State::kWaiting && std::ranges::all_of(role.after, is_over);
}

Status Troupe::Start(Role& role) const {
  if (gating_.order) SystemEnv().Sleep(gating_.order->pause);
  GROWLER_RETURN_IF_ERROR(role.guest->Begin());
  role.state = State::kAwake;
  role.heard_at = Clock::now();
  return {};
}

Status Troupe::ListenTo(Role& role, const Watch& watch) {
  role.guest->Pump(watch);
  Gate& gate = role.guest->gate();
  const bool running = role.state == State::kAwake || role.state == State::kSettled;
  const bool ended = running && role.guest->ending();
  std::vector<Arrival> arrivals = gate.Receive(watch);
  if (ended && role.guest->ending()->signal != 0) {
    NoteEnd(role);
    return {};
  }
  // A reply may make an actor exit with other requests in flight. Those land all the same.
  for (const Held& held : role.held) {
    const bool abandoned = ended || !gate.IsAwaited(held.arrival);
    if (running && abandoned && (role.state == State::kSettled || !held.claimed))
      return GaveUpOn(role, held.arrival.request);
  }
  for (Arrival& arrival : arrivals) {
    if (ended && !NeedsNoGate(arrival.request)) return GaveUpOn(role, arrival.request);
    GROWLER_RETURN_IF_ERROR(Admit(role, std::move(arrival)));
  }
  if (ended) NoteEnd(role);
  return {};
}

Status Troupe::Admit(Role& role, Arrival arrival) {
  Gate& gate = role.guest->gate();
  if (NeedsNoGate(arrival.request)) {
    if (Result<Response> reply = venue_.backend().engine.Call(arrival.request)) {
      gate.Answer(arrival, std::move(reply));
      return {};
    }
  }
  if (role.state == State::kWaiting || role.state == State::kOver) {
    return Fail(ErrorCode::kInvalidArgument, "{} sent {} outside its round", role.name(),
                OperationOf(arrival.request));
  }
  for (const Held& held : role.held) {
    if (!gate.IsAwaited(held.arrival)) return GaveUpOn(role, held.arrival.request);
  }
  const auto is_same_call = [&arrival](const Held& held) {
    return !arrival.invocation.empty() && held.arrival.invocation == arrival.invocation;
  };
  if (role.answered_calls.contains(arrival.invocation) ||
      std::ranges::any_of(role.held, is_same_call)) {
    return GaveUpOn(role, arrival.request);
  }
  if (role.state == State::kSettled ||
      (!role.held.empty() && SettleTimeOf(role) == Duration::zero())) {
    return SentAtOnce(role, arrival.request);
  }
  std::string text(OperationOf(arrival.request));
  if (SettleTimeOf(role) > Duration::zero())
    text += ids_.Blanked(wire::EncodeRequest(arrival.request));
  const bool resent = role.failed_calls.contains(arrival.invocation);
  role.held.push_back({std::move(arrival), std::move(text), resent});
  role.heard_at = Clock::now();
  return {};
}

// While no actor changes a table, these have the same answer in any order.
bool Troupe::NeedsNoGate(const Request& request) const {
  return (std::holds_alternative<DescribeTableRequest>(request) ||
          std::holds_alternative<DescribeTimeToLiveRequest>(request) ||
          std::holds_alternative<DescribeEndpointsRequest>(request) ||
          std::holds_alternative<DescribeLimitsRequest>(request)) &&
         !gating_.descriptions && !changed_a_table();
}

std::optional<Clock::time_point> Troupe::SettlingTimeOf(const Role& role) {
  if (role.held.empty()) return std::nullopt;
  return role.heard_at + SettleTimeOf(role);
}

void Troupe::NoteEnd(Role& role) {
  role.state = State::kOver;
  role.part.ending = role.guest->ending();
  const int signal = role.part.ending->signal;
  if (role.part.ending->objects && !trouble_)
    trouble_ = TroubleWith(role, "the actors' own assertions hold", role.name() + "'s did not.");
  if (signal == 0 || trouble_) return;
  trouble_ = TroubleWith(role, "no actor crashes",
                         fmt::format("{} died of SIG{}.", role.name(), sigabbrev_np(signal)));
}

void Troupe::NoteHang(Role& role) {
  Kill(role);
  took_a_timeout_ = true;
  trouble_ = TroubleWith(role, "no actor hangs",
                         fmt::format("For {} s, {} neither sent a request nor ended (--timeout).",
                                     venue_.scenario().timeout().count(), role.name()));
}

}  // namespace growler::race

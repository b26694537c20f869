#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/race/run/execution.h"

namespace growler::race {

// The actors of one run, as processes: it starts them, holds their requests, and knows when they
// have settled.
class ActorGroup {
 public:
  struct Held {
    PendingRequest pending;
    std::string text;  // Of the request, with its ids blanked, if the actor may have several.
    bool resent = false;
    bool claimed = false;  // By a slot of the simulator.
  };

  struct ActorState {
    enum class State : std::uint8_t { kAbsent, kWaiting, kAwake, kSettled, kOver };

    ActorProcess* process = nullptr;
    State state = State::kAbsent;
    std::vector<std::size_t> after;
    std::list<Held> held;
    std::set<std::string> failed_calls;    // Invocations that an SDK may send again.
    std::set<std::string> answered_calls;  // Those that it has no cause to.
    Clock::time_point heard_at;
    ActorResult result;

    [[nodiscard]] const std::string& name() const { return process->program().name; }
  };

  ActorGroup(Worker& worker, const Normalizer& normalizer, const Gating& gating);

  std::vector<ActorState>& members() { return members_; }
  // Empty unless an actor hung or crashed.
  std::optional<sim::Violation>& trouble() { return trouble_; }
  [[nodiscard]] bool took_a_timeout() const { return took_a_timeout_; }

  // Whether it has yet to start, and need not wait for another.
  [[nodiscard]] bool IsDue(const ActorState& member) const;
  Status Start(ActorState& member) const;
  // Starts those that are due, unless starts are steps, and waits until each has a request held or
  // has ended, or there is trouble.
  Status AwaitQuiescence();
  // Fails if one that had settled has stirred.
  Status Listen() { return ListenUntil({}); }
  // `held` has been served, and is gone afterwards.
  static void Answer(ActorState& member, const Held& held);
  static void Kill(ActorState& member);

 private:
  Status ListenUntil(Clock::time_point deadline);
  Status ListenTo(ActorState& member, const PollSet& poll_set);
  Status Admit(ActorState& member, PendingRequest pending);
  // When it will count as settled, if it stays quiet. Empty if it must first send a request.
  static std::optional<Clock::time_point> SettlingTimeOf(const ActorState& member);
  void NoteEnd(ActorState& member);
  void NoteHang(ActorState& member);

  Worker& worker_;
  const Normalizer& normalizer_;
  const Gating& gating_;
  std::vector<ActorState> members_;
  std::vector<ActorProcess*> processes_;
  std::optional<sim::Violation> trouble_;
  bool took_a_timeout_ = false;
};

}  // namespace growler::race

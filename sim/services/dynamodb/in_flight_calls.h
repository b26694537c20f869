#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "sim/services/dynamodb/tracked_engine.h"

namespace growler::sim {

using Ticket = std::uint64_t;

// A call that has begun and not finished.
struct SlowCall {
  // An item that a transaction has prepared, or that a plain write is about to change.
  struct Hold {
    std::string key;
    std::optional<engine::ItemChange> change;  // What a transaction that will succeed does to it.
    std::vector<std::string> stored_keys;      // Those that a read could tell it by.
  };

  Ticket ticket = 0;
  Request request;  // What is left to do, unless it is a write transaction.
  std::size_t history_position = 0;
  std::vector<Hold> holds;
  std::vector<std::string> names;  // All that it stands for in Footprint.
  std::vector<ActorId> turned_away;

  // Of a write transaction.
  std::optional<Result<Response>> verdict;
  std::vector<std::string> item_keys;  // By action.
  std::optional<engine::Mutation> token_record;
  bool wrote = false;
  bool decided = false;  // It can no longer be cancelled.
  bool stored = false;   // All of it is committed, and the items that it holds are hidden.
  bool complete = false;
};

// The slow calls, and what happens to those who meet them.
//
// A transaction applies its items one by one, in no set order. Rather than take a step for each,
// it stays open until its sender's next step, and whoever comes to one of its items meanwhile asks
// whether that item is done. So only the orders that someone could tell apart are explored.
class InFlightCalls {
 public:
  struct Meeting {
    bool state_changed = false;  // The request must be planned again.
    bool same_token = false;
    std::vector<std::string> conflicts;  // The keys of the request's items that are held.
  };

  explicit InFlightCalls(TrackedEngine& tracked) : tracked_(tracked) {}

  // For a storage that outlives the process: a transaction is committed in one write when its first
  // item shows, and the others stay hidden until their turn.
  void StoreTransactionsWhole() { store_whole_ = true; }

  // `plan` is the request's, and is not committed.
  Ticket Begin(const Request& request, engine::Plan plan);
  Result<Meeting> Meet(ActorId sender, const Request& request, const engine::ReadSet& reads);
  // A write transaction is then wholly applied. Any other call is still to be served.
  Result<SlowCall> End(Ticket ticket);

  [[nodiscard]] bool empty() const { return calls_.empty(); }
  [[nodiscard]] bool half_applied() const;

 private:
  class Encounter;

  Status Apply(SlowCall& transaction, engine::ChangeSet changes);
  Status Release(SlowCall& transaction, std::size_t hold_index);
  Status StoreWhole(SlowCall& transaction);
  Status Complete(SlowCall& transaction);
  void NoteChanged(const SlowCall& call);

  TrackedEngine& tracked_;
  std::list<SlowCall> calls_;
  Ticket next_ticket_ = 0;
  bool store_whole_ = false;
};

// Null unless the request is a write transaction that has one.
const std::string* TokenOf(const Request& request);

// Those of the footprint's keys that are items'. A valid request has one for each of its items.
std::vector<std::string> ItemKeysIn(const engine::ReadSet& reads);

// The error of a request whose items with the keys `held` are another transaction's for now. A
// transaction keeps any other reasons that `planned` gives.
Failure Conflict(const Request& request, const Result<Response>& planned,
                 const std::vector<std::string>& item_keys, const std::vector<std::string>& held);

}  // namespace growler::sim

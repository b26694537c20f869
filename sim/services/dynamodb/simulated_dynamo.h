#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/services/dynamodb/in_flight_calls.h"
#include "sim/services/dynamodb/tracked_engine.h"

namespace growler::sim {

// What became of one attempt at a request.
struct Delivery {
  enum class Kind : std::uint8_t {
    kAnswered,
    kInDoubt,    // The error leaves open whether it was applied, and it was, or still may be.
    kReplyLost,  // It was applied.
    kDelayed,    // It timed out, and must still be given to SimulatedDynamo::Land.
    kInFlight,   // There is no reply yet: give the ticket to SimulatedDynamo::Finish.
  };

  Result<Response> reply;  // As its sender sees it. kNoReply stands for silence.
  Kind kind = Kind::kAnswered;
  Ticket ticket = 0;
  bool wrote = false;
};

// DynamoDB as its clients can find it: the engine, with all the anomalies that AWS documents and no
// others. docs/faults.md lists them.
//
// Each call is one atomic step and never waits, so whoever drives it decides what happens between
// steps. It is not thread-safe.
class SimulatedDynamo {
 public:
  // The arguments must outlive the simulated DynamoDB. `storage` is the engine's.
  SimulatedDynamo(engine::Engine& engine, const StorageReader& storage, Env& clock,
                  FaultInjector& injector)
      : tracked_(engine, storage, clock, injector), in_flight_(tracked_), injector_(injector) {}

  Delivery Send(ActorId sender, const Request& request);
  // A delayed request arrives. Nobody waits for its reply, but it may be ongoing.
  Delivery Land(ActorId sender, const Request& request);
  Delivery Finish(ActorId sender, Ticket ticket);

  void Watch(TrackedEngine::Observer observer) { tracked_.Watch(std::move(observer)); }
  void StoreTransactionsWhole() { in_flight_.StoreTransactionsWhole(); }
  // For a simulated DynamoDB that lives long: no read will miss what was written before that time,
  // or far back.
  void Settle(Time time);
  [[nodiscard]] bool half_applied() const { return in_flight_.half_applied(); }

 private:
  // How much can still go wrong with a request that has arrived.
  enum class Attempt : std::uint8_t { kFirst, kLanding, kFinishing };

  struct Cancellation {
    std::string token;
    Error error;
    Time at;
  };

  struct NewTable {
    std::string name;
    Time created_at;
  };

  std::optional<Delivery> Intercept(const Request& request);
  Delivery FailInternally(const Request& request);
  std::optional<Delivery> RefuseNewTable(const Request& request);
  Delivery Serve(ActorId sender, const Request& request, Attempt attempt, std::size_t since = 0);
  Delivery TurnAway(const Request& request, const engine::Plan& plan,
                    const std::vector<std::string>& held);
  Delivery MaybeInjectFault(const Request& request, engine::Plan plan, Attempt attempt);
  Delivery BeginSlowly(const Request& request, engine::Plan plan);
  Delivery ServePart(const Request& request, const std::vector<bool>& left);
  Delivery Commit(const Request& request, engine::Plan plan);
  void NoteCancellation(const Request& request, const Error& error);
  std::optional<Delivery> RepeatCancellation(const Request& request, const engine::Plan& plan);

  TrackedEngine tracked_;
  InFlightCalls in_flight_;
  FaultInjector& injector_;
  std::vector<NewTable> new_tables_;       // Those that nobody has yet seen ready.
  std::list<Cancellation> cancellations_;  // The latest first.
};

}  // namespace growler::sim

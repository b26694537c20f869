// The faults between a client and any service: throttles, 500s, outages, lost replies and late
// requests.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/runtime/pending_call.h"

namespace growler::sim {

// What can befall a call as it is served for the first time. A call suffers only one thing, so the
// service offers its own faults together with these.
class ReplyFaults {
 public:
  explicit ReplyFaults(FaultInjector& injector) : injector_(injector) {}

  // At most once, when the service knows whether the call changes anything. For kErrorApplied and
  // kLostReply it then goes on to apply the call, and the transport replaces the reply.
  std::optional<Anomaly> Inject(std::vector<Anomaly> own, bool changes_anything);
  [[nodiscard]] std::optional<Anomaly> injected() const { return injected_; }

 private:
  FaultInjector& injector_;
  std::optional<Anomaly> injected_;
};

// A call that suffers those faults. A service says how it serves one, and how it words each error.
class ServiceCall : public PendingCall {
 public:
  void TakeStep(ActorId sender, FaultInjector& injector) final;

 protected:
  struct Progress {
    State state = State::kAnswered;
    bool wrote = false;
  };

  enum class Failing : std::uint8_t {
    kThrottled,
    kErrorUnapplied,
    kOutage,        // A 500, whatever the request.
    kErrorApplied,  // In the place of the reply that it had.
    kNoReply,
  };

 private:
  [[nodiscard]] virtual bool only_reads() const = 0;
  // `faults` is null for a late request, whose reply nobody awaits.
  virtual Progress Serve(ActorId sender, ReplyFaults* faults) = 0;
  // Only for a service that leaves calls in flight.
  virtual Progress Finish(ActorId sender);
  virtual void Fail(Failing failing) = 0;

  Progress Send(ActorId sender, FaultInjector& injector);
};

}  // namespace growler::sim

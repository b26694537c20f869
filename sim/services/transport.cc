#include "sim/services/transport.h"

#include <cstdlib>

#include "core/base/check.h"

namespace growler::sim {

// A lost reply to a call that changes nothing is left out: sending it again is only a delay.
std::optional<Anomaly> ReplyFaults::Inject(std::vector<Anomaly> own, bool changes_anything) {
  if (changes_anything) own.insert(own.end(), {Anomaly::kErrorApplied, Anomaly::kLostReply});
  return injected_ = injector_.Inject(own);
}

void ServiceCall::TakeStep(ActorId sender, FaultInjector& injector) {
  Progress progress;
  if (state() == State::kUnsent) {
    progress = Send(sender, injector);
  } else if (state() == State::kLate) {
    progress = Serve(sender, nullptr);
  } else {
    GROWLER_CHECK(state() == State::kInFlight);
    progress = Finish(sender);
  }
  GROWLER_CHECK(progress.state != State::kUnsent);
  set_progress(progress.state, progress.wrote);
}

ServiceCall::Progress ServiceCall::Finish(ActorId /*sender*/) { std::abort(); }

ServiceCall::Progress ServiceCall::Send(ActorId sender, FaultInjector& injector) {
  using enum Anomaly;
  std::optional<Anomaly> on_the_way;
  if (injector.can_inject()) {
    // A read that times out is only a slow read.
    on_the_way = only_reads()
                     ? injector.Inject({kThrottled, kErrorUnapplied, kOutage})
                     : injector.Inject({kThrottled, kErrorUnapplied, kLate, kDropped, kOutage});
  }
  if (on_the_way == kOutage) {
    Fail(injector.Detail(2) == 0 ? Failing::kOutage : Failing::kThrottled);
    return {State::kOutage};
  }
  if (on_the_way == kThrottled || on_the_way == kErrorUnapplied) {
    Fail(on_the_way == kThrottled ? Failing::kThrottled : Failing::kErrorUnapplied);
    return {};
  }
  if (on_the_way) {
    Fail(Failing::kNoReply);
    return {on_the_way == kLate ? State::kLate : State::kAnswered};
  }

  ReplyFaults faults(injector);
  const Progress served = Serve(sender, &faults);
  const bool is_lost = faults.injected() == kLostReply;
  if (!is_lost && faults.injected() != kErrorApplied) return served;
  Fail(is_lost ? Failing::kNoReply : Failing::kErrorApplied);
  return {is_lost ? State::kReplyLost : State::kInDoubt, served.wrote};
}

}  // namespace growler::sim

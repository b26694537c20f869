#include "sim/actors/fiber_actor.h"

#include <exception>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "core/base/check.h"
#include "core/base/split_mix.h"
#include "core/wire/wire.h"
#include "sim/services/dynamodb/dynamo_call.h"

namespace growler::sim {
namespace {

using CallState = PendingCall::State;

constexpr int kSdkAttempts = 4;
constexpr int kMaxCallsWhenOver = 1000;

Failure RunIsOver() { return FailWith(ErrorCode::kRefused, "The simulated run is over"); }

class FiberActor final : public Task,
                         private WorkloadActor,
                         private Dynamo,
                         private Files,
                         private Env {
 public:
  FiberActor(RunContext& context, StackPool& stacks, std::string_view name, Body body, Sdk sdk)
      : context_(context),
        id_(context.loop.log().actors.size()),
        sdk_(sdk),
        random_(HashOfName(name)),
        fiber_(stacks, [this, body = std::move(body)] {
          // Destroying a fiber may start it.
          if (!over_) body(*this);
        }) {
    // Its SDK does not resend what was refused, so a throttle is an outage already.
    if (context.loop.injector().Has(Fault::kThrottle))
      context.loop.injector().Waive(Fault::kOutage);
  }

  ~FiberActor() override {
    over_ = true;
    if (started_ && !fiber_.finished()) Resume();
  }

  bool TakeStep() override {
    context_.loop.log().steps.back().operation = operation_;
    // To die while a slow call is under way is no different from dying just after it.
    if (started_ && !awaits_slow_call_) {
      const auto anomaly = context_.loop.injector().Inject({Anomaly::kCrash, Anomaly::kLongPause});
      if (anomaly == Anomaly::kLongPause)
        MoveClockTo(context_.backend.clock.Now() + kLongPauseSpan);
      if (anomaly) return anomaly != Anomaly::kCrash;
    }
    started_ = has_turn_ = true;
    clock_read_ = false;
    Resume();
    return !fiber_.finished();
  }

  [[nodiscard]] const PollTracker* polls() const override { return &polls_; }
  [[nodiscard]] bool asleep() const override { return waking_ > context_.backend.clock.Now(); }

 private:
  Dynamo& dynamo() override { return *this; }
  Files& files() override { return *this; }
  Env& env() override { return *this; }
  [[nodiscard]] bool over() const override { return over_; }

  OperationId BeginOperation() override {
    GROWLER_CHECK(!operation_ && !over_);
    operation_ = context_.loop.log().operations.size();
    context_.loop.log().operations.push_back({.actor = id_});
    return *operation_;
  }

  void EndOperation() override {
    if (over_) return;
    const OperationId id = operation_.value();
    // An operation that made no call still needs a place among the steps.
    if (!context_.loop.log().operations[id].begin && !AwaitTurn()) return;
    context_.loop.log().operations[id].end = context_.loop.log().steps.size();
    if (Footprint* footprint = context_.loop.footprints().current())
      footprint->ends_operation = true;
    operation_.reset();
  }

  Result<Response> Call(const Request& request) override {
    if (sdk_ == Sdk::kNone) return SendAsSdk(request);
    if (const auto* writes = std::get_if<TransactWriteItemsRequest>(&request))
      return SendWithToken(*writes);
    if (const auto* statements = std::get_if<ExecuteTransactionRequest>(&request))
      return SendWithToken(*statements);
    return SendAsSdk(request);
  }

  template <typename Transaction>
  Result<Response> SendWithToken(Transaction transaction) {
    if (!transaction.token) transaction.token = NewUuid();
    return SendAsSdk(std::move(transaction));
  }

  Result<Response> SendAsSdk(const Request& request) {
    for (int attempt = 1;; ++attempt) {
      DynamoCall call(context_.dynamo, request);
      if (!Attempt(call, /*resent=*/attempt > 1)) return RunIsOver();
      if (sdk_ == Sdk::kNone || attempt == kSdkAttempts || !Resends(call, call.wrote()))
        return std::move(call.reply());
    }
  }

  // Resending what did nothing is only a delay, so such an error stands for the SDK's last. Where
  // the request may have done something, both ways are tried.
  bool Resends(const PendingCall& call, bool applied) {
    if (call.state() == CallState::kAnswered || call.state() == CallState::kOutage) return false;
    if (call.state() == CallState::kReplyLost) return true;
    const bool same_as_lost_reply = applied && context_.loop.injector().Has(Fault::kLostReply);
    return !same_as_lost_reply && context_.loop.injector().Detail(2) == 1;
  }

  // False once the run is over.
  template <typename Call>
  bool Attempt(Call& call, bool resent) {
    do {
      if (!AwaitTurn()) return false;
      context_.loop.Deliver(call, resent);
      NoteReply(call);
      awaits_slow_call_ = call.state() == CallState::kInFlight;
    } while (awaits_slow_call_);
    return true;
  }

  void NoteReply(DynamoCall& call) {
    if (context_.loop.footprints().current() == nullptr) return;
    const std::string reply = call.reply() ? wire::EncodeResponse(call.request(), *call.reply())
                                           : wire::EncodeError(call.reply().error());
    if (call.wrote()) return polls_.NoteAnswer(reply);
    NoteRequest(OperationOf(call.request()), reply);
  }

  // A request is known by the keys that it read, since its values may be new each time. So may the
  // ends of a range, which is known by its reply. Only a search that observes footprints needs
  // this.
  void NoteRequest(std::string_view call, std::string_view reply) {
    const Footprint* footprint = context_.loop.footprints().current();
    if (footprint == nullptr) return;
    std::string request_key(call);
    for (const std::string& key : footprint->reads) request_key += key;
    if (!footprint->ranges.empty()) request_key += reply;
    polls_.Note(context_.loop.log(), request_key, std::string(request_key).append(reply));
  }

  Result<std::string> Read(std::string_view url) override {
    GROWLER_ASSIGN_OR_RETURN(auto contents, SendAsSdk(FileCall::Kind::kRead, url));
    return std::move(contents.front());
  }
  Status Create(std::string_view url, std::string_view contents) override {
    GROWLER_RETURN_IF_ERROR(SendAsSdk(FileCall::Kind::kCreate, url, contents));
    return {};
  }
  Result<std::vector<std::string>> List(std::string_view folder) override {
    return SendAsSdk(FileCall::Kind::kList, folder);
  }
  Status Delete(std::string_view url) override {
    GROWLER_RETURN_IF_ERROR(SendAsSdk(FileCall::Kind::kDelete, url));
    return {};
  }

  FileCall::Reply SendAsSdk(FileCall::Kind kind, std::string_view url,
                            std::string_view contents = "") {
    for (int attempt = 1;; ++attempt) {
      FileCall call(context_.files, kind, url, contents, /*resent=*/attempt > 1);
      if (!Attempt(call, /*resent=*/attempt > 1)) return RunIsOver();
      if (sdk_ == Sdk::kNone || attempt == kSdkAttempts || !Resends(call, call.changed_file()))
        return std::move(call.reply());
    }
  }

  void NoteReply(FileCall& call) {
    if (call.changed_file() || context_.loop.footprints().current() == nullptr) return;
    NoteRequest(call.Outline(), call.reply() ? fmt::to_string(fmt::join(*call.reply(), " "))
                                             : call.reply().error().message);
  }

  Time Now() override {
    VirtualClock& clock = context_.backend.clock;
    const bool waits = context_.clock_reads_wait;
    if (waits ? AwaitTurn() : !over_) {
      if (!skew_) skew_ = ChooseSkew();
      if (!std::exchange(clock_read_, true) && context_.loop.injector().Tick())
        clock.Sleep(Duration(1));
      if (waits && context_.loop.footprints().current() != nullptr)
        polls_.NoteClock(context_.loop.log());
      if (waits && context_.loop.log().details) {
        context_.loop.log().details->steps.back().call =
            ClockCall{clock.Now() + *skew_ - context_.loop.log().steps[0].at};
      }
    }
    return clock.Now() + skew_.value_or(Duration(0));
  }

  Duration ChooseSkew() {
    const auto anomaly =
        context_.loop.injector().Inject({Anomaly::kClockAhead, Anomaly::kClockBehind});
    if (!anomaly) return Duration(0);
    return anomaly == Anomaly::kClockAhead ? kClockSkewSpan : -kClockSkewSpan;
  }

  void MoveClockTo(Time time) {
    context_.backend.clock.AdvanceTo(time);
    context_.loop.footprints().NoteClockMoved();
  }

  std::uint64_t Random() override { return random_.Next(); }

  // A sleeper stays a candidate, and picking it moves the clock to its waking time. The others may
  // be slower than any sleep, so holding it back would hide schedules that can happen.
  void Sleep(Duration duration) override {
    waking_ = context_.backend.clock.Now() + duration;
    if (!AwaitTurn()) return;
    if (duration > Duration(0)) MoveClockTo(waking_);
    polls_.NoteSleep(context_.loop.log());
    if (context_.loop.log().details)
      context_.loop.log().details->steps.back().call = SleepCall{duration};
  }

  // False once the run is over.
  bool AwaitTurn() {
    if (!running_ && !over_) {
      context_.loop.log().misused = true;
      return false;
    }
    if (running_ && (over_ ? ++calls_when_over_ == kMaxCallsWhenOver : !has_turn_))
      fiber_.Suspend();
    if (over_) return false;
    has_turn_ = false;
    context_.loop.log().steps.back().operation = operation_;
    // The actor might have paused just before the operation as well as just inside it. The later
    // beginning orders more operations, and so makes the stricter history.
    if (operation_ && !context_.loop.log().operations[*operation_].begin) {
      context_.loop.log().operations[*operation_].begin = context_.loop.log().steps.size() - 1;
      if (Footprint* footprint = context_.loop.footprints().current())
        footprint->begins_operation = true;
    }
    return true;
  }

  void Resume() {
    running_ = true;
    try {
      fiber_.Resume();
    } catch (const std::exception& exception) {
      NoteException(exception.what());
    } catch (...) {
      NoteException("something that is no std::exception");
    }
    running_ = false;
  }

  void NoteException(const char* what) {
    if (!over_ && !context_.loop.log().exception)
      context_.loop.log().exception = {context_.loop.log().steps.size() - 1, what};
  }

  RunContext& context_;
  ActorId id_;
  Sdk sdk_;
  SplitMix random_;
  std::optional<OperationId> operation_;
  std::optional<Duration> skew_;  // Settled when it first reads the clock.
  PollTracker polls_;
  Time waking_;
  int calls_when_over_ = 0;
  bool running_ = false;
  bool started_ = false;
  bool has_turn_ = false;
  bool clock_read_ = false;  // In this step.
  bool awaits_slow_call_ = false;
  bool over_ = false;
  Fiber fiber_;  // Last, so that the body is unwound while the rest is whole.
};

}  // namespace

std::unique_ptr<Task> MakeFiberActor(RunContext& context, StackPool& stacks, std::string_view name,
                                     Body body, Sdk sdk) {
  return std::make_unique<FiberActor>(context, stacks, name, std::move(body), sdk);
}

}  // namespace growler::sim

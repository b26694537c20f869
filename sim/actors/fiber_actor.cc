#include "sim/actors/fiber_actor.h"

#include <exception>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "core/base/check.h"
#include "core/base/split_mix.h"
#include "core/wire/wire.h"

namespace growler::sim {
namespace {

using Phase = DynamoCall::Phase;

constexpr int kSdkAttempts = 4;
constexpr int kMaxCallsWhenOver = 1000;
constexpr Duration kSkew = std::chrono::minutes(5);
constexpr Duration kLongPause = std::chrono::minutes(15);

Failure RunIsOver() { return FailWith(ErrorCode::kRefused, "The simulated run is over"); }

class Port final : public Mover, private Process, private Dynamo, private Files, private Env {
 public:
  Port(Stage& stage, StackPool& stacks, ActorId id, Body body, Sdk sdk)
      : stage_(stage),
        id_(id),
        sdk_(sdk),
        random_(HashOfName(stage.log.actors[id])),
        fiber_(stacks, [this, body = std::move(body)] {
          // Destroying a fiber may start it.
          if (!over_) body(*this);
        }) {}

  ~Port() override {
    over_ = true;
    if (started_ && !fiber_.finished()) Resume();
  }

  bool Move() override {
    stage_.log.steps.back().operation = operation_;
    // To die while a slow call is under way is no different from dying just after it.
    if (started_ && !awaits_slow_call_) {
      const auto anomaly = stage_.dice.Inject({Anomaly::kCrash, Anomaly::kLongPause});
      if (anomaly == Anomaly::kLongPause) MoveClockTo(stage_.backend.clock.Now() + kLongPause);
      if (anomaly) return anomaly != Anomaly::kCrash;
    }
    started_ = has_turn_ = true;
    clock_read_ = false;
    Resume();
    return !fiber_.finished();
  }

  [[nodiscard]] const PollTracker* polls() const override { return &polls_; }
  [[nodiscard]] bool asleep() const override { return waking_ > stage_.backend.clock.Now(); }

 private:
  Dynamo& dynamo() override { return *this; }
  Files& files() override { return *this; }
  Env& env() override { return *this; }
  [[nodiscard]] bool over() const override { return over_; }

  OperationId BeginOperation() override {
    GROWLER_CHECK(!operation_ && !over_);
    operation_ = stage_.log.operations.size();
    stage_.log.operations.push_back({.actor = id_});
    return *operation_;
  }

  void EndOperation() override {
    if (over_) return;
    const OperationId id = operation_.value();
    // An operation that made no call still needs a place among the steps.
    if (!stage_.log.operations[id].begin && !AwaitTurn()) return;
    stage_.log.operations[id].end = stage_.log.steps.size();
    if (Effects* effects = stage_.dice.effects()) effects->ends_operation = true;
    operation_.reset();
  }

  Result<Response> Call(const Request& request) override {
    if (sdk_ == Sdk::kNone) return Attempt(request, Phase::kSent).reply;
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
      Delivery delivery = Attempt(request, attempt == 1 ? Phase::kSent : Phase::kResent);
      if (attempt == kSdkAttempts || !Resends(delivery)) return std::move(delivery.reply);
    }
  }

  // Resending what did nothing is only a delay, so such an error stands for the SDK's last. Where
  // the request may have done something, both ways are tried.
  bool Resends(const Delivery& delivery) {
    if (delivery.kind == Delivery::Kind::kAnswered) return false;
    if (delivery.kind == Delivery::Kind::kReplyLost) return true;
    const bool same_as_lost_reply = delivery.wrote && stage_.dice.Has(Fault::kLostReply);
    return !same_as_lost_reply && stage_.dice.Detail(2) == 1;
  }

  Delivery Attempt(const Request& request, Phase phase) {
    if (!AwaitTurn()) return {RunIsOver()};
    Delivery delivery = stage_.cloud.Send(id_, request);
    stage_.Record(request, delivery, phase);
    NoteDelivery(request, delivery);
    if (delivery.kind != Delivery::Kind::kOngoing) return delivery;
    awaits_slow_call_ = true;
    if (!AwaitTurn()) return {RunIsOver()};
    awaits_slow_call_ = false;
    delivery = stage_.cloud.Finish(id_, delivery.ticket);
    stage_.Record(request, delivery, Phase::kFinished);
    NoteDelivery(request, delivery);
    return delivery;
  }

  void NoteDelivery(const Request& request, const Delivery& delivery) {
    if (stage_.dice.effects() == nullptr) return;
    const std::string reply = delivery.reply ? wire::EncodeResponse(request, *delivery.reply)
                                             : wire::EncodeError(delivery.reply.error());
    if (delivery.wrote) return polls_.NoteAnswer(reply);
    NoteQuestion(OperationOf(request), reply);
  }

  // A request is known by the keys that it read, since its values may be new each time. So may the
  // ends of a range, which is known by its reply. Only a search that observes effects needs this.
  void NoteQuestion(std::string_view call, std::string_view reply) {
    const Effects* effects = stage_.dice.effects();
    if (effects == nullptr) return;
    std::string question(call);
    for (const std::string& key : effects->reads) question += key;
    if (!effects->ranges.empty()) question += reply;
    polls_.Note(stage_.log, question, std::string(question).append(reply));
  }

  static std::string TextOf(const Result<std::string>& read) { return read.value_or("no file"); }
  static std::string TextOf(const Result<std::vector<std::string>>& listed) {
    return listed ? fmt::to_string(fmt::join(*listed, " ")) : "";
  }
  static std::string TextOf(const Status& /*failed*/) { return ""; }

  Result<std::string> Read(std::string_view url) override {
    return FileStep(FileCall::Kind::kRead, url, [&](Files& files) { return files.Read(url); });
  }
  Status Create(std::string_view url, std::string_view contents) override {
    return FileStep(FileCall::Kind::kCreate, url,
                    [&](Files& files) { return files.Create(url, contents); });
  }
  Result<std::vector<std::string>> List(std::string_view folder) override {
    return FileStep(FileCall::Kind::kList, folder,
                    [&](Files& files) { return files.List(folder); });
  }
  Status Delete(std::string_view url) override {
    return FileStep(FileCall::Kind::kDelete, url, [&](Files& files) {
      if (stage_.file_deleted) stage_.file_deleted(url);
      return files.Delete(url);
    });
  }

  template <typename Action>
  std::invoke_result_t<Action, Files&> FileStep(FileCall::Kind kind, std::string_view url,
                                                Action action) {
    if (!AwaitTurn()) return RunIsOver();
    auto result = action(stage_.backend.files);
    if (Effects* effects = stage_.dice.effects()) {
      const std::string name = FileName(url);
      if (kind == FileCall::Kind::kList) {
        effects->ranges.push_back(KeyRange::WithPrefix(name));
      } else {
        (kind == FileCall::Kind::kRead ? effects->reads : effects->writes).push_back(name);
      }
    }
    stage_.wrote_file =
        result && (kind == FileCall::Kind::kCreate || kind == FileCall::Kind::kDelete);
    if (!stage_.wrote_file && stage_.dice.effects() != nullptr) NoteQuestion(url, TextOf(result));
    if (stage_.log.story) {
      FileCall call{.kind = kind, .url = std::string(url)};
      if (!result) call.error = result.error().code;
      stage_.log.story->scenes.back().call = std::move(call);
    }
    return result;
  }

  Time Now() override {
    VirtualClock& clock = stage_.backend.clock;
    const bool waits = stage_.pacing.clock_reads_wait;
    if (waits ? AwaitTurn() : !over_) {
      if (!skew_) skew_ = ChooseSkew();
      if (!std::exchange(clock_read_, true) && stage_.dice.Tick()) clock.Sleep(Duration(1));
      if (waits && stage_.dice.effects() != nullptr) polls_.NoteClock(stage_.log);
      if (waits && stage_.log.story) {
        stage_.log.story->scenes.back().call =
            ClockCall{clock.Now() + *skew_ - stage_.log.steps[0].at};
      }
    }
    return clock.Now() + skew_.value_or(Duration(0));
  }

  Duration ChooseSkew() {
    const auto anomaly = stage_.dice.Inject({Anomaly::kClockAhead, Anomaly::kClockBehind});
    if (!anomaly) return Duration(0);
    return anomaly == Anomaly::kClockAhead ? kSkew : -kSkew;
  }

  void MoveClockTo(Time time) {
    stage_.backend.clock.AdvanceTo(time);
    if (Effects* effects = stage_.dice.effects()) effects->moves_clock = true;
  }

  std::uint64_t Random() override { return random_.Next(); }

  // A sleeper stays a candidate, and picking it moves the clock to its waking time. The others may
  // be slower than any sleep, so holding it back would hide schedules that can happen.
  void Sleep(Duration duration) override {
    waking_ = stage_.backend.clock.Now() + duration;
    if (!AwaitTurn()) return;
    if (duration > Duration(0)) MoveClockTo(waking_);
    polls_.NoteSleep(stage_.log);
    if (stage_.log.story) stage_.log.story->scenes.back().call = SleepCall{duration};
  }

  // False once the run is over.
  bool AwaitTurn() {
    if (!running_ && !over_) {
      stage_.log.misused = true;
      return false;
    }
    if (running_ && (over_ ? ++calls_when_over_ == kMaxCallsWhenOver : !has_turn_))
      fiber_.Suspend();
    if (over_) return false;
    has_turn_ = false;
    stage_.log.steps.back().operation = operation_;
    // The actor might have paused just before the operation as well as just inside it. The later
    // beginning orders more operations, and so makes the stricter history.
    if (operation_ && !stage_.log.operations[*operation_].begin) {
      stage_.log.operations[*operation_].begin = stage_.log.steps.size() - 1;
      if (Effects* effects = stage_.dice.effects()) effects->begins_operation = true;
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
    if (!over_ && !stage_.log.exception) stage_.log.exception = {stage_.log.steps.size() - 1, what};
  }

  Stage& stage_;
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

std::uint64_t HashOfName(std::string_view name) {
  std::uint64_t hash = 0;
  for (const char letter : name) hash = SplitMix(hash + static_cast<unsigned char>(letter)).Next();
  return hash;
}

std::unique_ptr<Mover> MakePort(Stage& stage, StackPool& stacks, ActorId id, Body body, Sdk sdk) {
  return std::make_unique<Port>(stage, stacks, id, std::move(body), sdk);
}

}  // namespace growler::sim

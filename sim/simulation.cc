#include "sim/simulation.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/model/check.h"
#include "core/model/split_mix.h"

namespace growler::sim {
namespace {

SplitMix StreamFor(std::string_view actor) {
  std::uint64_t seed = 0;
  for (const char letter : actor) seed = SplitMix(seed + static_cast<unsigned char>(letter)).Next();
  return SplitMix(seed);
}

Failure RunIsOver() { return Fail(ErrorCode::kUnreachable, "the simulated run is over"); }

}  // namespace

// One actor's fiber, and the three seams through which it yields.
class Simulation::Port final : public Actor, private Dynamo, private Files, private Env {
 public:
  Port(Simulation& simulation, ActorId id, Body body)
      : backend_(simulation.backend_),
        chooser_(simulation.chooser_),
        log_(simulation.log_),
        id_(id),
        random_(StreamFor(log_.actors[id])),
        fiber_(simulation.stacks_, [this, body = std::move(body)] { body(*this); }) {}

  ~Port() override { cut_off_ = true; }

  // Makes the call that the actor waits at, and runs it to the next. Returns whether there is one.
  bool Advance() {
    fiber_.Resume();
    return !fiber_.finished();
  }

  Dynamo& dynamo() override { return *this; }
  Files& files() override { return *this; }
  Env& env() override { return *this; }

  OperationId BeginOperation() override {
    if (cut_off_) return 0;
    GROWLER_CHECK(!operation_);
    operation_ = log_.operations.size();
    operation_has_steps_ = false;
    log_.operations.push_back({.actor = id_, .begin = log_.steps.size()});
    return *operation_;
  }

  void EndOperation() override {
    // An operation that made no call still needs a place among the steps.
    if (!operation_has_steps_) Sleep(Duration(0));
    if (cut_off_) return;
    GROWLER_CHECK(operation_.has_value());
    log_.operations[*operation_].end = log_.steps.size();
    operation_.reset();
  }

 private:
  Result<Response> Call(const Request& request) override {
    if (!AwaitTurn()) return RunIsOver();
    Result<Response> reply = backend_.dynamo.Call(request);
    Record(DynamoCall{request, reply});
    return reply;
  }

  Result<std::string> Read(std::string_view url) override {
    return FileStep(FileCall::Kind::kRead, url, [&] { return backend_.files.Read(url); });
  }
  Status Create(std::string_view url, std::string_view contents) override {
    return FileStep(FileCall::Kind::kCreate, url,
                    [&] { return backend_.files.Create(url, contents); });
  }
  Result<std::vector<std::string>> List(std::string_view folder) override {
    return FileStep(FileCall::Kind::kList, folder, [&] { return backend_.files.List(folder); });
  }
  Status Delete(std::string_view url) override {
    return FileStep(FileCall::Kind::kDelete, url, [&] { return backend_.files.Delete(url); });
  }

  Time Now() override {
    if (!cut_off_ && chooser_.Choose({.kind = Question::Kind::kClockTick, .options = 2}) == 1) {
      backend_.clock.Sleep(Duration(1));
    }
    return backend_.clock.Now();
  }

  std::uint64_t Random() override { return random_.Next(); }

  // A sleeper stays a candidate, and picking it moves the clock to its waking time. The others may
  // be slower than any sleep, so holding it back would hide schedules that can happen.
  void Sleep(Duration duration) override {
    const Time waking = backend_.clock.Now() + duration;
    if (!AwaitTurn()) return;
    backend_.clock.AdvanceTo(waking);
    Record(SleepCall{duration});
  }

  template <typename Action>
  std::invoke_result_t<Action> FileStep(FileCall::Kind kind, std::string_view url, Action action) {
    if (!AwaitTurn()) return RunIsOver();
    auto result = action();
    FileCall call{.kind = kind, .url = std::string(url)};
    if (!result) call.error = result.error();
    Record(std::move(call));
    return result;
  }

  // False while the actor is being unwound.
  bool AwaitTurn() {
    if (cut_off_) return false;
    fiber_.Suspend();
    // The actor might have paused just before the operation as well as just inside it. The later
    // beginning orders more operations, and so makes the stricter history.
    if (operation_ && !std::exchange(operation_has_steps_, true)) {
      log_.operations[*operation_].begin = log_.steps.size();
    }
    return true;
  }

  void Record(sim::Call call) { log_.steps.push_back({id_, operation_, std::move(call)}); }

  Backend backend_;
  Chooser& chooser_;
  Log& log_;
  ActorId id_;
  SplitMix random_;
  std::optional<OperationId> operation_;
  bool operation_has_steps_ = false;
  bool cut_off_ = false;
  Fiber fiber_;  // Last, so that the actor is unwound while the rest is whole.
};

Simulation::Simulation(Backend backend, Chooser& chooser, StackPool& stacks)
    : backend_(backend), chooser_(chooser), stacks_(stacks) {}

Simulation::~Simulation() = default;

ActorId Simulation::Spawn(std::string name, Body body) {
  GROWLER_CHECK(std::ranges::count(log_.actors, name) == 0);
  const ActorId id = ports_.size();
  log_.actors.push_back(std::move(name));
  ports_.push_back(std::make_unique<Port>(*this, id, std::move(body)));
  if (ports_[id]->Advance()) unfinished_.push_back(id);
  return id;
}

bool Simulation::Run(std::size_t max_steps) {
  for (std::size_t step = 0; step < max_steps && !unfinished_.empty(); ++step) {
    const ActorId next = unfinished_[chooser_.Choose({.kind = Question::Kind::kNextActor,
                                                      .options = unfinished_.size(),
                                                      .candidates = unfinished_})];
    if (!ports_[next]->Advance()) std::erase(unfinished_, next);
  }
  return unfinished_.empty();
}

}  // namespace growler::sim

#include "sim/chaos.h"

#include <algorithm>
#include <list>
#include <mutex>
#include <optional>
#include <utility>

#include "core/model/check.h"
#include "sim/faults/cloud.h"
#include "store/open_storage.h"

namespace growler::sim {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSlowCall = 50ms;
constexpr Duration kLongestLag = 2s;
constexpr std::uint64_t kMaxOvertakers = 3;  // Of a late request.

RandomChooser::Odds OddsOf(const ChaosOptions& options) {
  constexpr std::uint64_t kViewsAreLikelier = 8;
  RandomChooser::Odds odds{};
  odds.fill(options.odds);
  for (const Fault fault : {Fault::kStaleRead, Fault::kIndexLag, Fault::kSlowTransaction}) {
    odds.at(static_cast<std::size_t>(fault)) =
        std::max<std::uint64_t>(1, options.odds / kViewsAreLikelier);
  }
  return odds;
}

class Chaos final : public Dynamo {
 public:
  Chaos(std::unique_ptr<Storage> storage, std::unique_ptr<engine::Engine> engine, Env& env,
        ChaosOptions options)
      : storage_(std::move(storage)),
        engine_(std::move(engine)),
        env_(env),
        options_(std::move(options)),
        chooser_(0, {}),
        dice_(chooser_, options_.plan),
        cloud_(*engine_, *storage_, env, dice_) {}

  Result<Response> Call(const Request& request) override {
    std::unique_lock lock(mutex_);
    const std::uint64_t number = ++requests_;
    LandWhatIsDue();
    cloud_.Settle(env_.Now() - kLongestLag);
    Delivery delivery = Step(number, 0, request, [&] { return cloud_.Send(number, request); });
    if (delivery.kind == Delivery::Kind::kDelayed) {
      const std::uint64_t overtakers = SplitMix(SeedOf(number, 1)).Below(kMaxOvertakers + 1);
      late_.push_back({request, number, number + overtakers, env_.Now() + kLongestLag});
    }
    if (delivery.kind != Delivery::Kind::kOngoing) return std::move(delivery.reply);
    lock.unlock();
    env_.Sleep(kSlowCall);
    lock.lock();
    return Step(number, 1, request, [&] { return cloud_.Finish(number, delivery.ticket); }).reply;
  }

 private:
  struct Late {
    Request request;
    std::uint64_t number;
    std::uint64_t last_overtaker;
    Time deadline;
  };

  [[nodiscard]] std::uint64_t SeedOf(std::uint64_t request, std::uint64_t step) const {
    return SplitMix(SplitMix(options_.seed).Next() + (request << 2) + step).Next();
  }

  Delivery Step(std::uint64_t number, std::uint64_t step, const Request& request, auto deliver) {
    chooser_ = RandomChooser(SeedOf(number, step), OddsOf(options_));
    Delivery delivery = deliver();
    for (const Anomaly anomaly : dice_.EndStep()) {
      options_.log(
          fmt::format("request {} ({}): {}", number, OperationOf(request), Describe(anomaly)));
    }
    return delivery;
  }

  // Nobody can tell whether a request has landed until the next one comes.
  void LandWhatIsDue() {
    late_.remove_if([this](const Late& late) {
      if (requests_ <= late.last_overtaker && env_.Now() < late.deadline) return false;
      options_.log(fmt::format("request {} ({}) lands before request {}", late.number,
                               OperationOf(late.request), requests_));
      Step(late.number, 2, late.request, [&] {
        const Delivery landed = cloud_.Land(late.number, late.request);
        return landed.kind == Delivery::Kind::kOngoing ? cloud_.Finish(late.number, landed.ticket)
                                                       : landed;
      });
      return true;
    });
  }

  std::unique_ptr<Storage> storage_;
  std::unique_ptr<engine::Engine> engine_;
  Env& env_;
  ChaosOptions options_;
  std::mutex mutex_;  // Guards the rest, and makes the cloud the engine's only user.
  RandomChooser chooser_;
  Dice dice_;
  Cloud cloud_;
  std::uint64_t requests_ = 0;
  std::list<Late> late_;
};

}  // namespace

Result<std::unique_ptr<Dynamo>> OpenWithChaos(const DatabaseOptions& database, Env& env,
                                              ChaosOptions options) {
  GROWLER_ASSIGN_OR_RETURN(std::unique_ptr<Storage> storage, OpenStorage(database));
  GROWLER_ASSIGN_OR_RETURN(auto engine, engine::Engine::Open(*storage, env));
  return std::unique_ptr<Dynamo>(
      std::make_unique<Chaos>(std::move(storage), std::move(engine), env, std::move(options)));
}

}  // namespace growler::sim

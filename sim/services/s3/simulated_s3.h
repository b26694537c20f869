#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "core/s3/object_store.h"
#include "sim/services/transport.h"

namespace growler::sim {

// A request to S3, with its body.
struct S3Message {
  s3::Request request;
  s3::Payload payload;
};

// S3 as its clients can find it: the store, with the anomalies that are its own.
// docs/reference/faults.md lists them. Each call is one atomic step. It is not thread-safe.
class SimulatedS3 {
 public:
  using Ticket = std::uint64_t;

  struct Delivery {
    Result<HttpResponse> reply;
    bool wrote = false;
    Ticket ticket = 0;  // For Finish. Only a write that is in flight has one.
  };

  // It is given the stored key of each record that has been written or deleted.
  using Observer = std::function<void(std::string_view key)>;

  // The arguments must outlive it. `storage` is the store's, and nothing else may write objects.
  SimulatedS3(s3::ObjectStore& store, const StorageReader& storage, Env& clock,
              FaultInjector& injector, FootprintRecorder& footprints)
      : store_(store),
        storage_(storage),
        clock_(clock),
        injector_(injector),
        footprints_(footprints) {}

  // These three are for S3Call. `faults` is null for a late request.
  Delivery Receive(const S3Message& message, ReplyFaults* faults);
  Delivery Finish(const S3Message& message, Ticket ticket);
  // Whether a 500 comes as an error in the body of a 200.
  bool FailsLate(const s3::Request& request);

  void Watch(Observer observer) { observer_ = std::move(observer); }
  // For a simulated S3 that lives long: it forgets the past uploads, and makes other ids.
  void Settle(std::uint64_t salt);

 private:
  struct SlowWrite {
    std::string key;
    bool held;  // Whether its condition did as it began.
    bool overtaken = false;
  };

  Result<s3::Plan> PlanNow(const S3Message& message, s3::PlanOptions options = {});
  Delivery Commit(const s3::Request& request, Result<s3::Plan> plan);
  [[nodiscard]] std::string KeyOf(const s3::Request& request) const {
    return store_.layout().Object(request.bucket, request.key);
  }

  s3::ObjectStore& store_;
  const StorageReader& storage_;
  Env& clock_;
  FaultInjector& injector_;
  FootprintRecorder& footprints_;
  Observer observer_;
  std::map<Ticket, SlowWrite> in_flight_;
  Ticket last_ticket_ = 0;
  // How many each key has had. So an upload's id does not depend on what other keys' have done.
  std::map<std::string, std::uint64_t> uploads_;
  std::uint64_t salt_ = 0;
};

}  // namespace growler::sim

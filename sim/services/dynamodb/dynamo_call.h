#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/services/dynamodb/simulated_dynamo.h"
#include "sim/services/transport.h"

namespace growler::sim {

// A request on its way to a SimulatedDynamo. Both must outlive it.
class DynamoCall final : public ServiceCall {
 public:
  DynamoCall(SimulatedDynamo& dynamo, const Request& request)
      : dynamo_(&dynamo), request_(&request) {}

  [[nodiscard]] const Request& request() const { return *request_; }
  // As its sender sees it, after a step. kNoReply stands for silence.
  Result<Response>& reply() { return reply_; }

  [[nodiscard]] std::unique_ptr<PendingCall> Clone() const override;
  std::vector<CallLine> Describe(CallText& text, Phase phase) const override;
  std::vector<CallLine> DescribeRequest(CallText& text) const override;
  [[nodiscard]] std::string Outline() const override;
  [[nodiscard]] std::optional<ErrorCode> error() const override;

 private:
  [[nodiscard]] bool only_reads() const override;
  Progress Serve(ActorId sender, ReplyFaults* faults) override;
  Progress Finish(ActorId sender) override;
  void Fail(Failing failing) override;
  Progress Take(Delivery delivery);

  SimulatedDynamo* dynamo_;
  const Request* request_;
  std::shared_ptr<const Request> owned_;  // A clone's request.
  Result<Response> reply_;
  Ticket ticket_ = 0;
};

}  // namespace growler::sim

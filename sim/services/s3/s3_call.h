#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/services/s3/simulated_s3.h"

namespace growler::sim {

// A request on its way to a SimulatedS3, which must outlive it.
class S3Call final : public ServiceCall {
 public:
  S3Call(SimulatedS3& s3, std::shared_ptr<const S3Message> message)
      : s3_(&s3), message_(std::move(message)) {}

  // After a step. kNoReply stands for silence.
  Result<HttpResponse>& reply() { return reply_; }
  // As its sender sees it.
  [[nodiscard]] HttpResponse Response() const;

  [[nodiscard]] std::unique_ptr<PendingCall> Clone() const override;
  std::vector<CallLine> Describe(CallText& text, Phase phase) const override;
  std::vector<CallLine> DescribeRequest(CallText& text) const override;
  [[nodiscard]] std::string Outline() const override;
  [[nodiscard]] std::optional<ErrorCode> error() const override;

 private:
  [[nodiscard]] bool only_reads() const override { return message_->request.only_reads(); }
  Progress Serve(ActorId sender, ReplyFaults* faults) override;
  Progress Finish(ActorId sender) override;
  void Fail(Failing failing) override;
  Progress Take(SimulatedS3::Delivery delivery);

  SimulatedS3* s3_;
  std::shared_ptr<const S3Message> message_;
  Result<HttpResponse> reply_;
  bool fails_late_ = false;  // The error comes in the body of a 200.
  SimulatedS3::Ticket ticket_ = 0;
};

}  // namespace growler::sim

#include "sim/services/dynamodb/dynamo_call.h"

#include <set>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "core/engine/planning/access.h"
#include "sim/services/dynamodb/dynamo_text.h"
#include "sim/services/dynamodb/errors.h"

namespace growler::sim {

std::unique_ptr<PendingCall> DynamoCall::Clone() const {
  auto clone = std::make_unique<DynamoCall>(*this);
  if (!owned_) clone->owned_ = std::make_shared<const Request>(*request_);
  clone->request_ = clone->owned_.get();
  return clone;
}

std::vector<CallLine> DynamoCall::Describe(CallText& text, Phase phase) const {
  return DescribeDynamoCall(text, *request_, state() == State::kInFlight ? nullptr : &reply_,
                            phase);
}

std::vector<CallLine> DynamoCall::DescribeRequest(CallText& text) const {
  return DescribeDynamoCall(text, *request_, nullptr, Phase::kSent);
}

std::string DynamoCall::Outline() const {
  const engine::Access access = engine::AccessOf(*request_);
  const std::set<std::string_view> tables(access.tables.begin(), access.tables.end());
  const std::optional<ErrorCode> code = error();
  return fmt::format("{} {}{}", OperationOf(*request_), fmt::join(tables, ", "),
                     code ? fmt::format(" -> {}", NameOf(*code)) : "");
}

std::optional<ErrorCode> DynamoCall::error() const {
  if (reply_ || state() == State::kInFlight) return std::nullopt;
  return reply_.error().code;
}

bool DynamoCall::only_reads() const {
  return engine::AccessOf(*request_).kind == engine::Access::Kind::kRead;
}

DynamoCall::Progress DynamoCall::Serve(ActorId sender, ReplyFaults* faults) {
  return Take(dynamo_->Receive(sender, *request_, faults));
}

DynamoCall::Progress DynamoCall::Finish(ActorId sender) {
  return Take(dynamo_->Finish(sender, ticket_));
}

void DynamoCall::Fail(Failing failing) {
  if (failing == Failing::kThrottled) {
    reply_ = dynamo_->Throttle(*request_);
  } else if (failing == Failing::kErrorUnapplied) {
    reply_ = dynamo_->FailInternally(*request_);
  } else {
    reply_ = failing == Failing::kNoReply ? Silence() : ServerError();
  }
}

DynamoCall::Progress DynamoCall::Take(Delivery delivery) {
  reply_ = std::move(delivery.reply);
  ticket_ = delivery.ticket;
  return {delivery.state, delivery.wrote};
}

}  // namespace growler::sim

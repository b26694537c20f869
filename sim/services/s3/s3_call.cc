#include "sim/services/s3/s3_call.h"

#include <utility>

#include "core/base/check.h"
#include "core/s3/wire/errors.h"
#include "sim/report/call_text.h"
#include "sim/services/s3/s3_text.h"

namespace growler::sim {

HttpResponse S3Call::Response() const {
  if (reply_) return *reply_;
  if (reply_.error().code == ErrorCode::kNoReply) return {.hang_up = true};
  HttpResponse response = s3::ResponseTo(reply_.error());
  if (!fails_late_) return response;
  response.status = 200;
  // While it works, S3 keeps the connection alive with white space.
  response.body.insert(response.body.find('\n'), "  ");
  return response;
}

std::unique_ptr<PendingCall> S3Call::Clone() const { return std::make_unique<S3Call>(*this); }

std::vector<CallLine> S3Call::Describe(CallText& /*text*/, Phase phase) const {
  const std::string request = fmt::format("{}{}", PrefixOf(phase), DescribeS3Request(*message_));
  if (state() == State::kInFlight) return {{request}};
  return {{request, fmt::format("{}{}", fails_late_ ? "200 with " : "",
                                DescribeS3Reply(message_->request, reply_))}};
}

std::vector<CallLine> S3Call::DescribeRequest(CallText& /*text*/) const {
  return {{DescribeS3Request(*message_)}};
}

// A key may be made up for each run.
std::string S3Call::Outline() const {
  const s3::Request& request = message_->request;
  return fmt::format("{} s3://{}{}", NameOf(request.operation), request.bucket,
                     error() ? " -> " + DescribeS3Reply(request, reply_) : "");
}

std::optional<ErrorCode> S3Call::error() const {
  if (reply_) return std::nullopt;
  if (reply_.error().code == ErrorCode::kNoReply) return ErrorCode::kNoReply;
  if (s3::HasCode(reply_.error(), s3::Code::kSlowDown)) return ErrorCode::kThrottling;
  return s3::HasCode(reply_.error(), s3::Code::kInternalError) ? ErrorCode::kInternalServerError
                                                               : ErrorCode::kRefused;
}

S3Call::Progress S3Call::Serve(ActorId /*sender*/, ReplyFaults* faults) {
  return Take(s3_->Receive(*message_, faults));
}

S3Call::Progress S3Call::Finish(ActorId /*sender*/) {
  return Take(s3_->Finish(*message_, ticket_));
}

void S3Call::Fail(Failing failing) {
  if (failing == Failing::kNoReply) {
    reply_ = FailWith(ErrorCode::kNoReply, "no reply");
  } else if (failing == Failing::kThrottled) {
    reply_ = s3::Refuse(s3::Code::kSlowDown);
  } else {
    reply_ = s3::Refuse(s3::Code::kInternalError);
    fails_late_ = failing != Failing::kOutage && s3_->FailsLate(message_->request);
  }
}

// A small object is read at once, so that the call can show it.
S3Call::Progress S3Call::Take(SimulatedS3::Delivery delivery) {
  reply_ = std::move(delivery.reply);
  if (reply_ && reply_->body_size() <= kMaxTextBytes) {
    if (Status read = reply_->ReadSource(); !read) reply_ = Failure(std::move(read.error()));
  }
  fails_late_ = false;
  ticket_ = delivery.ticket;
  return {ticket_ != 0 ? State::kInFlight : State::kAnswered, delivery.wrote};
}

}  // namespace growler::sim

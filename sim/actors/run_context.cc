#include "sim/actors/run_context.h"

namespace growler::sim {

void RunContext::Record(const Request& request, const Delivery& delivery, DynamoCall::Phase phase) {
  const bool under_way = delivery.kind == Delivery::Kind::kInFlight;
  Step& step = log.steps.back();
  step.wrote = delivery.wrote;
  if (!under_way && !delivery.reply) step.error = delivery.reply.error().code;
  if (delivery.kind == Delivery::Kind::kDelayed) delayed = request;
  finished_slow_call = phase == DynamoCall::Phase::kFinished;
  if (log.details) {
    log.details->steps.back().call =
        DynamoCall{request, under_way ? std::nullopt : std::optional(delivery.reply), phase};
  }
}

}  // namespace growler::sim

#include "tools/race/run/polling.h"

#include <fmt/format.h>

#include "core/engine/planning/access.h"
#include "core/wire/wire.h"

namespace growler::race {
namespace {

std::string RequestKeyOf(const Request& request, const Result<Response>& reply,
                         sim::Backend backend, const Normalizer& normalizer) {
  if (const auto* get = std::get_if<GetItemRequest>(&request))
    return get->table + ToString(get->key);
  if (const auto* update = std::get_if<UpdateItemRequest>(&request))
    return ToString(update->key) + update->table;
  const engine::ReadSet reads = backend.engine.PlanOn(backend.storage, request).reads;
  if (reads.ranges.empty() || !reply) {
    return fmt::format("{} {} {}", OperationOf(request),
                       fmt::join(engine::AccessOf(request).tables, " "),
                       fmt::join(reads.keys, " "));
  }
  // A query may end at the present. Its pages differ in their replies.
  const auto without_times = [](Normalizer::Kind kind, std::string_view id) {
    return std::string(kind == Normalizer::Kind::kTime ? "" : id);
  };
  return normalizer.Replace(wire::EncodeRequest(request), without_times) +
         wire::EncodeResponse(request, *reply);
}

}  // namespace

void NoteDelivery(const Request& request, const sim::Delivery& delivery, sim::RunContext& context,
                  const Normalizer& normalizer, sim::PollTracker& tracker) {
  const Result<Response>& reply = delivery.reply;
  const std::string answer = normalizer.Normalized(reply ? wire::EncodeResponse(request, *reply)
                                                         : wire::EncodeError(reply.error()));
  if (delivery.wrote) return tracker.NoteAnswer(answer);
  const std::string request_key = RequestKeyOf(request, reply, context.backend, normalizer);
  tracker.Note(context.log, request_key, normalizer.Normalized(request_key) + answer);
}

}  // namespace growler::race

#include "sim/services/s3/simulated_s3.h"

#include <optional>
#include <utility>
#include <vector>

#include "core/base/split_mix.h"
#include "core/s3/planning/conditions.h"
#include "sim/runtime/step_loop.h"

namespace growler::sim {
namespace {

// Notes what a plan depends on. A chunk never changes, and is reached only through a record.
class FootprintReader final : public StorageReader {
 public:
  FootprintReader(const StorageReader& storage, FootprintRecorder& footprints)
      : storage_(storage), footprints_(footprints) {}

  Result<std::optional<std::string>> Get(std::string_view key) const override {
    if (s3::Layout::KindOf(key) != s3::RecordKind::kChunk) footprints_.NoteRead(key);
    return storage_.Get(key);
  }

  Status Scan(const KeyRange& range, Direction direction, const Visitor& visit) const override {
    KeyRange seen = range;
    Status status =
        storage_.Scan(range, direction, [&](std::string_view key, std::string_view value) {
          if (visit(key, value)) return true;
          if (direction == Direction::kForward) seen.end = std::string(key) + '\0';
          if (direction == Direction::kBackward) seen.begin = key;
          return false;
        });
    if (Footprint* footprint = footprints_.current()) footprint->ranges.push_back(std::move(seen));
    return status;
  }

 private:
  const StorageReader& storage_;
  FootprintRecorder& footprints_;
};

// One that finds its key taken may yet find it deleted. A stale ETag is refused at once.
bool CanBeOvertaken(const s3::Request& request, const Result<s3::Plan>& plan) {
  const std::string_view condition = s3::WriteConditionOf(request);
  if (plan) return !condition.empty() && !plan->repeats_completion;
  return condition == "If-None-Match" && s3::HasCode(plan.error(), s3::Code::kPreconditionFailed);
}

}  // namespace

SimulatedS3::Delivery SimulatedS3::Receive(const S3Message& message, ReplyFaults* faults) {
  const s3::Request& request = message.request;
  Result<s3::Plan> plan = PlanNow(message);
  if (faults == nullptr) return Commit(request, std::move(plan));
  // AWS documents the error, and has been seen to succeed.
  if (plan && plan->repeats_completion && injector_.has_faults() && injector_.Parameter(2) == 1)
    return {s3::NoSuchUpload(request.Parameter("uploadId").value_or(""))};

  std::vector<Anomaly> possible;
  if (CanBeOvertaken(request, plan)) possible.push_back(Anomaly::kSlowWrite);
  if (plan && plan->listed > 1) possible.push_back(Anomaly::kShortPage);
  if (plan && plan->deletions > 0) possible.push_back(Anomaly::kUnprocessed);
  const std::optional<Anomaly> anomaly =
      faults->Inject(std::move(possible), plan && !plan->changed.empty());
  if (anomaly == Anomaly::kShortPage)
    plan = PlanNow(message, {.max_listed = 1 + injector_.Detail(plan->listed - 1)});
  if (anomaly == Anomaly::kUnprocessed)
    plan = PlanNow(message, {.slowed_deletion = 1 + injector_.Detail(plan->deletions)});
  if (anomaly != Anomaly::kSlowWrite) return Commit(request, std::move(plan));
  in_flight_.emplace(++last_ticket_, SlowWrite{KeyOf(request), plan.has_value()});
  return {.ticket = last_ticket_};
}

SimulatedS3::Delivery SimulatedS3::Finish(const S3Message& message, Ticket ticket) {
  const s3::Request& request = message.request;
  const SlowWrite write = std::move(in_flight_.extract(ticket).mapped());
  footprints_.NoteRead(write.key);
  Result<s3::Plan> plan = PlanNow(message);
  const bool is_deleted = !plan && s3::HasCode(plan.error(), s3::Code::kNoSuchKey);
  // A put whose object is gone gets 404.
  const bool could_conflict =
      plan || (write.held && (s3::HasCode(plan.error(), s3::Code::kPreconditionFailed) ||
                              (is_deleted && request.operation == s3::Operation::kDeleteObject)));
  if (write.overtaken && could_conflict) return {s3::Overtaken(request)};
  return Commit(request, std::move(plan));
}

bool SimulatedS3::FailsLate(const s3::Request& request) {
  return (request.copies() || request.operation == s3::Operation::kCompleteMultipartUpload) &&
         injector_.Detail(2) == 1;
}

void SimulatedS3::Settle(std::uint64_t salt) {
  uploads_.clear();
  salt_ = salt;
}

Result<s3::Plan> SimulatedS3::PlanNow(const S3Message& message, s3::PlanOptions options) {
  options.now = clock_.Now();
  if (message.request.operation == s3::Operation::kCreateMultipartUpload) {
    const std::string key = KeyOf(message.request);
    options.nonce = SplitMix(salt_ + HashOfName(key) + uploads_[key]++).Next();
  }
  return store_.PlanOn(FootprintReader(storage_, footprints_), message.request, message.payload,
                       options);
}

SimulatedS3::Delivery SimulatedS3::Commit(const s3::Request& request, Result<s3::Plan> plan) {
  if (!plan) return {Failure(std::move(plan.error()))};
  const std::vector<std::string> changed = std::move(plan->changed);
  Result<HttpResponse> reply = store_.Commit(std::move(*plan));
  if (!reply) return {std::move(reply)};
  const bool only_tags = request.Parameter("tagging").has_value();
  for (const std::string& key : changed) {
    footprints_.NoteWrite(key);
    for (auto& [ticket, write] : in_flight_) write.overtaken |= write.key == key && !only_tags;
    if (observer_) observer_(key);
  }
  return {std::move(reply), !changed.empty()};
}

}  // namespace growler::sim

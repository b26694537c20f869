#include "tools/race/endpoint/s3_service.h"

#include <chrono>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "core/base/check.h"
#include "core/base/digest.h"
#include "core/base/text.h"
#include "core/codec/calendar.h"
#include "core/s3/wire/errors.h"
#include "sim/services/s3/object_rows.h"
#include "sim/services/s3/s3_call.h"
#include "sim/services/s3/s3_text.h"

namespace growler::race {
namespace {

std::optional<std::string> UnservedPartOf(const Error& error) {
  const std::string_view feature = s3::UnservedFeatureOf(error);
  return feature.empty() ? std::nullopt : std::optional<std::string>(feature);
}

// What it asks of which object, without its signature.
std::string AddressOf(const s3::Request& request) {
  std::string text = fmt::format("{} {}/{} {}", NameOf(request.operation), request.bucket,
                                 request.key, request.Header("Range"));
  for (const auto& [name, value] : request.target.query) {
    if (!name.starts_with("X-Amz-") && name != "Signature" && name != "Expires")
      text += fmt::format(" {}={}", name, value);
  }
  return text;
}

std::string TextOfBody(const std::string& bytes) {
  return sim::IsText(bytes) ? bytes : DigestOf(bytes);
}

class S3Service final : public Service {
 public:
  explicit S3Service(Env& clock) : clock_(clock) {}

  [[nodiscard]] bool Claims(const HttpRequest& request) const override {
    return s3::IsAddressedToS3(request) || s3::CouldBeForS3(request);
  }
  Decoded Decode(const HttpRequest& http) override;

  [[nodiscard]] MemoryStorage::State Save() const override { return storage_.Save(); }
  Status Restore(const MemoryStorage::State& state) override {
    storage_.Restore(state);
    return {};
  }

  void BeginRun(sim::StepLoop& loop) override {
    simulated_.emplace(store_, storage_, clock_, loop.injector(), loop.footprints());
    simulated_->Watch([this, &loop](std::string_view key) {
      LogObjectChange(storage_, store_.layout(), key, loop);
    });
  }
  void EndRun() override { simulated_.reset(); }
  void AddRows(sim::DetailedLog& rows) override { AddObjects(storage_, store_.layout(), rows); }

 private:
  class HeldRequest;

  Env& clock_;
  MemoryStorage storage_;
  s3::ObjectStore store_{storage_, clock_, 0};
  std::optional<sim::SimulatedS3> simulated_;  // Of a run.
};

class S3Service::HeldRequest final : public ServiceRequest {
 public:
  HeldRequest(S3Service& service, sim::S3Message message)
      : service_(service), message_(std::make_shared<const sim::S3Message>(std::move(message))) {}

  [[nodiscard]] std::string name() const override {
    return std::string(NameOf(request().operation));
  }
  [[nodiscard]] std::string Text() const override {
    std::string text = AddressOf(request());
    request().head.ForEachHeader([&text](std::string_view name, std::string_view value) {
      const std::string lower = ToLowerAscii(name);
      if (lower.starts_with("if-") || lower.starts_with("x-amz-meta-") ||
          lower.starts_with("x-amz-copy-"))
        text += fmt::format(" {}: {}", lower, value);
    });
    return text + ' ' + TextOfBody(message_->payload.rest);
  }
  [[nodiscard]] bool IsConstant(bool /*definitions_change*/) const override { return false; }

  void ServeNow() override { direct_reply_ = service_.store_.Call(request(), message_->payload); }
  sim::PendingCall& call() override {
    return call_ ? *call_ : call_.emplace(service_.simulated_.value(), message_);
  }

  bool succeeded() override { return reply().has_value(); }
  std::string ReplyText(const Normalizer& normalizer) override {
    const bool shows_body =
        reply() && request().operation == s3::Operation::kGetObject && !reply()->source;
    if (shows_body) return normalizer.Normalized(TextOfBody(reply()->body));
    if (!reply()) return sim::DescribeS3Reply(request(), reply());
    // The ETag of a write follows from its ids.
    const auto etag = request().only_reads() ? reply()->Header("ETag") : std::nullopt;
    return normalizer.Normalized(
        fmt::format("{} {} {}", reply()->status, etag.value_or(""), reply()->body));
  }
  std::string PollKey(const Normalizer& /*normalizer*/) override {
    const bool names_keys = request().operation == s3::Operation::kDeleteObjects;
    return AddressOf(request()) + (names_keys ? message_->payload.rest : "");
  }
  ServiceResponse TakeResponse(std::string_view /*address*/) override {
    ServiceResponse response{call_     ? call_->Response()
                             : reply() ? *reply()
                                       : s3::ResponseTo(reply().error())};
    if (!reply()) response.unserved = UnservedPartOf(reply().error());
    response.http.ReadSource().value();
    response.http.AddHeader(
        "Date", FormatHttpDate(std::chrono::floor<std::chrono::seconds>(service_.clock_.Now())));
    return response;
  }

 private:
  [[nodiscard]] const s3::Request& request() const { return message_->request; }
  Result<HttpResponse>& reply() { return call_ ? call_->reply() : direct_reply_; }

  S3Service& service_;
  std::shared_ptr<const sim::S3Message> message_;
  std::optional<sim::S3Call> call_;
  Result<HttpResponse> direct_reply_;
};

Service::Decoded S3Service::Decode(const HttpRequest& http) {
  sim::S3Message message;
  const Status decoded = [&]() -> Status {
    GROWLER_ASSIGN_OR_RETURN(message.request, s3::Decode(http));
    GROWLER_RETURN_IF_ERROR(s3::CheckExpiry(message.request, clock_.Now()));
    GROWLER_ASSIGN_OR_RETURN(message.payload, s3::PayloadReader::Read(message.request, http.body));
    return {};
  }();
  if (decoded) return std::make_unique<HeldRequest>(*this, std::move(message));
  return ServiceResponse{s3::ResponseTo(decoded.error()), UnservedPartOf(decoded.error())};
}

}  // namespace

std::unique_ptr<Service> OpenS3Service(Env& clock) { return std::make_unique<S3Service>(clock); }

}  // namespace growler::race

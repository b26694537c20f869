#include "tools/race/endpoint/catalog_service.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "core/catalog/operations.h"
#include "core/catalog/rest/rest.h"
#include "core/engine/engine.h"
#include "core/s3/wire/request.h"
#include "growler/local_files.h"
#include "sim/report/call_text.h"
#include "sim/services/transport.h"
#include "store/files/allow_listed_files.h"
#include "store/os/local_path.h"
#include "tools/race/endpoint/catalog_text.h"
#include "tools/server/rest_service.h"

namespace growler::race {
namespace {

namespace rest = catalog::rest;
using Rows = std::vector<sim::DetailedLog::Row>;

// Programs may find the warehouse under another path, by a mount that this process lacks.
class MountedFiles final : public Files {
 public:
  MountedFiles(Files& files, std::string real, std::string shown)
      : files_(files), real_(std::move(real)), shown_(std::move(shown)) {}

  [[nodiscard]] std::string RealOf(std::string_view url) const { return Moved(url, shown_, real_); }

  Result<std::string> Read(std::string_view url) override { return files_.Read(RealOf(url)); }
  Status Create(std::string_view url, std::string_view contents) override {
    return files_.Create(RealOf(url), contents);
  }
  Status Delete(std::string_view url) override { return files_.Delete(RealOf(url)); }
  Result<std::vector<std::string>> List(std::string_view folder) override {
    GROWLER_ASSIGN_OR_RETURN(std::vector<std::string> urls, files_.List(RealOf(folder)));
    for (std::string& url : urls) url = Moved(url, real_, shown_);
    return urls;
  }

 private:
  static std::string Moved(std::string_view url, const std::string& from, const std::string& to) {
    std::string moved(url);
    const std::size_t at = moved.find(from);
    return at == std::string::npos ? moved : moved.replace(at, from.size(), to);
  }

  Files& files_;
  std::string real_;
  std::string shown_;
};

class CatalogService final : public Service {
 public:
  explicit CatalogService(Env& clock) : clock_(clock) {}

  Status Open(const std::filesystem::path& warehouse, const std::filesystem::path& shown) {
    GROWLER_ASSIGN_OR_RETURN(engine_, engine::Engine::Open(storage_, clock_));
    GROWLER_ASSIGN_OR_RETURN(allowed_, AllowListedFiles::Around(local_, {warehouse}, {}));
    files_ = std::make_unique<MountedFiles>(*allowed_, warehouse, shown);
    options_.warehouse = "file://" + shown.native();
    settings_.admit = [this](std::string_view url) { return allowed_->Admit(files_->RealOf(url)); };
    settings_.make_folder = [this](const std::string& folder) -> Status {
      GROWLER_RETURN_IF_ERROR(settings_.admit(folder));
      GROWLER_ASSIGN_OR_RETURN(const auto path, PathOf(files_->RealOf(folder)));
      std::error_code shows_later;
      std::filesystem::create_directories(path, shows_later);
      return {};
    };
    return {};
  }

  [[nodiscard]] bool Claims(const HttpRequest& request) const override {
    return server::IsRestTarget(request.target) && !s3::IsAddressedToS3(request);
  }
  Decoded Decode(const HttpRequest& request) override;

  [[nodiscard]] MemoryStorage::State Save() const override { return storage_.Save(); }
  Status Restore(const MemoryStorage::State& state) override {
    storage_.Restore(state);
    return engine_->Reload();
  }

  void BeginRun(sim::StepLoop& loop) override { loop_ = &loop; }
  void EndRun() override { loop_ = nullptr; }

  void AddRows(sim::DetailedLog& rows) override {
    for (sim::DetailedLog::Row& row : CurrentRows()) {
      rows.key_attributes[kCatalogRows] = {kCatalogRowKey};
      rows.before.push_back(std::move(row));
    }
  }

  HttpResponse Answer(const HttpRequest& request) {
    return rest::Answer({*engine_, *files_, clock_, options_}, settings_, request);
  }

  // As the step under way. The whole catalog counts as one thing, since any commit writes files.
  HttpResponse AnswerInStep(const HttpRequest& request, bool only_reads) {
    loop_->footprints().NoteRead(sim::Unstored("catalog"));
    if (only_reads) return Answer(request);
    const Rows before = CurrentRows();
    HttpResponse reply = Answer(request);
    if (reply.status >= 400) return reply;
    loop_->footprints().NoteWrite(sim::Unstored("catalog"));
    loop_->footprints().NoteWrite(sim::Unstored("warehouse"));
    LogChanges(before, CurrentRows());
    return reply;
  }

 private:
  // It has no tables until its first request.
  Rows CurrentRows() {
    const std::shared_ptr<const engine::Schema> schema = engine_->CurrentSchema();
    if (schema->tables.begin() == schema->tables.end()) return {};
    return CatalogRows([this](const std::string& target) { return Answer({"GET", target}).body; });
  }

  void LogChanges(const Rows& before, const Rows& after) {
    using Row = sim::DetailedLog::Row;
    const auto key_of = [](const Row& row) { return *row.item.Find(kCatalogRowKey); };
    sim::DetailedLog& details = loop_->log().details.value();
    details.key_attributes[kCatalogRows] = {kCatalogRowKey};
    for (const Row& row : before) {
      if (std::ranges::find(after, key_of(row), key_of) == after.end())
        details.steps.back().changes.push_back({row.table, row.item, /*deleted=*/true});
    }
    for (const Row& row : after) {
      if (std::ranges::find(before, row.item, &Row::item) == before.end())
        details.steps.back().changes.push_back(row);
    }
  }

  Env& clock_;
  MemoryStorage storage_;
  std::unique_ptr<engine::Engine> engine_;
  LocalFiles local_;
  std::unique_ptr<AllowListedFiles> allowed_;
  std::unique_ptr<MountedFiles> files_;
  CatalogOptions options_;
  rest::Settings settings_;
  sim::StepLoop* loop_ = nullptr;
};

class CatalogCall final : public ServiceRequest, public sim::ServiceCall {
 public:
  CatalogCall(CatalogService& service, HttpRequest request)
      : service_(service), request_(std::move(request)) {}

  [[nodiscard]] std::string name() const override {
    return fmt::format("{} {}", request_.method, request_.target);
  }
  [[nodiscard]] std::string Text() const override { return name() + request_.body; }
  [[nodiscard]] bool IsConstant(bool /*definitions_change*/) const override {
    return request_.target.starts_with("/v1/config") || IsMetricsReport();
  }

  void ServeNow() override { reply_ = service_.Answer(request_); }
  sim::PendingCall& call() override { return *this; }

  bool succeeded() override { return !error(); }
  // Table metadata is full of random numbers.
  std::string ReplyText(const Normalizer& normalizer) override {
    std::string text = normalizer.Normalized(reply_ ? reply_->body : "");
    std::erase_if(text, [](char letter) { return letter >= '0' && letter <= '9'; });
    return StatusText() + text;
  }
  std::string PollKey(const Normalizer& /*normalizer*/) override { return name(); }

  ServiceResponse TakeResponse(std::string_view /*address*/) override {
    if (!reply_) return {{.hang_up = true}};
    ServiceResponse response;
    if (!rest::HasRoute(request_.method, request_.target)) response.unserved = name();
    response.http = server::ToHttp(std::move(*reply_));
    return response;
  }

  [[nodiscard]] std::unique_ptr<PendingCall> Clone() const override {
    return std::make_unique<CatalogCall>(*this);
  }
  std::vector<sim::CallLine> Describe(sim::CallText& /*text*/, Phase phase) const override {
    const std::string gist = phase == Phase::kSent ? GistOfBody(request_.body) : "";
    return {{fmt::format("{}{}{}", sim::PrefixOf(phase), name(), gist), StatusText()}};
  }
  std::vector<sim::CallLine> DescribeRequest(sim::CallText& /*text*/) const override {
    return {{name() + GistOfBody(request_.body)}};
  }
  [[nodiscard]] std::string Outline() const override {
    // A name in the path may be made up for each run.
    return fmt::format("{} to the catalog -> {}", request_.method, StatusText());
  }
  [[nodiscard]] std::optional<ErrorCode> error() const override {
    if (!reply_) return ErrorCode::kNoReply;
    if (reply_->status < 400) return std::nullopt;
    return reply_->status < 500 ? ErrorCode::kRefused : ErrorCode::kInternalServerError;
  }

 private:
  [[nodiscard]] bool IsMetricsReport() const {
    const std::string& target = request_.target;
    return request_.method == "POST" && target.ends_with("/metrics") &&
           std::ranges::count(target, '/') == 6;
  }

  [[nodiscard]] std::string StatusText() const {
    if (!reply_) return "no reply";
    const std::string type = reply_->status < 400 ? "" : TypeOfError(reply_->body);
    return fmt::format("{}{}{}", reply_->status, type.empty() ? "" : " ", type);
  }

  [[nodiscard]] bool only_reads() const override {
    return request_.method == "GET" || request_.method == "HEAD" || IsMetricsReport();
  }

  Progress Serve(sim::ActorId /*sender*/, sim::ReplyFaults* faults) override {
    reply_ = service_.AnswerInStep(request_, only_reads());
    const bool changed = !only_reads() && !error();
    if (faults != nullptr) faults->Inject({}, changed);
    return {State::kAnswered, changed};
  }

  // A client cannot tell whether a request with status 500 was applied.
  void Fail(Failing failing) override {
    reply_.reset();
    if (failing == Failing::kNoReply) return;
    reply_ = failing == Failing::kThrottled
                 ? rest::Refusal({ErrorCode::kThrottling, "Rate exceeded"})
                 : rest::Refusal({ErrorCode::kOutcomeUnknown, "Internal server error"});
  }

  CatalogService& service_;
  HttpRequest request_;
  std::optional<HttpResponse> reply_;  // Empty for silence.
};

Service::Decoded CatalogService::Decode(const HttpRequest& request) {
  return std::make_unique<CatalogCall>(*this, request);
}

}  // namespace

Result<std::unique_ptr<Service>> OpenCatalogService(const std::filesystem::path& warehouse,
                                                    const std::filesystem::path& shown,
                                                    Env& clock) {
  auto service = std::make_unique<CatalogService>(clock);
  GROWLER_RETURN_IF_ERROR(service->Open(warehouse, shown));
  return service;
}

}  // namespace growler::race

#include "tools/diff/endpoint.h"

#include <utility>

#include "core/base/check.h"
#include "core/wire/wire.h"
#include "growler/database.h"
#include "growler/remote.h"
#include "store/aws/credentials_provider.h"
#include "store/http/http_client.h"

namespace growler::diff {
namespace {

constexpr long kStatusOk = 200;
constexpr Duration kReplyTimeout = std::chrono::seconds(30);
constexpr int kDeepestReply = 200;
constexpr std::size_t kLongestExcerpt = 200;

Reply ReplyOf(long status, const std::string& text) {
  // Whatever walks a reply later is recursive.
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*part*/) {
    return depth < kDeepestReply;
  };
  Reply reply{.body = Json::parse(text, shallow, /*allow_exceptions=*/false)};
  if (!reply.body.is_object()) {
    reply.body = text.substr(0, kLongestExcerpt);
  } else if (status == kStatusOk) {
    return reply;
  }
  const std::string type = TextOf(reply.body, "__type");
  reply.error = type.substr(type.rfind('#') + 1);
  if (reply.error.empty()) reply.error = fmt::format("HTTP {}", status);
  return reply;
}

std::string TargetOf(const Call& call) {
  return std::string(wire::TargetPrefixOf(call.operation)) + call.operation;
}

class Reference final : public Endpoint {
 public:
  Result<Reply> Send(const Call& call) override {
    const auto refuse = [](const Error& error) {
      return ReplyOf(wire::HttpStatusOf(error), wire::EncodeError(error));
    };
    const Result<Request> request = wire::DecodeRequest(TargetOf(call), Dump(call.body));
    if (!request) return refuse(request.error());
    const Result<Response> response = database_.Call(*request);
    if (!response) return refuse(response.error());
    return ReplyOf(kStatusOk, wire::EncodeResponse(*request, *response));
  }

 private:
  Database database_ = Database::Open().value();
};

class HttpEndpoint final : public Endpoint {
 public:
  HttpEndpoint(std::unique_ptr<HttpClient> http, std::string url, const AwsCredentials& keys)
      : http_(std::move(http)), url_(std::move(url)), login_{keys.access_key, keys.secret_key} {}

  Result<Reply> Send(const Call& call) override {
    HttpRequest request{"POST", url_, Dump(call.body)};
    request.AddHeader("Content-Type", wire::kContentType);
    request.AddHeader("X-Amz-Target", TargetOf(call));
    const Result<HttpResponse> response = http_->Send(request, url_, login_);
    if (response) return ReplyOf(response->status, response->body);
    if (response.error().code != ErrorCode::kNoReply) return Failure(response.error());
    return Fail(ErrorCode::kNoReply, "{}, in answer to {} {}", response.error().message,
                call.operation, request.body);
  }

 private:
  std::unique_ptr<HttpClient> http_;
  std::string url_;
  HttpLogin login_;
};

}  // namespace

std::string Reply::Message() const { return TextOf(body, "message") + TextOf(body, "Message"); }

std::unique_ptr<Endpoint> NewReference() { return std::make_unique<Reference>(); }

Result<std::unique_ptr<Endpoint>> ConnectEndpoint(const std::string& url,
                                                  const std::string& token) {
  GROWLER_RETURN_IF_ERROR(Connect(url));  // It checks the URL, and sends nothing.
  GROWLER_ASSIGN_OR_RETURN(auto http, HttpClient::Create({.timeout = kReplyTimeout,
                                                          .sigv4 = "aws:amz:us-east-1:dynamodb",
                                                          .may_use_proxy = false}));
  return std::make_unique<HttpEndpoint>(std::move(http), url,
                                        GrowlerCredentials(ConnectOptions().access_key, token));
}

const Json& Member(const Json& object, const std::string& name) {
  static const Json kAbsent;
  const auto found = object.find(name);
  return found == object.end() ? kAbsent : *found;
}

std::string TextOf(const Json& object, const std::string& name) {
  const Json& member = Member(object, name);
  return member.is_string() ? member.get<std::string>() : "";
}

}  // namespace growler::diff

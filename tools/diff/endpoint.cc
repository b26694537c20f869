#include "tools/diff/endpoint.h"

#include <utility>

#include "core/base/check.h"
#include "core/wire/wire.h"
#include "growler/database.h"
#include "growler/remote.h"
#include "store/aws/credentials_provider.h"
#include "store/http/curl.h"

namespace growler::diff {
namespace {

constexpr long kStatusOk = 200;
constexpr long kReplySeconds = 30;
constexpr std::size_t kLargestReply = std::size_t{32} << 20;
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
  HttpEndpoint(const Curl& curl, std::string url, AwsCredentials keys)
      : curl_(curl),
        url_(std::move(url)),
        keys_(std::move(keys)),
        handle_(curl.easy_init(), curl.easy_cleanup) {
    GROWLER_CHECK(handle_ != nullptr);
  }

  Result<Reply> Send(const Call& call) override {
    const std::string body = Dump(call.body);
    const std::string type = fmt::format("Content-Type: {}", wire::kContentType);
    const std::string target = "X-Amz-Target: " + TargetOf(call);
    const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
        curl_.slist_append(curl_.slist_append(nullptr, type.c_str()), target.c_str()),
        curl_.slist_free_all);
    const auto set = [this](CURLoption option, auto value) {
      return curl_.easy_setopt(handle_.get(), option, value) == CURLE_OK;
    };
    const bool ready =
        set(CURLOPT_URL, url_.c_str()) && set(CURLOPT_PROXY, "") && set(CURLOPT_NOSIGNAL, 1L) &&
        set(CURLOPT_TIMEOUT, kReplySeconds) && set(CURLOPT_HTTPHEADER, headers.get()) &&
        set(CURLOPT_AWS_SIGV4, "aws:amz:us-east-1:dynamodb") &&
        set(CURLOPT_USERNAME, keys_.access_key.c_str()) &&
        set(CURLOPT_PASSWORD, keys_.secret_key.c_str()) && set(CURLOPT_POSTFIELDS, body.c_str()) &&
        set(CURLOPT_PREREQFUNCTION, &SendOnce) && set(CURLOPT_PREREQDATA, &sent_) &&
        set(CURLOPT_WRITEFUNCTION, &Receive) && set(CURLOPT_WRITEDATA, &received_);
    if (!ready) return Fail(ErrorCode::kIo, "Reaching a server needs libcurl 7.80 or later");

    sent_ = false;
    received_.clear();
    if (const CURLcode code = curl_.easy_perform(handle_.get()); code != CURLE_OK) {
      const char* cause = curl_.easy_strerror(code);
      if (code == CURLE_ABORTED_BY_CALLBACK) cause = "the connection was closed";
      if (code == CURLE_WRITE_ERROR) cause = "it is too large";
      if (!sent_) return Fail(ErrorCode::kUnreachable, "Cannot reach {}: {}", url_, cause);
      return Fail(ErrorCode::kNoReply, "No usable reply from {} ({}) to {} {}", url_, cause,
                  call.operation, body);
    }
    long status = 0;
    curl_.easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
    return ReplyOf(status, received_);
  }

 private:
  // libcurl would repeat a request whose connection died, and the server might apply both.
  static int SendOnce(void* sent, char* /*remote_ip*/, char* /*local_ip*/, int /*remote_port*/,
                      int /*local_port*/) {
    return std::exchange(*static_cast<bool*>(sent), true) ? CURL_PREREQFUNC_ABORT
                                                          : CURL_PREREQFUNC_OK;
  }

  static std::size_t Receive(char* data, std::size_t /*one*/, std::size_t size, void* received) {
    return static_cast<std::string*>(received)->append(data, size).size() > kLargestReply ? 0
                                                                                          : size;
  }

  const Curl& curl_;
  std::string url_;
  AwsCredentials keys_;
  std::unique_ptr<CURL, void (*)(CURL*)> handle_;
  bool sent_ = false;
  std::string received_;
};

}  // namespace

std::string Reply::Message() const { return TextOf(body, "message") + TextOf(body, "Message"); }

std::unique_ptr<Endpoint> NewReference() { return std::make_unique<Reference>(); }

Result<std::unique_ptr<Endpoint>> ConnectEndpoint(const std::string& url,
                                                  const std::string& token) {
  GROWLER_RETURN_IF_ERROR(Connect(url));  // It checks the URL and loads libcurl, and sends nothing.
  return std::make_unique<HttpEndpoint>(*Curl::Load(), url,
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

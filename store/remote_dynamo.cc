#include <mutex>
#include <utility>

#include <zlib.h>

#include "core/model/check.h"
#include "core/wire/wire.h"
#include "growler/remote.h"
#include "store/aws_keyring.h"
#include "store/http_client.h"

namespace growler {
namespace {

constexpr int kHttpOk = 200;

bool IsIntact(const HttpAnswer& answer) {
  const auto* bytes = reinterpret_cast<const Bytef*>(answer.body.data());
  return !answer.amz_crc32 ||
         *answer.amz_crc32 == std::to_string(crc32_z(0, bytes, answer.body.size()));
}

struct Destination {
  std::string url;
  bool loopback;
  std::unique_ptr<HttpClient> http;
};

class RemoteDynamo final : public Dynamo {
 public:
  RemoteDynamo(Destination to, AwsKeyring keyring)
      : to_(std::move(to)), keyring_(std::move(keyring)) {}

  Result<Response> Call(const Request& request) override {
    const std::string body = wire::EncodeRequest(request);
    const AwsCredentials keys = Keys();
    HttpCall call{"POST",
                  to_.url,
                  {fmt::format("Content-Type: {}", wire::kContentType),
                   fmt::format("X-Amz-Target: {}{}", wire::TargetPrefixOf(OperationOf(request)),
                               OperationOf(request))},
                  body,
                  keys.access_key,
                  keys.secret_key};
    if (!keys.session_token.empty())
      call.headers.push_back("X-Amz-Security-Token: " + keys.session_token);
    GROWLER_ASSIGN_OR_RETURN(const HttpAnswer answer, to_.http->Send(call, to_.url));
    if (!IsIntact(answer)) return NoUsableReply(to_.url, "its x-amz-crc32 does not match");
    if (answer.status != kHttpOk) return Failure(wire::DecodeError(answer.status, answer.body));
    Result<Response> response = wire::DecodeResponse(request, answer.body);
    if (!response) return NoUsableReply(to_.url, response.error().message);
    return response;
  }

 private:
  AwsCredentials Keys() {
    const std::lock_guard lock(mutex_);
    return keyring_.Current();
  }

  Destination to_;
  std::mutex mutex_;
  AwsKeyring keyring_;
};

Result<Destination> DestinationAt(std::string url, std::string_view region, Duration timeout) {
  GROWLER_RETURN_IF_ERROR(CheckAwsRegion(region));
  const std::string sigv4 =
      fmt::format("aws:amz:{}:dynamodb", region.empty() ? kDefaultAwsRegion : region);
  GROWLER_ASSIGN_OR_RETURN(auto http, HttpClient::Create({timeout, sigv4}));
  GROWLER_ASSIGN_OR_RETURN(const bool loopback, IsLoopbackUrl(url));
  return Destination{std::move(url), loopback, std::move(http)};
}

}  // namespace

Result<std::unique_ptr<Dynamo>> Connect(const std::string& url, const ConnectOptions& options) {
  GROWLER_ASSIGN_OR_RETURN(Destination to, DestinationAt(url, "", options.timeout));
  return std::make_unique<RemoteDynamo>(std::move(to), AwsKeyring::Dummy(options.access_key));
}

Result<std::unique_ptr<Dynamo>> ConnectToAws(const AwsOptions& options) {
  const AwsSettings settings;
  std::string region = options.region;
  if (region.empty()) {
    GROWLER_ASSIGN_OR_RETURN(region, settings.Region());
  }
  std::string url = options.endpoint.empty() ? settings.Endpoint("DYNAMODB") : options.endpoint;
  if (url.empty() && region.empty()) {
    return Fail(ErrorCode::kInvalidArgument,
                "No AWS region is set: give one, or set AWS_REGION or the profile's region");
  }
  if (url.empty()) {
    GROWLER_ASSIGN_OR_RETURN(url, DynamoUrlIn(region));
  }
  GROWLER_ASSIGN_OR_RETURN(Destination to, DestinationAt(url, region, options.timeout));
  GROWLER_ASSIGN_OR_RETURN(AwsKeyring keyring, AwsKeyring::Find(settings, to.loopback));
  return std::make_unique<RemoteDynamo>(std::move(to), std::move(keyring));
}

}  // namespace growler

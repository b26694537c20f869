#include "tools/discovery/http_transport.h"

#include <algorithm>

#include "core/catalog/names.h"
#include "core/codec/compression.h"
#include "core/model/limits.h"
#include "store/http/http_client.h"

namespace growler::discovery {
namespace {

using catalog::rest::Reply;

// Long enough for the largest file on a slow line.
constexpr Duration kReceiverTimeout = std::chrono::seconds(60);

class HttpTransport final : public lake::Transport {
 public:
  HttpTransport(std::string url, std::vector<std::string> headers, std::unique_ptr<HttpClient> http)
      : url_(std::move(url)), headers_(std::move(headers)), http_(std::move(http)) {}

  Result<Reply> Call(const std::string& path, std::string_view body) override {
    HttpCall call{body.empty() ? "GET" : "POST",
                  fmt::format("{}{}{}", url_, lake::kReceiverPrefix, path), headers_};
    call.headers.push_back("x-onehouse-trace-request-uuid: " + SystemEnv().NewUuid());
    if (!body.empty()) call.body = body;
    return Send(call, url_);
  }

  Result<Reply> Put(const std::string& url, std::string_view bytes) override {
    // Growler's receiver unpacks it. Another's URL has no such limit, and must get the file as it
    // is.
    std::string packed;
    if (bytes.size() > kMaxRequestBytes && url.find(lake::kUploadPath) != std::string::npos) {
      GROWLER_ASSIGN_OR_RETURN(packed, Gzip(bytes));
      bytes = packed;
    }
    return Send({"PUT", url, {"Content-Type: application/octet-stream"}, bytes},
                url.substr(0, url.find('?')));
  }

 private:
  Result<Reply> Send(const HttpCall& call, std::string_view shown) {
    GROWLER_ASSIGN_OR_RETURN(HttpAnswer answer, http_->Send(call, shown));
    return Reply{answer.status, std::move(answer.body)};
  }

  std::string url_;
  std::vector<std::string> headers_;
  std::unique_ptr<HttpClient> http_;
};

}  // namespace

Result<std::unique_ptr<lake::Transport>> ConnectToReceiver(const std::string& url,
                                                           const Properties& identity,
                                                           const std::string& token) {
  if (url.find('@') != std::string::npos)
    return BadArgument("A receiver's URL takes no credentials. Use --token");
  GROWLER_RETURN_IF_ERROR(IsLoopbackUrl(url));
  std::vector<std::string> headers{"Content-Type: application/json"};
  if (!token.empty()) headers.push_back("Authorization: Bearer " + token);
  for (const auto& [name, value] : identity) {
    if (!value.empty()) headers.push_back(fmt::format("x-onehouse-{}: {}", name, value));
  }
  for (const std::string& header : headers) {
    if (std::ranges::all_of(header, [](char c) { return c >= ' ' && c <= '~'; })) continue;
    return BadArgument("The value for {} must be printable ASCII",
                       header.substr(0, header.find(':')));
  }
  GROWLER_ASSIGN_OR_RETURN(auto http,
                           HttpClient::Create({.timeout = kReceiverTimeout, .idempotent = true}));
  return std::make_unique<HttpTransport>(std::string(catalog::WithoutTrailingSlashes(url)),
                                         std::move(headers), std::move(http));
}

}  // namespace growler::discovery

#include "tools/discovery/http_transport.h"

#include <algorithm>

#include "core/catalog/metadata/names.h"
#include "core/codec/compression.h"
#include "core/model/limits.h"
#include "store/http/http_client.h"

namespace growler::discovery {
namespace {

// Long enough for the largest file on a slow line.
constexpr Duration kReceiverTimeout = std::chrono::seconds(60);

class HttpTransport final : public lake::Transport {
 public:
  HttpTransport(std::string url, Properties headers, std::unique_ptr<HttpClient> http)
      : url_(std::move(url)), headers_(std::move(headers)), http_(std::move(http)) {}

  Result<HttpResponse> Call(const std::string& path, std::string_view body) override {
    HttpRequest request{body.empty() ? "GET" : "POST",
                        fmt::format("{}{}{}", url_, lake::kReceiverPrefix, path),
                        std::string(body)};
    for (const auto& [name, value] : headers_) request.AddHeader(name, value);
    request.AddHeader("x-onehouse-trace-request-uuid", SystemEnv().NewUuid());
    return http_->Send(request, url_);
  }

  Result<HttpResponse> Put(const std::string& url, std::string_view bytes) override {
    HttpRequest request{"PUT", url};
    request.AddHeader("Content-Type", "application/octet-stream");
    // Growler's receiver unpacks it. Another's URL has no such limit, and must get the file as it
    // is.
    if (bytes.size() > kMaxRequestBytes && url.find(lake::kUploadPath) != std::string::npos) {
      GROWLER_ASSIGN_OR_RETURN(request.body, Gzip(bytes));
    } else {
      request.body = bytes;
    }
    return http_->Send(request, url.substr(0, url.find('?')));
  }

 private:
  std::string url_;
  Properties headers_;
  std::unique_ptr<HttpClient> http_;
};

}  // namespace

Result<std::unique_ptr<lake::Transport>> ConnectToReceiver(const std::string& url,
                                                           const Properties& identity,
                                                           const std::string& token) {
  if (url.find('@') != std::string::npos)
    return BadArgument("A receiver's URL takes no credentials. Use --token");
  GROWLER_RETURN_IF_ERROR(IsLoopbackUrl(url));
  Properties headers{{"Content-Type", "application/json"}};
  if (!token.empty()) headers["Authorization"] = "Bearer " + token;
  for (const auto& [name, value] : identity) {
    if (!value.empty()) headers["x-onehouse-" + name] = value;
  }
  for (const auto& [name, value] : headers) {
    if (std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; })) continue;
    return BadArgument("The value for {} must be printable ASCII", name);
  }
  GROWLER_ASSIGN_OR_RETURN(auto http,
                           HttpClient::Create({.timeout = kReceiverTimeout, .idempotent = true}));
  return std::make_unique<HttpTransport>(std::string(catalog::WithoutTrailingSlashes(url)),
                                         std::move(headers), std::move(http));
}

}  // namespace growler::discovery

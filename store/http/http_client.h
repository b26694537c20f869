#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "growler/env.h"
#include "store/http/curl.h"

namespace growler {

struct HttpCall {
  const char* method = "GET";
  std::string url;
  std::vector<std::string> headers;  // Each is "Name: value".
  std::optional<std::string_view> body;
  // For basic authentication, or the keys that sign the call.
  std::string user;
  std::string password;
};

struct HttpAnswer {
  int status = 0;
  std::string body;
  std::optional<std::string> amz_crc32;
};

// Keeps its connections open between calls, and follows no redirect. Safe to call from several
// threads.
class HttpClient {
 public:
  struct Options {
    Duration timeout;   // For one whole call.
    std::string sigv4;  // As libcurl spells it. Empty for calls that are not signed.
    // Whether a call may be sent again if its kept-alive connection turns out to be dead.
    bool idempotent = false;
  };

  static Result<std::unique_ptr<HttpClient>> Create(Options options);
  HttpClient(const Curl& curl, Options options) : curl_(&curl), options_(std::move(options)) {}

  // kUnreachable if it was never sent, and kNoReply if no whole answer came. Messages call the
  // server `shown`, since a URL may hold a secret.
  Result<HttpAnswer> Send(const HttpCall& call, std::string_view shown);

 private:
  Result<Owned<CURL>> Borrow();
  Result<HttpAnswer> SendOn(CURL* handle, const HttpCall& call, std::string_view shown) const;

  const Curl* curl_;
  Options options_;
  std::mutex mutex_;
  std::vector<Owned<CURL>> idle_;
};

Failure NoUsableReply(std::string_view shown, std::string_view cause);

}  // namespace growler

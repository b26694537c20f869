#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/codec/http.h"
#include "growler/env.h"
#include "store/http/curl.h"

namespace growler {

// For basic authentication, or the credentials that sign a request.
struct HttpLogin {
  std::string user;
  std::string password;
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
    bool may_use_proxy = true;              // The environment's, and never for this machine.
    std::chrono::seconds stall_timeout{0};  // For a call in which nothing moves. Zero is none.
  };

  static Result<std::unique_ptr<HttpClient>> Create(Options options);
  HttpClient(const Curl& curl, Options options) : curl_(&curl), options_(std::move(options)) {}

  // kUnreachable if it was never sent, and kNoReply if no whole answer came. Messages call the
  // server `shown`, since a URL may hold a secret.
  Result<HttpResponse> Send(const HttpRequest& request, std::string_view shown,
                            const HttpLogin& login = {});

 private:
  Result<Owned<CURL>> Borrow();
  Result<HttpResponse> SendOn(CURL* handle, const HttpRequest& request, std::string_view shown,
                              const HttpLogin& login) const;

  const Curl* curl_;
  Options options_;
  std::mutex mutex_;
  std::vector<Owned<CURL>> idle_;
};

Failure NoUsableReply(std::string_view shown, std::string_view cause);

}  // namespace growler

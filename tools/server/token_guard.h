#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "tools/http/http.h"

namespace growler::server {

// Asks for a bearer token on all routes but DynamoDB's, where DynamoService asks for a signature.
class TokenGuard final : public HttpService {
 public:
  // An empty token asks for nothing.
  TokenGuard(HttpService& inner, std::string token) : inner_(inner), token_(std::move(token)) {}

  void Handle(const HttpRequest& request, Respond respond) override;
  HttpResponse Refuse(std::string_view target, int status, std::string cause) override {
    return inner_.Refuse(target, status, std::move(cause));
  }

 private:
  [[nodiscard]] bool HasToken(const HttpRequest& request) const;

  HttpService& inner_;
  std::string token_;
};

}  // namespace growler::server

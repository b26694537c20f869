// fixed_reply PORT BODY: Growler's HTTP server with no DynamoDB behind it.

#include <cstdio>
#include <string>

#include "tools/http/http_server.h"
#include "tools/server/dynamo_replies.h"

namespace growler::server {
namespace {

class FixedReply final : public HttpService {
 public:
  explicit FixedReply(std::string body)
      : response_{.headers = DynamoReplies(0).Of({}).headers, .body = std::move(body)} {}

  void Handle(const HttpRequest& /*request*/, Respond respond) override { respond(response_); }

  HttpResponse Refuse(std::string_view /*target*/, int status, std::string cause) override {
    return {.status = status, .body = std::move(cause)};
  }

 private:
  HttpResponse response_;
};

}  // namespace
}  // namespace growler::server

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: fixed_reply PORT BODY\n", stderr);
    return 2;
  }
  const auto port = static_cast<std::uint16_t>(std::stoi(argv[1]));
  growler::server::FixedReply service(argv[2]);
  growler::server::HttpServer::Listen("127.0.0.1", port, {}).value()->Run(service);
}

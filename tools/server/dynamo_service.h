#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "growler/dynamo.h"
#include "growler/env.h"
#include "tools/server/http.h"
#include "tools/server/http_server.h"
#include "tools/server/table_gate.h"

namespace growler::server {

// DynamoDB's HTTP protocol in front of a Dynamo. Credentials and region are not looked at.
class DynamoService final : public HttpService {
 public:
  // `writes_wait` says that each write waits for the disk.
  DynamoService(Dynamo& dynamo, HttpServer& server, Env& env, bool writes_wait);

  void Handle(const HttpRequest& request, Respond respond) override;
  HttpResponse Refuse(int status, std::string cause) override;

 private:
  void Schedule(Request request, Respond respond);
  HttpResponse Execute(const Request& request);
  HttpResponse Reply(const Error& error);
  HttpResponse Reply(int status, std::string body);

  Dynamo& dynamo_;
  HttpServer& server_;
  TableGate gate_;
  bool writes_wait_;
  std::uint64_t id_prefix_;
  std::atomic<std::uint64_t> replies_ = 0;
};

}  // namespace growler::server

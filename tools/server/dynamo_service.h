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
  // Which ordinary calls to the Dynamo may wait, for the disk or for a fault to pass.
  enum class Waits : std::uint8_t { kNone, kWrites, kAll };

  // If the Dynamo gives kNoReply, so does the service.
  DynamoService(Dynamo& dynamo, HttpServer& server, Env& env, Waits waits);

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
  Waits waits_;
  std::uint64_t id_prefix_;
  std::atomic<std::uint64_t> replies_ = 0;
};

}  // namespace growler::server

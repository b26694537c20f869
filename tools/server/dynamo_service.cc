#include "tools/server/dynamo_service.h"

#include <memory>

#include <fmt/core.h>
#include <zlib.h>

#include "core/engine/access.h"
#include "core/wire/wire.h"

namespace growler::server {
namespace {

// DescribeTable may count a table's items.
bool IsLongRead(const Request& request) {
  return std::holds_alternative<ScanRequest>(request) ||
         std::holds_alternative<DescribeTableRequest>(request);
}

}  // namespace

DynamoService::DynamoService(Dynamo& dynamo, HttpServer& server, Env& env, Waits waits)
    : dynamo_(dynamo),
      server_(server),
      gate_([&server](TableGate::Work work) { server.HandOff(std::move(work)); }),
      waits_(waits),
      id_prefix_(env.Random()) {}

void DynamoService::Handle(const HttpRequest& request, Respond respond) {
  if (request.method != "POST") {
    HttpResponse response = Refuse(405, fmt::format("DynamoDB takes POST, not {}", request.method));
    response.headers += "Allow: POST\r\n";
    respond(std::move(response));
    return;
  }
  Result<Request> typed = wire::DecodeRequest(request.Header("X-Amz-Target"), request.body);
  typed ? Schedule(std::move(*typed), std::move(respond)) : respond(Reply(typed.error()));
}

HttpResponse DynamoService::Refuse(int status, std::string cause) {
  return Reply(status,
               wire::EncodeError({.code = ErrorCode::kValidation, .message = std::move(cause)}));
}

void DynamoService::Schedule(Request request, Respond respond) {
  // On the heap, since `access` points into it.
  const auto shared = std::make_shared<const Request>(std::move(request));
  const engine::Access access = engine::AccessOf(*shared);
  auto work = [this, shared, respond = std::move(respond)] { respond(Execute(*shared)); };
  switch (access.kind) {
    case engine::Access::Kind::kRead:
      waits_ == Waits::kAll || IsLongRead(*shared) ? server_.HandOff(std::move(work)) : work();
      break;
    case engine::Access::Kind::kWriteItems:
      gate_.WriteItems(access.tables, waits_ != Waits::kNone, std::move(work));
      break;
    case engine::Access::Kind::kChangeTable:
      gate_.ChangeTable(access.tables.front(), std::move(work));
      break;
  }
}

HttpResponse DynamoService::Execute(const Request& request) {
  const Result<Response> response = dynamo_.Call(request);
  if (!response && response.error().code == ErrorCode::kNoReply) return {.hang_up = true};
  return response ? Reply(200, wire::EncodeResponse(request, *response)) : Reply(response.error());
}

HttpResponse DynamoService::Reply(const Error& error) {
  return Reply(wire::HttpStatusOf(error), wire::EncodeError(error));
}

HttpResponse DynamoService::Reply(int status, std::string body) {
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  return {status,
          fmt::format("Content-Type: {}\r\nx-amzn-RequestId: {:016X}{:016X}\r\nx-amz-crc32: {}\r\n",
                      wire::kContentType, id_prefix_, replies_++, checksum),
          std::move(body)};
}

}  // namespace growler::server

#include "tools/server/dynamo_service.h"

#include <fmt/core.h>
#include <zlib.h>

#include "core/engine/access.h"
#include "core/wire/wire.h"

namespace growler::server {

void DynamoService::Handle(const HttpRequest& request, Respond respond) {
  if (request.method != "POST") {
    HttpResponse response = Refuse(405, fmt::format("DynamoDB takes POST, not {}", request.method));
    response.headers += "Allow: POST\r\n";
    respond(std::move(response));
    return;
  }
  Result<Request> typed = wire::DecodeRequest(request.Header("X-Amz-Target"), request.body);
  if (!typed) {
    respond(Reply(typed.error()));
  } else if (!MayTakeLong(*typed)) {
    respond(Execute(*typed));
  } else {
    server_.HandOff([this, typed = std::move(*typed), respond = std::move(respond)] {
      respond(Execute(typed));
    });
  }
}

HttpResponse DynamoService::Refuse(int status, std::string cause) {
  return Reply(status,
               wire::EncodeError({.code = ErrorCode::kValidation, .message = std::move(cause)}));
}

// DescribeTable may count a table's items, and a change of definition may fill an index.
bool DynamoService::MayTakeLong(const Request& request) const {
  if (std::holds_alternative<ScanRequest>(request) ||
      std::holds_alternative<DescribeTableRequest>(request)) {
    return true;
  }
  using Kind = engine::Access::Kind;
  const Kind kind = engine::AccessOf(request).kind;
  return kind == Kind::kChangeTable || (kind == Kind::kWriteItems && writes_wait_);
}

HttpResponse DynamoService::Execute(const Request& request) {
  const Result<Response> response = dynamo_.Call(request);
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

#include "tools/server/dynamo_replies.h"

#include <new>

#include <fmt/compile.h>
#include <libdeflate.h>

#include "core/codec/calendar.h"
#include "core/wire/json_writer.h"
#include "core/wire/wire.h"

namespace growler::server {

DynamoReplies::DynamoReplies(std::uint64_t id_prefix)
    : shared_headers_(fmt::format("Content-Type: {}\r\nx-amzn-RequestId: {:016X}",
                                  wire::kContentType, id_prefix)) {}

HttpResponse DynamoReplies::To(const Request& request, Result<Response>&& response,
                               std::string_view address) {
  if (!response && response.error().code == ErrorCode::kNoReply) return {.hang_up = true};
  if (!response) return Of(response.error());
  if (auto* described = std::get_if<DescribeEndpointsResponse>(&*response)) {
    for (Endpoint& endpoint : described->endpoints) endpoint.address = address;
  }
  try {
    return With(200, wire::EncodeResponse(request, *response));
  } catch (const std::bad_alloc&) {
    return Refusal(500, "The request ran, but there is not enough memory for its reply");
  }
}

HttpResponse DynamoReplies::Of(const Error& error) {
  return With(wire::HttpStatusOf(error), wire::EncodeError(error));
}

HttpResponse DynamoReplies::Refusal(int status, std::string cause) {
  const ErrorCode code = status >= 500 ? ErrorCode::kInternalServerError : ErrorCode::kValidation;
  return With(status, wire::EncodeError({.code = code, .message = std::move(cause)}));
}

HttpResponse DynamoReplies::Of(const SignatureError& error, Time now) {
  using enum SignatureError::Kind;
  std::string_view type = "InvalidSignatureException";
  if (error.kind == kMissing) type = "MissingAuthenticationTokenException";
  if (error.kind == kMalformed) type = "IncompleteSignatureException";
  wire::JsonWriter json;
  json.BeginObject();
  json.Key("__type");
  json.String(fmt::format("com.amazon.coral.service#{}", type));
  json.Key("message");
  json.String(error.message);
  json.EndObject();
  HttpResponse response = With(400, json.Finish());
  response.AddHeader("Date", FormatHttpDate(std::chrono::floor<std::chrono::seconds>(now)));
  return response;
}

HttpResponse DynamoReplies::With(int status, std::string body) {
  const std::uint32_t checksum = libdeflate_crc32(0, body.data(), body.size());
  fmt::memory_buffer headers;
  fmt::format_to(fmt::appender(headers), FMT_COMPILE("{}{}\r\nx-amz-crc32: {}\r\n"),
                 std::string_view(shared_headers_), next_id_++, checksum);
  return {status, fmt::to_string(headers), std::move(body)};
}

}  // namespace growler::server

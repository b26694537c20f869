#include "tools/server/dynamo_service.h"

#include <memory>
#include <new>

#include <fmt/core.h>

#include "core/engine/access.h"
#include "core/wire/wire.h"
#include "tools/server/admin_routes.h"
#include "tools/server/caller.h"

namespace growler::server {
namespace {

template <typename... Requests>
bool IsOneOf(std::string_view operation) {
  return ((operation == Requests::kOperation) || ...);
}

std::string_view OperationIn(const HttpRequest& http) {
  const std::string_view target = http.Header("X-Amz-Target");
  return target.substr(target.find('.') + 1);
}

bool MayScan(const Request& request) {
  return std::holds_alternative<ExecuteStatementRequest>(request) &&
         engine::AccessOf(request).kind != engine::Access::Kind::kWriteItems;
}

bool IsHealthCheck(const HttpRequest& request) {
  return (request.method == "GET" || request.method == "HEAD") &&
         (request.target == "/" || request.target.starts_with("/?")) &&
         request.Header("X-Amz-Target").empty();
}

Result<Request> RequestIn(const HttpRequest& http) {
  try {
    return wire::DecodeRequest(http.Header("X-Amz-Target"), http.body);
  } catch (const std::bad_alloc&) {
    return Fail(ErrorCode::kInternalServerError, "There is not enough memory for this request");
  }
}

}  // namespace

DynamoService::DynamoService(Databases& databases, HttpServer& server, Env& env)
    : databases_(databases),
      server_(server),
      own_address_(server.address()),
      replies_(env.Random()) {}

void DynamoService::Handle(const HttpRequest& request, Respond respond) {
  if (request.target.starts_with(kAdminPrefix)) {
    server_.HandOff(request, [this, &request, respond = std::move(respond)] {
      respond(AnswerAdmin(request, databases_));
    });
  } else if (request.method == "POST") {
    if (std::optional<HttpResponse> response = AnswerAtOnce(request)) {
      respond(std::move(*response));
      return;
    }
    auto work = [this, &request, respond = std::move(respond)] {
      respond(AnswerOnWorker(request));
    };
    // Under chaos a scan mostly sleeps.
    const bool scans =
        IsOneOf<ScanRequest>(OperationIn(request)) && !databases_.options().behaviour.chaos;
    scans ? server_.HandOffScan(request, std::move(work))
          : server_.HandOff(request, std::move(work));
  } else if (IsHealthCheck(request)) {
    respond({200, "Content-Type: text/plain\r\n", "healthy: growler " GROWLER_VERSION "\n"});
  } else {
    HttpResponse response =
        Refuse(request.target, 405, fmt::format("DynamoDB takes POST, not {}", request.method));
    response.headers += "Allow: POST\r\n";
    respond(std::move(response));
  }
}

HttpResponse DynamoService::Refuse(std::string_view /*target*/, int status, std::string cause) {
  return replies_.Refusal(status, std::move(cause));
}

std::optional<HttpResponse> DynamoService::AnswerAtOnce(const HttpRequest& http) {
  if (http.is_large() || !MayBeQuick(http)) return std::nullopt;
  const Result<Request> request = RequestIn(http);
  if (!request) return replies_.Of(request.error());
  HostedDatabase* database = MayScan(*request) ? nullptr : databases_.Find(DatabaseKeyOf(http));
  if (database == nullptr) return std::nullopt;
  std::optional<Result<Response>> response = database->TryCall(*request);
  if (!response) return std::nullopt;
  return Reply(http, *request, std::move(*response));
}

// It decodes afresh, so that a request waits for a worker as its bytes, which are counted.
HttpResponse DynamoService::AnswerOnWorker(const HttpRequest& http) {
  const Result<Request> request = RequestIn(http);
  if (!request) return replies_.Of(request.error());
  const Result<HostedDatabase*> database = databases_.FindOrAdd(DatabaseKeyOf(http));
  return database ? Reply(http, *request, (*database)->Call(*request))
                  : replies_.Of(database.error());
}

std::string_view DynamoService::DatabaseKeyOf(const HttpRequest& http) const {
  return databases_.options().isolate ? AccessKeyOf(http) : "";
}

// Whether it may run on an event loop. Any other may read a whole table, or wait for the disk or
// for a fault to pass.
bool DynamoService::MayBeQuick(const HttpRequest& http) const {
  if (databases_.options().behaviour.chaos) return false;
  const std::string_view operation = OperationIn(http);
  if (IsOneOf<GetItemRequest, QueryRequest, BatchGetItemRequest, TransactGetItemsRequest,
              ListTablesRequest>(operation)) {
    return true;
  }
  return !databases_.options().sync &&
         IsOneOf<PutItemRequest, UpdateItemRequest, DeleteItemRequest, BatchWriteItemRequest,
                 TransactWriteItemsRequest, ExecuteStatementRequest, BatchExecuteStatementRequest,
                 ExecuteTransactionRequest>(operation);
}

HttpResponse DynamoService::Reply(const HttpRequest& http, const Request& request,
                                  Result<Response>&& response) {
  const std::string_view reached =
      std::holds_alternative<DescribeEndpointsRequest>(request) ? AddressReachedBy(http) : "";
  return replies_.To(request, std::move(response), reached.empty() ? own_address_ : reached);
}

}  // namespace growler::server

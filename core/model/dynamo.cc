#include "growler/dynamo.h"

#include "core/model/check.h"

namespace growler {
namespace {

template <typename TypedRequest>
Result<typename TypedRequest::Response> CallTyped(Dynamo& dynamo, TypedRequest request) {
  GROWLER_ASSIGN_OR_RETURN(Response response, dynamo.Call(Request(std::move(request))));
  auto* typed = std::get_if<typename TypedRequest::Response>(&response);
  GROWLER_CHECK(typed != nullptr);
  return std::move(*typed);
}

}  // namespace

std::string_view OperationOf(const Request& request) {
  return std::visit([]<typename T>(const T& /*typed*/) { return T::kOperation; }, request);
}

Result<GetItemResponse> Dynamo::GetItem(GetItemRequest request) {
  return CallTyped(*this, std::move(request));
}

Result<PutItemResponse> Dynamo::PutItem(PutItemRequest request) {
  return CallTyped(*this, std::move(request));
}

Result<UpdateItemResponse> Dynamo::UpdateItem(UpdateItemRequest request) {
  return CallTyped(*this, std::move(request));
}

Result<DeleteItemResponse> Dynamo::DeleteItem(DeleteItemRequest request) {
  return CallTyped(*this, std::move(request));
}

Result<Page> Dynamo::Query(QueryRequest request) { return CallTyped(*this, std::move(request)); }

Result<Page> Dynamo::Scan(ScanRequest request) { return CallTyped(*this, std::move(request)); }

Result<BatchGetItemResponse> Dynamo::BatchGetItem(BatchGetItemRequest request) {
  return CallTyped(*this, std::move(request));
}

Result<BatchWriteItemResponse> Dynamo::BatchWriteItem(BatchWriteItemRequest request) {
  return CallTyped(*this, std::move(request));
}

Result<TransactGetItemsResponse> Dynamo::TransactGetItems(TransactGetItemsRequest request) {
  return CallTyped(*this, std::move(request));
}

Result<TransactWriteItemsResponse> Dynamo::TransactWriteItems(TransactWriteItemsRequest request) {
  return CallTyped(*this, std::move(request));
}

Result<CreateTableResponse> Dynamo::CreateTable(CreateTableRequest request) {
  return CallTyped(*this, std::move(request));
}

Result<DescribeTableResponse> Dynamo::DescribeTable(DescribeTableRequest request) {
  return CallTyped(*this, std::move(request));
}

Result<ListTablesResponse> Dynamo::ListTables(ListTablesRequest request) {
  return CallTyped(*this, std::move(request));
}

Result<UpdateTableResponse> Dynamo::UpdateTable(UpdateTableRequest request) {
  return CallTyped(*this, std::move(request));
}

Result<DeleteTableResponse> Dynamo::DeleteTable(DeleteTableRequest request) {
  return CallTyped(*this, std::move(request));
}

}  // namespace growler

#pragma once

#include <string_view>
#include <utility>
#include <variant>

#include "growler/item_requests.h"
#include "growler/result.h"
#include "growler/table_requests.h"

namespace growler {

// Every operation. Later releases add alternatives, so visit these with a fallback.
using Request =
    std::variant<GetItemRequest, PutItemRequest, UpdateItemRequest, DeleteItemRequest, QueryRequest,
                 ScanRequest, BatchGetItemRequest, BatchWriteItemRequest, TransactGetItemsRequest,
                 TransactWriteItemsRequest, CreateTableRequest, DescribeTableRequest,
                 ListTablesRequest, UpdateTableRequest, DeleteTableRequest>;
using Response =
    std::variant<GetItemResponse, PutItemResponse, UpdateItemResponse, DeleteItemResponse, Page,
                 BatchGetItemResponse, BatchWriteItemResponse, TransactGetItemsResponse,
                 TransactWriteItemsResponse, CreateTableResponse, DescribeTableResponse,
                 ListTablesResponse, UpdateTableResponse, DeleteTableResponse>;

// "PutItem", "Query" and so on.
std::string_view OperationOf(const Request& request);

// A DynamoDB endpoint: a database in this process, a remote server, or a wrapper around either.
// Safe to call from several threads. Under the simulator any call may suspend the caller, so hold
// no lock across one.
class Dynamo {
 public:
  virtual ~Dynamo() = default;

  // A success holds the request type's Response. After an error this attempt wrote nothing,
  // unless the error's outcome_unknown() is true. Where a layer resends, an earlier one may have.
  virtual Result<Response> Call(const Request& request) = 0;

  // Call, with the types filled in.
  Result<GetItemResponse> GetItem(GetItemRequest request);
  Result<PutItemResponse> PutItem(PutItemRequest request);
  Result<UpdateItemResponse> UpdateItem(UpdateItemRequest request);
  Result<DeleteItemResponse> DeleteItem(DeleteItemRequest request);
  Result<Page> Query(QueryRequest request);
  Result<Page> Scan(ScanRequest request);
  Result<BatchGetItemResponse> BatchGetItem(BatchGetItemRequest request);
  Result<BatchWriteItemResponse> BatchWriteItem(BatchWriteItemRequest request);
  Result<TransactGetItemsResponse> TransactGetItems(TransactGetItemsRequest request);
  Result<TransactWriteItemsResponse> TransactWriteItems(TransactWriteItemsRequest request);
  Result<CreateTableResponse> CreateTable(CreateTableRequest request);
  Result<DescribeTableResponse> DescribeTable(DescribeTableRequest request);
  Result<ListTablesResponse> ListTables(ListTablesRequest request);
  Result<UpdateTableResponse> UpdateTable(UpdateTableRequest request);
  Result<DeleteTableResponse> DeleteTable(DeleteTableRequest request);
};

}  // namespace growler

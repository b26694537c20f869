// One planner for each operation. A planner checks the request in
// the order in which DynamoDB reports faults, and works out the reply and the changes.
#pragma once

#include "core/engine/changes.h"
#include "core/engine/view.h"
#include "growler/dynamo.h"

namespace growler::engine {

// The response holds once the changes are committed.
template <typename TypedResponse>
struct Planned {
  TypedResponse response;
  ChangeSet changes;
};

template <typename TypedRequest>
using PlanFor = Result<Planned<typename TypedRequest::Response>>;

PlanFor<GetItemRequest> PlanOperation(const GetItemRequest& request, const View& view);
PlanFor<PutItemRequest> PlanOperation(const PutItemRequest& request, const View& view);
PlanFor<UpdateItemRequest> PlanOperation(const UpdateItemRequest& request, const View& view);
PlanFor<DeleteItemRequest> PlanOperation(const DeleteItemRequest& request, const View& view);
PlanFor<QueryRequest> PlanOperation(const QueryRequest& request, const View& view);
PlanFor<ScanRequest> PlanOperation(const ScanRequest& request, const View& view);
PlanFor<BatchGetItemRequest> PlanOperation(const BatchGetItemRequest& request, const View& view);
PlanFor<BatchWriteItemRequest> PlanOperation(const BatchWriteItemRequest& request,
                                             const View& view);
PlanFor<TransactGetItemsRequest> PlanOperation(const TransactGetItemsRequest& request,
                                               const View& view);
PlanFor<TransactWriteItemsRequest> PlanOperation(const TransactWriteItemsRequest& request,
                                                 const View& view);
PlanFor<CreateTableRequest> PlanOperation(const CreateTableRequest& request, const View& view);
PlanFor<DescribeTableRequest> PlanOperation(const DescribeTableRequest& request, const View& view);
PlanFor<ListTablesRequest> PlanOperation(const ListTablesRequest& request, const View& view);
PlanFor<UpdateTableRequest> PlanOperation(const UpdateTableRequest& request, const View& view);
PlanFor<DeleteTableRequest> PlanOperation(const DeleteTableRequest& request, const View& view);

}  // namespace growler::engine

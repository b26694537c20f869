// One planner for each operation. A planner checks the request in
// the order in which DynamoDB reports faults, and works out the reply and the changes.
#pragma once

#include "core/engine/planning/plan_context.h"
#include "core/engine/storage/changes.h"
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
PlanFor<ExecuteStatementRequest> PlanOperation(const ExecuteStatementRequest& request,
                                               const View& view);
PlanFor<BatchExecuteStatementRequest> PlanOperation(const BatchExecuteStatementRequest& request,
                                                    const View& view);
PlanFor<ExecuteTransactionRequest> PlanOperation(const ExecuteTransactionRequest& request,
                                                 const View& view);
PlanFor<SearchVectorsRequest> PlanOperation(const SearchVectorsRequest& request, const View& view);
PlanFor<UpdateTimeToLiveRequest> PlanOperation(const UpdateTimeToLiveRequest& request,
                                               const View& view);
PlanFor<DescribeTimeToLiveRequest> PlanOperation(const DescribeTimeToLiveRequest& request,
                                                 const View& view);
PlanFor<TagResourceRequest> PlanOperation(const TagResourceRequest& request, const View& view);
PlanFor<UntagResourceRequest> PlanOperation(const UntagResourceRequest& request, const View& view);
PlanFor<ListTagsOfResourceRequest> PlanOperation(const ListTagsOfResourceRequest& request,
                                                 const View& view);
PlanFor<PutResourcePolicyRequest> PlanOperation(const PutResourcePolicyRequest& request,
                                                const View& view);
PlanFor<GetResourcePolicyRequest> PlanOperation(const GetResourcePolicyRequest& request,
                                                const View& view);
PlanFor<DeleteResourcePolicyRequest> PlanOperation(const DeleteResourcePolicyRequest& request,
                                                   const View& view);
PlanFor<DescribeLimitsRequest> PlanOperation(const DescribeLimitsRequest& request,
                                             const View& view);
PlanFor<DescribeEndpointsRequest> PlanOperation(const DescribeEndpointsRequest& request,
                                                const View& view);
PlanFor<ListStreamsRequest> PlanOperation(const ListStreamsRequest& request, const View& view);
PlanFor<DescribeStreamRequest> PlanOperation(const DescribeStreamRequest& request,
                                             const View& view);
PlanFor<GetShardIteratorRequest> PlanOperation(const GetShardIteratorRequest& request,
                                               const View& view);
PlanFor<GetRecordsRequest> PlanOperation(const GetRecordsRequest& request, const View& view);
PlanFor<CreateBackupRequest> PlanOperation(const CreateBackupRequest& request, const View& view);
PlanFor<DescribeBackupRequest> PlanOperation(const DescribeBackupRequest& request,
                                             const View& view);
PlanFor<DeleteBackupRequest> PlanOperation(const DeleteBackupRequest& request, const View& view);
PlanFor<ListBackupsRequest> PlanOperation(const ListBackupsRequest& request, const View& view);
PlanFor<RestoreTableFromBackupRequest> PlanOperation(const RestoreTableFromBackupRequest& request,
                                                     const View& view);
PlanFor<RestoreTableToPointInTimeRequest> PlanOperation(
    const RestoreTableToPointInTimeRequest& request, const View& view);
PlanFor<DescribeContinuousBackupsRequest> PlanOperation(
    const DescribeContinuousBackupsRequest& request, const View& view);
PlanFor<UpdateContinuousBackupsRequest> PlanOperation(const UpdateContinuousBackupsRequest& request,
                                                      const View& view);

}  // namespace growler::engine

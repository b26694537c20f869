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

PlanFor<GetItemRequest> PlanOperation(const GetItemRequest& request, const PlanContext& context);
PlanFor<PutItemRequest> PlanOperation(const PutItemRequest& request, const PlanContext& context);
PlanFor<UpdateItemRequest> PlanOperation(const UpdateItemRequest& request,
                                         const PlanContext& context);
PlanFor<DeleteItemRequest> PlanOperation(const DeleteItemRequest& request,
                                         const PlanContext& context);
PlanFor<QueryRequest> PlanOperation(const QueryRequest& request, const PlanContext& context);
PlanFor<ScanRequest> PlanOperation(const ScanRequest& request, const PlanContext& context);
PlanFor<BatchGetItemRequest> PlanOperation(const BatchGetItemRequest& request,
                                           const PlanContext& context);
PlanFor<BatchWriteItemRequest> PlanOperation(const BatchWriteItemRequest& request,
                                             const PlanContext& context);
PlanFor<TransactGetItemsRequest> PlanOperation(const TransactGetItemsRequest& request,
                                               const PlanContext& context);
PlanFor<TransactWriteItemsRequest> PlanOperation(const TransactWriteItemsRequest& request,
                                                 const PlanContext& context);
PlanFor<CreateTableRequest> PlanOperation(const CreateTableRequest& request,
                                          const PlanContext& context);
PlanFor<DescribeTableRequest> PlanOperation(const DescribeTableRequest& request,
                                            const PlanContext& context);
PlanFor<ListTablesRequest> PlanOperation(const ListTablesRequest& request,
                                         const PlanContext& context);
PlanFor<UpdateTableRequest> PlanOperation(const UpdateTableRequest& request,
                                          const PlanContext& context);
PlanFor<DeleteTableRequest> PlanOperation(const DeleteTableRequest& request,
                                          const PlanContext& context);
PlanFor<ExecuteStatementRequest> PlanOperation(const ExecuteStatementRequest& request,
                                               const PlanContext& context);
PlanFor<BatchExecuteStatementRequest> PlanOperation(const BatchExecuteStatementRequest& request,
                                                    const PlanContext& context);
PlanFor<ExecuteTransactionRequest> PlanOperation(const ExecuteTransactionRequest& request,
                                                 const PlanContext& context);
PlanFor<SearchVectorsRequest> PlanOperation(const SearchVectorsRequest& request,
                                            const PlanContext& context);
PlanFor<UpdateTimeToLiveRequest> PlanOperation(const UpdateTimeToLiveRequest& request,
                                               const PlanContext& context);
PlanFor<DescribeTimeToLiveRequest> PlanOperation(const DescribeTimeToLiveRequest& request,
                                                 const PlanContext& context);
PlanFor<TagResourceRequest> PlanOperation(const TagResourceRequest& request,
                                          const PlanContext& context);
PlanFor<UntagResourceRequest> PlanOperation(const UntagResourceRequest& request,
                                            const PlanContext& context);
PlanFor<ListTagsOfResourceRequest> PlanOperation(const ListTagsOfResourceRequest& request,
                                                 const PlanContext& context);
PlanFor<PutResourcePolicyRequest> PlanOperation(const PutResourcePolicyRequest& request,
                                                const PlanContext& context);
PlanFor<GetResourcePolicyRequest> PlanOperation(const GetResourcePolicyRequest& request,
                                                const PlanContext& context);
PlanFor<DeleteResourcePolicyRequest> PlanOperation(const DeleteResourcePolicyRequest& request,
                                                   const PlanContext& context);
PlanFor<DescribeLimitsRequest> PlanOperation(const DescribeLimitsRequest& request,
                                             const PlanContext& context);
PlanFor<DescribeEndpointsRequest> PlanOperation(const DescribeEndpointsRequest& request,
                                                const PlanContext& context);
PlanFor<ListStreamsRequest> PlanOperation(const ListStreamsRequest& request,
                                          const PlanContext& context);
PlanFor<DescribeStreamRequest> PlanOperation(const DescribeStreamRequest& request,
                                             const PlanContext& context);
PlanFor<GetShardIteratorRequest> PlanOperation(const GetShardIteratorRequest& request,
                                               const PlanContext& context);
PlanFor<GetRecordsRequest> PlanOperation(const GetRecordsRequest& request,
                                         const PlanContext& context);
PlanFor<CreateBackupRequest> PlanOperation(const CreateBackupRequest& request,
                                           const PlanContext& context);
PlanFor<DescribeBackupRequest> PlanOperation(const DescribeBackupRequest& request,
                                             const PlanContext& context);
PlanFor<DeleteBackupRequest> PlanOperation(const DeleteBackupRequest& request,
                                           const PlanContext& context);
PlanFor<ListBackupsRequest> PlanOperation(const ListBackupsRequest& request,
                                          const PlanContext& context);
PlanFor<RestoreTableFromBackupRequest> PlanOperation(const RestoreTableFromBackupRequest& request,
                                                     const PlanContext& context);
PlanFor<RestoreTableToPointInTimeRequest> PlanOperation(
    const RestoreTableToPointInTimeRequest& request, const PlanContext& context);
PlanFor<DescribeContinuousBackupsRequest> PlanOperation(
    const DescribeContinuousBackupsRequest& request, const PlanContext& context);
PlanFor<UpdateContinuousBackupsRequest> PlanOperation(const UpdateContinuousBackupsRequest& request,
                                                      const PlanContext& context);

}  // namespace growler::engine

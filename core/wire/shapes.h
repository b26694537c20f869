// The JSON form of each request and response, stated once for both the reader and the writer.
// Fields(field, object) calls field(name, member, rule) for each member.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "growler/dynamo.h"

namespace growler::wire {

enum class Rule : std::uint8_t {
  kOptional,  // Not written when it is empty, false or unset.
  kNotEmpty,  // The same, and refused if it is given but empty.
  kAlways,    // Always written.
  kRequired,  // Always written, and refused if it is absent.
};

// A parameter that is refused by name, since ignoring it would give wrong answers.
struct Unimplemented {};

// The same for a StreamSpecification, but only if it turns streams on.
struct NoStream {
  bool enabled = false;
};

// A table setting that is accepted and not kept, since no answer depends on it.
struct Unkept {};

// The wrapper around each get of a transaction.
template <typename Get>
struct TransactGet {
  Get& get;
};

struct ErrorBody {
  std::string type;
  std::string message;
  std::string capital_message;
  std::optional<Item> item;
  std::vector<CancellationReason> reasons;
};

// Whether the code is one of DynamoDB's own, which come first in ErrorCode.
constexpr bool IsDynamoError(ErrorCode code) { return code < ErrorCode::kUnreachable; }

// One of Types, const or not.
template <typename T, typename... Types>
concept Is = (std::same_as<std::remove_const_t<T>, Types> || ...);

// The JSON of a variant is an object with one of these members, in the order of its alternatives.
using Tag = std::string_view;
constexpr auto TagsOf(const BatchWrite& /*write*/) {
  return std::to_array<Tag>({"PutRequest", "DeleteRequest"});
}
constexpr auto TagsOf(const TransactAction& /*action*/) {
  return std::to_array<Tag>({"Put", "Update", "Delete", "ConditionCheck"});
}
constexpr auto TagsOf(const IndexUpdate& /*update*/) {
  return std::to_array<Tag>({"Create", "Update", "Delete"});
}

void Refuse(auto& field, std::initializer_list<std::string_view> names) {
  Unimplemented parameter;
  for (const std::string_view name : names) field(name, parameter, Rule::kOptional);
}

void ConditionFields(auto& field, auto& write) {
  field("ConditionExpression", write.condition, Rule::kOptional);
  field("ExpressionAttributeNames", write.names, Rule::kNotEmpty);
  field("ExpressionAttributeValues", write.values, Rule::kNotEmpty);
  field("ReturnValuesOnConditionCheckFailure", write.return_on_failure, Rule::kOptional);
}

void WriteFields(auto& field, auto& write) {
  ConditionFields(field, write);
  field("ReturnValues", write.return_values, Rule::kOptional);
  field("ReturnConsumedCapacity", write.return_capacity, Rule::kOptional);
  field("ReturnItemCollectionMetrics", write.return_metrics, Rule::kOptional);
  Refuse(field, {"Expected", "ConditionalOperator"});
}

void ReadFields(auto& field, auto& read) {
  field("ProjectionExpression", read.projection, Rule::kOptional);
  field("ExpressionAttributeNames", read.names, Rule::kNotEmpty);
  field("ConsistentRead", read.consistent_read, Rule::kOptional);
  Refuse(field, {"AttributesToGet"});
}

void PageFields(auto& field, auto& read) {
  field("TableName", read.table, Rule::kRequired);
  field("IndexName", read.index, Rule::kOptional);
  field("FilterExpression", read.filter, Rule::kOptional);
  field("ExpressionAttributeValues", read.values, Rule::kNotEmpty);
  field("Select", read.select, Rule::kOptional);
  field("Limit", read.limit, Rule::kOptional);
  field("ExclusiveStartKey", read.exclusive_start_key, Rule::kOptional);
  field("ReturnConsumedCapacity", read.return_capacity, Rule::kOptional);
  ReadFields(field, read);
  Refuse(field, {"ConditionalOperator"});
}

void CapacityFields(auto& field, auto& request) {
  NoStream stream;
  field("BillingMode", request.billing_mode, Rule::kOptional);
  field("ProvisionedThroughput", request.throughput, Rule::kOptional);
  field("DeletionProtectionEnabled", request.deletion_protection, Rule::kOptional);
  field("StreamSpecification", stream, Rule::kOptional);
  Unkept setting;
  for (const char* name :
       {"SSESpecification", "TableClass", "OnDemandThroughput", "WarmThroughput"}) {
    field(name, setting, Rule::kOptional);
  }
}

void Fields(auto& field, Is<GetItemRequest> auto& request) {
  field("TableName", request.table, Rule::kRequired);
  field("Key", request.key, Rule::kRequired);
  field("ReturnConsumedCapacity", request.return_capacity, Rule::kOptional);
  ReadFields(field, request);
}

void Fields(auto& field, Is<GetItemResponse> auto& response) {
  field("Item", response.item, Rule::kOptional);
}

void Fields(auto& field, Is<PutItemRequest> auto& request) {
  field("TableName", request.table, Rule::kRequired);
  field("Item", request.item, Rule::kRequired);
  WriteFields(field, request);
}

void Fields(auto& field, Is<UpdateItemRequest> auto& request) {
  field("TableName", request.table, Rule::kRequired);
  field("Key", request.key, Rule::kRequired);
  field("UpdateExpression", request.update, Rule::kOptional);
  WriteFields(field, request);
  Refuse(field, {"AttributeUpdates"});
}

void Fields(auto& field, Is<DeleteItemRequest> auto& request) {
  field("TableName", request.table, Rule::kRequired);
  field("Key", request.key, Rule::kRequired);
  WriteFields(field, request);
}

void Fields(auto& field,
            Is<PutItemResponse, UpdateItemResponse, DeleteItemResponse> auto& response) {
  field("Attributes", response.attributes, Rule::kOptional);
}

void Fields(auto& field, Is<QueryRequest> auto& request) {
  PageFields(field, request);
  field("KeyConditionExpression", request.key_condition, Rule::kOptional);
  field("ScanIndexForward", request.scan_index_forward, Rule::kAlways);
  Refuse(field, {"KeyConditions", "QueryFilter"});
}

void Fields(auto& field, Is<ScanRequest> auto& request) {
  PageFields(field, request);
  field("Segment", request.segment, Rule::kOptional);
  field("TotalSegments", request.total_segments, Rule::kOptional);
  Refuse(field, {"ScanFilter"});
}

void Fields(auto& field, Is<Page> auto& page) {
  field("Count", page.count, Rule::kAlways);
  field("Items", page.items, Rule::kAlways);
  field("LastEvaluatedKey", page.last_evaluated_key, Rule::kOptional);
  field("ScannedCount", page.scanned_count, Rule::kAlways);
}

void Fields(auto& field, Is<KeysToGet> auto& wanted) {
  field("Keys", wanted.keys, Rule::kRequired);
  ReadFields(field, wanted);
}

void Fields(auto& field, Is<BatchGetItemRequest> auto& request) {
  field("RequestItems", request.tables, Rule::kRequired);
  field("ReturnConsumedCapacity", request.return_capacity, Rule::kOptional);
}

void Fields(auto& field, Is<BatchGetItemResponse> auto& response) {
  field("Responses", response.responses, Rule::kAlways);
  field("UnprocessedKeys", response.unprocessed_keys, Rule::kAlways);
}

void Fields(auto& field, Is<BatchPut> auto& put) { field("Item", put.item, Rule::kRequired); }

void Fields(auto& field, Is<BatchDelete> auto& removal) {
  field("Key", removal.key, Rule::kRequired);
}

void Fields(auto& field, Is<BatchWriteItemRequest> auto& request) {
  field("RequestItems", request.tables, Rule::kRequired);
  field("ReturnConsumedCapacity", request.return_capacity, Rule::kOptional);
  field("ReturnItemCollectionMetrics", request.return_metrics, Rule::kOptional);
}

void Fields(auto& field, Is<BatchWriteItemResponse> auto& response) {
  field("UnprocessedItems", response.unprocessed_items, Rule::kAlways);
}

void Fields(auto& field, Is<ConditionCheck> auto& check) {
  field("TableName", check.table, Rule::kRequired);
  field("Key", check.key, Rule::kRequired);
  ConditionFields(field, check);
}

void Fields(auto& field, Is<TransactWriteItemsRequest> auto& request) {
  field("TransactItems", request.actions, Rule::kRequired);
  field("ClientRequestToken", request.token, Rule::kOptional);
  field("ReturnConsumedCapacity", request.return_capacity, Rule::kOptional);
  field("ReturnItemCollectionMetrics", request.return_metrics, Rule::kOptional);
}

void Fields(auto& /*field*/, Is<TransactWriteItemsResponse> auto& /*response*/) {}

void Fields(auto& field,
            Is<TransactGet<GetItemRequest>, TransactGet<const GetItemRequest>> auto& wrapper) {
  field("Get", wrapper.get, Rule::kRequired);
}

void Fields(auto& field, Is<TransactGetItemsRequest> auto& request) {
  field("TransactItems", request.gets, Rule::kRequired);
  field("ReturnConsumedCapacity", request.return_capacity, Rule::kOptional);
}

void Fields(auto& field, Is<TransactGetItemsResponse> auto& response) {
  field("Responses", response.responses, Rule::kAlways);
}

void Fields(auto& field, Is<AttributeDefinition> auto& attribute) {
  field("AttributeName", attribute.name, Rule::kRequired);
  field("AttributeType", attribute.type, Rule::kOptional);
}

void Fields(auto& field, Is<KeyElement> auto& element) {
  field("AttributeName", element.name, Rule::kRequired);
  field("KeyType", element.type, Rule::kOptional);
}

void Fields(auto& field, Is<Projection> auto& projection) {
  field("ProjectionType", projection.type, Rule::kOptional);
  field("NonKeyAttributes", projection.non_key_attributes, Rule::kNotEmpty);
}

void Fields(auto& field, Is<Throughput> auto& throughput) {
  field("ReadCapacityUnits", throughput.read_units, Rule::kRequired);
  field("WriteCapacityUnits", throughput.write_units, Rule::kRequired);
}

void Fields(auto& field, Is<NoStream> auto& stream) {
  field("StreamEnabled", stream.enabled, Rule::kOptional);
}

void Fields(auto& field, Is<IndexDefinition> auto& index) {
  field("IndexName", index.name, Rule::kRequired);
  field("KeySchema", index.key_schema, Rule::kRequired);
  field("Projection", index.projection, Rule::kRequired);
  field("ProvisionedThroughput", index.throughput, Rule::kOptional);
}

void Fields(auto& field, Is<IndexDescription> auto& index) {
  field("IndexName", index.name, Rule::kAlways);
  field("KeySchema", index.key_schema, Rule::kAlways);
  field("Projection", index.projection, Rule::kAlways);
  field("ProvisionedThroughput", index.throughput, Rule::kOptional);
  field("IndexStatus", index.status, Rule::kOptional);
  field("IndexArn", index.arn, Rule::kOptional);
  field("ItemCount", index.item_count, Rule::kAlways);
  field("IndexSizeBytes", index.size_bytes, Rule::kAlways);
}

void Fields(auto& field, Is<BillingSummary> auto& billing) {
  field("BillingMode", billing.mode, Rule::kOptional);
}

void Fields(auto& field, Is<TableDescription> auto& table) {
  field("TableName", table.name, Rule::kAlways);
  field("AttributeDefinitions", table.attributes, Rule::kOptional);
  field("KeySchema", table.key_schema, Rule::kOptional);
  field("GlobalSecondaryIndexes", table.global_indexes, Rule::kOptional);
  field("LocalSecondaryIndexes", table.local_indexes, Rule::kOptional);
  field("BillingModeSummary", table.billing, Rule::kOptional);
  field("ProvisionedThroughput", table.throughput, Rule::kAlways);
  field("DeletionProtectionEnabled", table.deletion_protection, Rule::kAlways);
  field("TableStatus", table.status, Rule::kOptional);
  field("TableId", table.id, Rule::kOptional);
  field("TableArn", table.arn, Rule::kOptional);
  field("CreationDateTime", table.created_at, Rule::kAlways);
  field("ItemCount", table.item_count, Rule::kAlways);
  field("TableSizeBytes", table.size_bytes, Rule::kAlways);
}

void Fields(auto& field, Is<CreateTableRequest> auto& request) {
  field("TableName", request.table, Rule::kRequired);
  field("AttributeDefinitions", request.attributes, Rule::kRequired);
  field("KeySchema", request.key_schema, Rule::kRequired);
  field("GlobalSecondaryIndexes", request.global_indexes, Rule::kNotEmpty);
  field("LocalSecondaryIndexes", request.local_indexes, Rule::kNotEmpty);
  CapacityFields(field, request);
}

void Fields(auto& field, Is<UpdateIndex> auto& index) {
  field("IndexName", index.name, Rule::kRequired);
  field("ProvisionedThroughput", index.throughput, Rule::kOptional);
}

void Fields(auto& field, Is<DeleteIndex> auto& index) {
  field("IndexName", index.name, Rule::kRequired);
}

void Fields(auto& field, Is<UpdateTableRequest> auto& request) {
  field("TableName", request.table, Rule::kRequired);
  field("AttributeDefinitions", request.attributes, Rule::kOptional);
  field("GlobalSecondaryIndexUpdates", request.global_index_updates, Rule::kOptional);
  CapacityFields(field, request);
  Refuse(field, {"ReplicaUpdates"});
}

void Fields(auto& field, Is<DescribeTableRequest, DeleteTableRequest> auto& request) {
  field("TableName", request.table, Rule::kRequired);
}

void Fields(auto& field,
            Is<CreateTableResponse, UpdateTableResponse, DeleteTableResponse> auto& response) {
  field("TableDescription", response.table, Rule::kRequired);
}

void Fields(auto& field, Is<DescribeTableResponse> auto& response) {
  field("Table", response.table, Rule::kRequired);
}

void Fields(auto& field, Is<ListTablesRequest> auto& request) {
  field("Limit", request.limit, Rule::kOptional);
  field("ExclusiveStartTableName", request.exclusive_start_table, Rule::kOptional);
}

void Fields(auto& field, Is<ListTablesResponse> auto& response) {
  field("TableNames", response.tables, Rule::kAlways);
  field("LastEvaluatedTableName", response.last_evaluated_table, Rule::kOptional);
}

void Fields(auto& field, Is<CancellationReason> auto& reason) {
  field("Code", reason.code, Rule::kAlways);
  field("Message", reason.message, Rule::kOptional);
  field("Item", reason.item, Rule::kOptional);
}

void Fields(auto& field, Is<ErrorBody> auto& body) {
  field("__type", body.type, Rule::kAlways);
  field("message", body.message, Rule::kOptional);
  field("Message", body.capital_message, Rule::kOptional);
  field("Item", body.item, Rule::kOptional);
  field("CancellationReasons", body.reasons, Rule::kOptional);
}

}  // namespace growler::wire

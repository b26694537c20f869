// Requests that manage tables. Fields mean what DynamoDB's API reference says they mean.
// Later releases add fields at the end of a struct.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "growler/enums.h"
#include "growler/env.h"

namespace growler {

struct AttributeDefinition {
  std::string name;
  Enum<ScalarType> type;

  bool operator==(const AttributeDefinition&) const = default;
};

struct KeyElement {
  std::string name;
  Enum<KeyType> type;

  bool operator==(const KeyElement&) const = default;
};

struct Projection {
  Enum<ProjectionType> type;
  std::vector<std::string> non_key_attributes;
};

struct Throughput {
  std::int64_t read_units = 0;
  std::int64_t write_units = 0;

  bool operator==(const Throughput&) const = default;
};

struct IndexDefinition {
  std::string name;
  std::vector<KeyElement> key_schema;
  Projection projection;
  std::optional<Throughput> throughput;  // Global indexes of provisioned tables only.
};

struct IndexDescription {
  std::string name;
  std::vector<KeyElement> key_schema;
  Projection projection;
  std::optional<Throughput> throughput;  // Global indexes only; zero when paid per request.
  Enum<TableStatus> status;              // Global indexes only.
  std::string arn;
  std::int64_t item_count = 0;
  std::int64_t size_bytes = 0;
};

struct BillingSummary {
  Enum<BillingMode> mode;
};

struct TableDescription {
  std::string name;
  std::vector<AttributeDefinition> attributes;
  std::vector<KeyElement> key_schema;
  std::vector<IndexDescription> global_indexes;
  std::vector<IndexDescription> local_indexes;
  std::optional<BillingSummary> billing;  // Only when paid per request.
  Throughput throughput;
  bool deletion_protection = false;
  Enum<TableStatus> status;
  std::string id;
  std::string arn;
  Time created_at;
  // As on AWS, counts and sizes are refreshed every six hours.
  std::int64_t item_count = 0;
  std::int64_t size_bytes = 0;
};

struct CreateTableResponse {
  TableDescription table;
};

struct CreateTableRequest {
  using Response = CreateTableResponse;
  static constexpr std::string_view kOperation = "CreateTable";

  std::string table;
  std::vector<AttributeDefinition> attributes;
  std::vector<KeyElement> key_schema;
  std::vector<IndexDefinition> global_indexes;
  std::vector<IndexDefinition> local_indexes;
  Enum<BillingMode> billing_mode;
  std::optional<Throughput> throughput;
  bool deletion_protection = false;
};

struct DescribeTableResponse {
  TableDescription table;
};

struct DescribeTableRequest {
  using Response = DescribeTableResponse;
  static constexpr std::string_view kOperation = "DescribeTable";

  std::string table;
};

struct ListTablesResponse {
  std::vector<std::string> tables;
  std::optional<std::string> last_evaluated_table;
};

struct ListTablesRequest {
  using Response = ListTablesResponse;
  static constexpr std::string_view kOperation = "ListTables";

  std::optional<std::int64_t> limit;
  std::optional<std::string> exclusive_start_table;
};

struct UpdateIndex {
  std::string name;
  std::optional<Throughput> throughput;
};

struct DeleteIndex {
  std::string name;
};

// An IndexDefinition creates that index.
using IndexUpdate = std::variant<IndexDefinition, UpdateIndex, DeleteIndex>;

struct UpdateTableResponse {
  TableDescription table;
};

struct UpdateTableRequest {
  using Response = UpdateTableResponse;
  static constexpr std::string_view kOperation = "UpdateTable";

  std::string table;
  std::vector<AttributeDefinition> attributes;
  std::vector<IndexUpdate> global_index_updates;
  Enum<BillingMode> billing_mode;
  std::optional<Throughput> throughput;
  std::optional<bool> deletion_protection;
};

struct DeleteTableResponse {
  TableDescription table;
};

struct DeleteTableRequest {
  using Response = DeleteTableResponse;
  static constexpr std::string_view kOperation = "DeleteTable";

  std::string table;
};

}  // namespace growler

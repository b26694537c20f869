// Requests that run PartiQL statements.
// Fields mean what DynamoDB's API reference says. Later releases add fields at the end of a struct.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "growler/item_requests.h"

namespace growler {

struct Statement {
  std::string text;
  std::optional<List> parameters;
  bool consistent_read = false;  // A transaction always reads consistently.
  Enum<ReturnOnFailure> return_on_failure;
  // Growler's own, and no part of the interface: why parameters off the wire are not values.
  std::optional<std::string> parameter_fault;
};

struct ExecuteStatementResponse {
  std::optional<std::vector<Item>> items;
  std::optional<std::string> next_token;
  std::optional<Item> last_evaluated_key;
  std::optional<ConsumedCapacity> capacity;
};

struct ExecuteStatementRequest {
  using Response = ExecuteStatementResponse;
  static constexpr std::string_view kOperation = "ExecuteStatement";

  Statement statement;
  std::optional<std::int64_t> limit;
  std::optional<std::string> next_token;
  Enum<ReturnCapacity> return_capacity;
};

struct StatementError {
  std::string code;  // Such as "ConditionalCheckFailed".
  std::string message;
  std::optional<Item> item;
};

struct StatementResult {
  std::string table;
  std::optional<Item> item;
  std::optional<StatementError> error;
};

struct BatchExecuteStatementResponse {
  std::vector<StatementResult> responses;  // One for each statement, in order.
  std::vector<ConsumedCapacity> capacity;
};

struct BatchExecuteStatementRequest {
  using Response = BatchExecuteStatementResponse;
  static constexpr std::string_view kOperation = "BatchExecuteStatement";

  std::vector<Statement> statements;
  Enum<ReturnCapacity> return_capacity;
};

struct ExecuteTransactionResponse {
  std::optional<std::vector<GetItemResponse>> responses;
  std::vector<ConsumedCapacity> capacity;
};

struct ExecuteTransactionRequest {
  using Response = ExecuteTransactionResponse;
  static constexpr std::string_view kOperation = "ExecuteTransaction";

  std::vector<Statement> statements;
  std::optional<std::string> token;  // ClientRequestToken.
  Enum<ReturnCapacity> return_capacity;
};

}  // namespace growler

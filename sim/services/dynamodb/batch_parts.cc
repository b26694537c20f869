#include "sim/services/dynamodb/batch_parts.h"

#include <algorithm>
#include <utility>

#include "core/base/check.h"
#include "sim/services/dynamodb/errors.h"

namespace growler::sim {
namespace {

std::vector<Item>& EntriesOf(KeysToGet& wanted) { return wanted.keys; }
std::vector<BatchWrite>& EntriesOf(std::vector<BatchWrite>& writes) { return writes; }

template <typename Batch>
Batch Part(Batch batch, const std::vector<bool>& left, bool keep) {
  std::size_t number = 0;
  for (auto& [table, group] : batch.tables) {
    auto& entries = EntriesOf(group);
    for (auto& entry : std::exchange(entries, {})) {
      if (left.at(number++) == keep) entries.push_back(std::move(entry));
    }
  }
  GROWLER_CHECK(number == left.size());
  for (auto table = batch.tables.begin(); table != batch.tables.end();) {
    table = EntriesOf(table->second).empty() ? batch.tables.erase(table) : std::next(table);
  }
  return batch;
}

BatchParts SplitStatements(BatchExecuteStatementRequest batch, const std::vector<bool>& left) {
  GROWLER_CHECK(left.size() == batch.statements.size());
  BatchExecuteStatementRequest served{.return_capacity = batch.return_capacity};
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (!left[i]) served.statements.push_back(std::exchange(batch.statements.at(i), {}));
  }
  return {std::move(served), std::move(batch)};
}

void HandBackStatements(const std::vector<Statement>& left, std::vector<StatementResult>& results) {
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (left[i].text.empty()) continue;
    GROWLER_CHECK(i <= results.size());
    results.insert(results.begin() + static_cast<std::ptrdiff_t>(i),
                   {.error = ThrottledStatement()});
  }
}

}  // namespace

std::size_t EntriesIn(const Request& request) {
  std::size_t entries = 0;
  if (const auto* get = std::get_if<BatchGetItemRequest>(&request)) {
    for (const auto& [table, wanted] : get->tables) entries += wanted.keys.size();
  } else if (const auto* write = std::get_if<BatchWriteItemRequest>(&request)) {
    for (const auto& [table, writes] : write->tables) entries += writes.size();
  } else if (const auto* batch = std::get_if<BatchExecuteStatementRequest>(&request)) {
    entries = batch->statements.size();
  }
  return entries;
}

bool IsStatementBatch(const Request& request) {
  return std::holds_alternative<BatchExecuteStatementRequest>(request);
}

std::vector<bool> ChoosePart(std::size_t entries, FaultInjector& injector) {
  GROWLER_CHECK(entries >= 2);
  std::vector<bool> part;
  while (part.size() + 1 < entries) part.push_back(injector.Detail(2) == 1);
  const bool all_alike = std::ranges::count(part, part.front()) == std::ssize(part);
  part.push_back(all_alike ? !part.front() : injector.Detail(2) == 1);
  return part;
}

BatchParts Split(const Request& batch, const std::vector<bool>& left) {
  if (IsStatementBatch(batch))
    return SplitStatements(std::get<BatchExecuteStatementRequest>(batch), left);
  if (const auto* get = std::get_if<BatchGetItemRequest>(&batch)) {
    return {Part(*get, left, false), Part(*get, left, true)};
  }
  const auto& write = std::get<BatchWriteItemRequest>(batch);
  return {Part(write, left, false), Part(write, left, true)};
}

Response EmptyResponseTo(const Request& batch) {
  if (std::holds_alternative<BatchGetItemRequest>(batch)) return BatchGetItemResponse{};
  return BatchWriteItemResponse{};
}

void HandBack(const Request& left, Response& response) {
  if (const auto* batch = std::get_if<BatchExecuteStatementRequest>(&left)) {
    HandBackStatements(batch->statements,
                       std::get<BatchExecuteStatementResponse>(response).responses);
    return;
  }
  if (const auto* write = std::get_if<BatchWriteItemRequest>(&left)) {
    std::get<BatchWriteItemResponse>(response).unprocessed_items = write->tables;
    return;
  }
  auto& [found, unprocessed, capacity] = std::get<BatchGetItemResponse>(response);
  for (const auto& [table, wanted] : std::get<BatchGetItemRequest>(left).tables) {
    found.try_emplace(table);
    if (const auto [entry, added] = unprocessed.try_emplace(table, wanted); !added) {
      std::ranges::copy(wanted.keys, std::back_inserter(entry->second.keys));
    }
  }
}

}  // namespace growler::sim

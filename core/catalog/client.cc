#include "core/catalog/client.h"

#include <algorithm>

#include "core/base/overloaded.h"
#include "core/base/retry.h"

namespace growler::catalog {
namespace {

using namespace std::chrono_literals;

constexpr RetryPolicy kResends{.max_tries = 10, .time_limit = 1min};
constexpr int kMaxReadinessPolls = 60;
// Half of the ten minutes for which DynamoDB remembers a token.
constexpr Duration kTokenTrust = 5min;

bool HasReason(const Error& error, std::string_view code) {
  return std::ranges::any_of(error.reasons,
                             [&](const CancellationReason& reason) { return reason.code == code; });
}

bool ConditionFailed(const Error& error) {
  return error.code == ErrorCode::kConditionalCheckFailed ||
         HasReason(error, "ConditionalCheckFailed");
}

Failure Unknown(std::string_view cause) {
  return Fail(ErrorCode::kOutcomeUnknown, "The change may or may not have been made: {}", cause);
}

bool LacksTable(const auto& result) {
  return !result && result.error().code == ErrorCode::kResourceNotFound;
}

bool IsReady(const TableDescription& table) {
  return table.status == TableStatus::kActive || table.status == TableStatus::kUpdating;
}

}  // namespace

Failure LostRace() { return FailWith(ErrorCode::kConditionalCheckFailed, "Lost a race"); }

Result<Response> Client::Send(const Request& request, Effect effect) {
  Backoff backoff(*env_, kResends);
  bool may_have_landed = false;
  while (true) {
    Result<Response> reply = dynamo_->Call(request);
    if (reply) return reply;
    Error& error = reply.error();
    if (ConditionFailed(error)) return LostRace();
    if (IsRetryable(error)) {
      may_have_landed |= effect == Effect::kWrite && error.code != ErrorCode::kUnreachable;
      if (backoff.Wait()) continue;
    }
    if (may_have_landed) return Unknown(error.message);
    // A read that got no answer wrote nothing, and its error must not suggest otherwise.
    if (error.outcome_unknown()) error.code = ErrorCode::kUnreachable;
    return reply;
  }
}

template <typename TypedRequest>
Result<typename TypedRequest::Response> Client::Fetch(TypedRequest request) {
  GROWLER_ASSIGN_OR_RETURN(Response response, Send(std::move(request), Effect::kRepeatable));
  return std::get<typename TypedRequest::Response>(std::move(response));
}

Result<TableDescription> Client::Ensure(CreateTableRequest definition) {
  definition.table.insert(0, table_);
  Backoff backoff(*env_, {.max_tries = kMaxReadinessPolls});
  do {
    auto described = Fetch(DescribeTableRequest{.table = definition.table});
    if (described) {
      if (IsReady(described->table)) return std::move(described->table);
      continue;
    }
    if (described.error().code != ErrorCode::kResourceNotFound) return Failure(described.error());
    // In use: a rival has just created it, or we have and the description lags.
    const auto created = Fetch(definition);
    if (!created && created.error().code != ErrorCode::kResourceInUse) {
      return Failure(created.error());
    }
  } while (backoff.Wait());
  return Fail(ErrorCode::kResourceInUse, "DynamoDB table {} did not become ready",
              definition.table);
}

std::string Client::TableFor(const Item& key) const {
  return std::string(table_).append(IsOfView(key) ? kViewsEnding : "");
}

Result<std::vector<Row>> Client::ReadRows(const std::vector<Item>& keys, bool views) {
  TransactGetItemsRequest request;
  for (const Item& key : keys) {
    if ((views || !IsOfView(key)) &&
        std::ranges::count(request.gets, key, &GetItemRequest::key) == 0) {
      request.gets.push_back({.table = TableFor(key), .key = key});
    }
  }
  TransactGetItemsResponse reply;
  if (!request.gets.empty()) {
    GROWLER_ASSIGN_OR_RETURN(reply, Fetch(request));
  }
  if (reply.responses.size() != request.gets.size()) {
    return Fail(ErrorCode::kRefused, "DynamoDB was asked for {} items and answered for {}",
                request.gets.size(), reply.responses.size());
  }

  std::vector<Row> rows;
  rows.reserve(keys.size());
  for (const Item& key : keys) {
    Row& row = rows.emplace_back(Row{key});
    const auto get = std::ranges::find(request.gets, key, &GetItemRequest::key);
    if (get != request.gets.end())
      row.item = reply.responses.begin()[get - request.gets.begin()].item;
    GROWLER_RETURN_IF_ERROR(CheckVersioned(row));
  }
  return rows;
}

// A catalog that Java or PyIceberg set up has no table for views. If that is still so after the
// other rows have been read, there was no view at that moment.
Result<std::vector<Row>> Client::ReadTogether(const std::vector<Item>& keys) {
  Result<std::vector<Row>> all = ReadRows(keys, /*views=*/true);
  if (!LacksTable(all) || std::ranges::none_of(keys, IsOfView)) return all;
  GROWLER_ASSIGN_OR_RETURN(std::vector<Row> others, ReadRows(keys, /*views=*/false));
  all = ReadRows(keys, /*views=*/true);
  if (LacksTable(all)) return others;
  return all;
}

Result<Row> Client::Read(Item key) {
  GROWLER_ASSIGN_OR_RETURN(std::vector<Row> rows, ReadTogether({std::move(key)}));
  return std::move(rows.front());
}

Result<std::vector<Item>> Client::Query(QueryRequest query) {
  const bool of_views = query.table == kViewsEnding;
  query.table.insert(0, table_);
  std::vector<Item> items;
  do {
    Result<Page> page = Fetch(query);
    if (of_views && LacksTable(page)) break;
    if (!page) return Failure(page.error());
    if (query.limit) *query.limit -= std::ssize(page->items);
    std::ranges::move(page->items, std::back_inserter(items));
    query.exclusive_start_key = std::move(page->last_evaluated_key);
  } while (query.exclusive_start_key && query.limit.value_or(1) > 0);
  return items;
}

Result<std::optional<Item>> Client::ScanForOne(ScanRequest scan) {
  scan.table = table_;
  do {
    GROWLER_ASSIGN_OR_RETURN(Page page, Fetch(scan));
    if (!page.items.empty()) return std::move(page.items.front());
    scan.exclusive_start_key = std::move(page.last_evaluated_key);
  } while (scan.exclusive_start_key);
  return std::nullopt;
}

Status Client::Transact(std::vector<TransactAction> actions) {
  for (TransactAction& action : actions) {
    std::visit(Overloaded{[&](PutItemRequest& put) { put.table = TableFor(put.item); },
                          [&](auto& other) { other.table = TableFor(other.key); }},
               action);
  }
  const Time start = env_->Now();
  const Result<Response> reply =
      Send(TransactWriteItemsRequest{.actions = std::move(actions), .token = env_->NewUuid()},
           Effect::kWrite);
  if (reply) return {};
  if (ConditionFailed(reply.error()) && env_->Now() - start > kTokenTrust) {
    return Unknown("DynamoDB answered so late that it may have forgotten an earlier copy");
  }
  return Failure(reply.error());
}

Status Client::Update(UpdateItemRequest update) {
  update.table = table_;
  GROWLER_RETURN_IF_ERROR(Send(std::move(update), Effect::kWrite));
  return {};
}

Status Client::Enter(const Row& parent, const Row& child, const Item& properties,
                     const Row* leaving, std::vector<TransactAction> actions) {
  // The old marker is about to be replaced, so it must have done its job.
  GROWLER_RETURN_IF_ERROR(AwaitMarkedChildren(parent));
  actions.emplace_back(Insert(child.key, properties, *env_));
  actions.emplace_back(RecordMove(parent, {&child.key, 1}, leaving, *env_));
  return Transact(std::move(actions));
}

Status Client::AwaitMarkedChildren(const Row& parent) {
  GROWLER_RETURN_IF_ERROR(ReadTogether(MarkedChildren(parent)));
  return {};
}

}  // namespace growler::catalog

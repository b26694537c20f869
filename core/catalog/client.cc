#include "core/catalog/client.h"

#include <algorithm>

namespace growler::catalog {
namespace {

using namespace std::chrono_literals;

constexpr Duration kFirstWait = 20ms;
constexpr Duration kLongestWait = 2s;
constexpr int kMaxSends = 10;
constexpr Duration kPatience = 1min;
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

bool IsTransient(const Error& error) {
  switch (error.code) {
    case ErrorCode::kTransactionConflict:
    case ErrorCode::kProvisionedThroughputExceeded:
    case ErrorCode::kThrottling:
    case ErrorCode::kRequestLimitExceeded:
    case ErrorCode::kUnreachable:
      return true;
    case ErrorCode::kTransactionCanceled:
      return HasReason(error, "TransactionConflict") || HasReason(error, "ThrottlingError") ||
             HasReason(error, "ProvisionedThroughputExceeded");
    default:
      return error.outcome_unknown();
  }
}

Failure Unknown(std::string_view cause) {
  return Fail(ErrorCode::kOutcomeUnknown, "The change may or may not have been made: {}", cause);
}

bool IsReady(const TableDescription& table) {
  return table.status == TableStatus::kActive || table.status == TableStatus::kUpdating;
}

}  // namespace

bool Backoff::Wait() {
  if (--tries_left_ <= 0) return false;
  // The first retry is at once. After that, jitter keeps rivals from meeting again.
  if (const auto half = static_cast<std::uint64_t>(ceiling_.count() / 2); half > 0) {
    env_->Sleep(Duration(half + env_->Random() % half));
  }
  ceiling_ = std::clamp(2 * ceiling_, kFirstWait, kLongestWait);
  return true;
}

Failure LostRace() { return FailWith(ErrorCode::kConditionalCheckFailed, "Lost a race"); }

Result<Response> Client::Send(const Request& request, Effect effect) {
  const Time deadline = env_->Now() + kPatience;
  Backoff backoff(*env_, kMaxSends);
  bool may_have_landed = false;
  while (true) {
    Result<Response> reply = dynamo_->Call(request);
    if (reply) return reply;
    Error& error = reply.error();
    if (ConditionFailed(error)) return LostRace();
    if (IsTransient(error)) {
      may_have_landed |= effect == Effect::kWrite && error.code != ErrorCode::kUnreachable;
      if (env_->Now() < deadline && backoff.Wait()) continue;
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
  definition.table = table_;
  Backoff backoff(*env_, kMaxReadinessPolls);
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
  return Fail(ErrorCode::kResourceInUse, "DynamoDB table {} did not become ready", table_);
}

Result<std::vector<Row>> Client::ReadTogether(std::vector<Item> keys) {
  TransactGetItemsRequest request;
  std::vector<std::size_t> slots;
  for (const Item& key : keys) {
    const auto get = std::ranges::find(request.gets, key, &GetItemRequest::key);
    slots.push_back(static_cast<std::size_t>(get - request.gets.begin()));
    if (get == request.gets.end()) {
      request.gets.push_back({.table = std::string(table_), .key = key});
    }
  }
  const std::size_t asked = request.gets.size();
  GROWLER_ASSIGN_OR_RETURN(const TransactGetItemsResponse reply, Fetch(std::move(request)));
  if (reply.responses.size() != asked) {
    return Fail(ErrorCode::kRefused, "DynamoDB was asked for {} items and answered for {}", asked,
                reply.responses.size());
  }

  std::vector<Row> rows;
  rows.reserve(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    rows.push_back({std::move(keys[i]), reply.responses[slots[i]].item});
    GROWLER_RETURN_IF_ERROR(CheckVersioned(rows.back()));
  }
  return rows;
}

Result<Row> Client::Read(Item key) {
  GROWLER_ASSIGN_OR_RETURN(std::vector<Row> rows, ReadTogether({std::move(key)}));
  return std::move(rows.front());
}

Result<std::vector<Item>> Client::QueryAll(QueryRequest query) {
  query.table = table_;
  std::vector<Item> items;
  do {
    GROWLER_ASSIGN_OR_RETURN(Page page, Fetch(query));
    std::ranges::move(page.items, std::back_inserter(items));
    query.exclusive_start_key = std::move(page.last_evaluated_key);
  } while (query.exclusive_start_key);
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
    std::visit([&](auto& typed) { typed.table = table_; }, action);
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
  GROWLER_RETURN_IF_ERROR(AwaitMarkedChild(parent));
  actions.emplace_back(Insert(child.key, properties, *env_));
  actions.emplace_back(RecordMove(parent, &child, leaving, *env_));
  return Transact(std::move(actions));
}

Status Client::AwaitMarkedChild(const Row& parent) {
  if (std::optional<Item> key = MarkedChild(parent)) GROWLER_RETURN_IF_ERROR(Read(std::move(*key)));
  return {};
}

}  // namespace growler::catalog

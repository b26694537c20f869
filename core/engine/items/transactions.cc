// TransactGetItems and TransactWriteItems.

#include "core/engine/items/transactions.h"

#include <algorithm>

#include "core/base/check.h"
#include "core/engine/items/item_read.h"
#include "core/engine/items/item_write.h"
#include "core/engine/items/tokens.h"
#include "core/engine/planning/capacity.h"
#include "core/engine/planning/member_rules.h"
#include "core/engine/planning/operations.h"
#include "core/engine/storage/key_rules.h"
#include "core/model/item_rules.h"
#include "core/model/limits.h"

namespace growler::engine {
namespace {

Failure TooLarge() { return Invalid("Transaction request cannot be larger than 4 MB"); }

// The items of a transaction, and what stands in the way of each.
class Members {
 public:
  struct Member {
    TableRef table;
    std::string key;  // Empty if the action's key does not fit the table.
  };

  Status Add(TableRef table, std::string key) {
    GROWLER_CHECK(table && !key.empty());
    if (std::ranges::count(members_, key, &Member::key) > 0) {
      return Invalid("Transaction request cannot include multiple operations on one item");
    }
    members_.push_back({std::move(table), std::move(key)});
    reasons_.emplace_back();
    return {};
  }

  Status AddMisfit(Error error) {
    members_.emplace_back();
    reasons_.emplace_back();
    return Cancel(members_.size() - 1, std::move(error));
  }

  // Passes on an error that is no fault of the action, such as a failing disk.
  Status Cancel(std::size_t action, Error error) {
    const bool invalid = error.code == ErrorCode::kValidation;
    if (!invalid && error.code != ErrorCode::kConditionalCheckFailed)
      return Failure(std::move(error));
    GROWLER_CHECK(action < reasons_.size() && reasons_[action].message.empty());
    reasons_[action] = {invalid ? "ValidationError" : "ConditionalCheckFailed",
                        std::move(error.message), std::move(error.item)};
    cancelled_ = true;
    return {};
  }

  Status Verdict() { return cancelled_ ? TransactionCancelled(std::move(reasons_)) : Status(); }

  [[nodiscard]] const std::vector<Member>& all() const { return members_; }

 private:
  std::vector<Member> members_;
  std::vector<CancellationReason> reasons_;
  bool cancelled_ = false;
};

Result<std::vector<ItemWrite>> PrepareAll(const TransactWriteItemsRequest& request,
                                          const PlanContext& context) {
  std::vector<ItemWrite> writes;
  writes.reserve(request.actions.size());
  std::size_t bytes = 0;
  for (const TransactAction& action : request.actions) {
    GROWLER_ASSIGN_OR_RETURN(ItemWrite write, PrepareAction(action, context));
    bytes += SizeOf(*write.subject) +
             std::visit([](const auto& typed) { return SizeOf(typed.values); }, action);
    writes.push_back(std::move(write));
  }
  if (bytes > kMaxTransactionBytes) return TooLarge();
  return writes;
}

// A small update can write a large item, which only applying it shows.
Status CheckWrittenSize(const std::vector<ItemWrite>& writes, const ChangeSet& changes) {
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < writes.size(); ++i) {
    const std::optional<Item>& after = changes.items.at(i).after;
    if (after && writes[i].kind != ItemWrite::Kind::kCheck) bytes += SizeOf(*after);
  }
  if (bytes > kMaxTransactionBytes) return TooLarge();
  return {};
}

Result<Members> LocateAll(const std::vector<ItemWrite>& writes, const PlanContext& context) {
  Members members;
  for (const ItemWrite& write : writes) {
    GROWLER_ASSIGN_OR_RETURN(TableRef table, context.FindTable(write.table));
    if (Status shape = CheckShape(write, *table); !shape) {
      GROWLER_RETURN_IF_ERROR(members.AddMisfit(std::move(shape.error())));
      continue;
    }
    GROWLER_ASSIGN_OR_RETURN(std::string key, Locate(write, *table));
    GROWLER_RETURN_IF_ERROR(members.Add(std::move(table), std::move(key)));
  }
  return members;
}

Result<Members> LocateAll(const std::vector<GetItemRequest>& gets, const PlanContext& context) {
  Members members;
  for (const GetItemRequest& get : gets) {
    GROWLER_ASSIGN_OR_RETURN(TableRef table, context.FindTable(get.table));
    if (Status shape = CheckKeyShape({table.get()}, get.key); !shape) {
      GROWLER_RETURN_IF_ERROR(members.AddMisfit(std::move(shape.error())));
      continue;
    }
    GROWLER_ASSIGN_OR_RETURN(std::string key, LocateKey(*table, get.key));
    GROWLER_RETURN_IF_ERROR(members.Add(std::move(table), std::move(key)));
  }
  return members;
}

}  // namespace

PlanFor<TransactWriteItemsRequest> PlanOperation(const TransactWriteItemsRequest& request,
                                                 const PlanContext& context) {
  GROWLER_RETURN_IF_ERROR(CheckMembers(request));
  GROWLER_ASSIGN_OR_RETURN(std::vector<ItemWrite> writes, PrepareAll(request, context));
  return PlanWrites({std::move(writes), request.token, request.token ? DigestOf(request) : 0,
                     request.return_capacity, request.return_metrics},
                    context);
}

PlanFor<TransactWriteItemsRequest> PlanWrites(const WriteTransaction& transaction,
                                              const PlanContext& context) {
  const std::vector<ItemWrite>& writes = transaction.writes;
  GROWLER_ASSIGN_OR_RETURN(Members members, LocateAll(writes, context));

  GROWLER_CHECK(members.all().size() == writes.size());
  std::vector<std::string_view> locked;
  for (const Members::Member& member : members.all()) locked.emplace_back(member.key);
  if (transaction.token) locked.emplace_back(*transaction.token);
  context.Lock(locked);

  Planned<TransactWriteItemsResponse> plan;
  Meter meter(transaction.return_capacity, Meter::Tariff::kTransaction);
  std::optional<TokenUse> token;
  if (transaction.token) {
    GROWLER_ASSIGN_OR_RETURN(token,
                             TokenUse::Begin(*transaction.token, transaction.digest, context));
  }
  if (token && token->is_replay()) {
    for (std::size_t i = 0; i < writes.size(); ++i) {
      meter.Read(writes[i].table, nullptr, token->ChargedBytesOf(i), /*consistent=*/true);
    }
    plan.response.capacity = meter.TakeAll();
    return plan;
  }
  plan.changes.items.reserve(writes.size());
  for (std::size_t i = 0; i < writes.size(); ++i) {
    const auto& [table, key] = members.all()[i];
    if (key.empty()) continue;
    if (Result<AppliedWrite> applied = Apply(writes[i], table, key, context)) {
      meter.Write(writes[i].table, applied->change);
      if (writes[i].kind != ItemWrite::Kind::kCheck) {
        AddMetrics(context.storage, transaction.return_metrics, writes[i].table, *table,
                   *writes[i].subject, plan.response.metrics);
      }
      plan.changes.items.push_back(std::move(applied->change));
    } else {
      GROWLER_RETURN_IF_ERROR(members.Cancel(i, std::move(applied.error())));
    }
  }
  GROWLER_RETURN_IF_ERROR(members.Verdict());
  GROWLER_CHECK(plan.changes.items.size() == writes.size());
  GROWLER_RETURN_IF_ERROR(CheckWrittenSize(writes, plan.changes));
  if (token) plan.changes.token = token->Record(plan.changes.items);
  plan.response.capacity = meter.TakeAll();
  return plan;
}

PlanFor<TransactGetItemsRequest> PlanOperation(const TransactGetItemsRequest& request,
                                               const PlanContext& context) {
  GROWLER_RETURN_IF_ERROR(CheckMembers(request));
  std::vector<ItemRead> reads;
  for (const GetItemRequest& get : request.gets) {
    GROWLER_ASSIGN_OR_RETURN(reads.emplace_back(),
                             ItemRead::Prepare(get, context, Wording::kOlder));
  }
  GROWLER_ASSIGN_OR_RETURN(Members members, LocateAll(request.gets, context));
  GROWLER_RETURN_IF_ERROR(members.Verdict());

  GROWLER_CHECK(members.all().size() == reads.size());
  Planned<TransactGetItemsResponse> plan;
  Meter meter(request.return_capacity, Meter::Tariff::kTransaction);
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < reads.size(); ++i) {
    GROWLER_RETURN_IF_ERROR(reads[i].CheckSuits(*members.all()[i].table));
    GROWLER_ASSIGN_OR_RETURN(std::optional<Item> item, context.Load(members.all()[i].key));
    meter.Read(request.gets[i].table, item, /*consistent=*/true);
    reads[i].Project(item);
    // Unlike GetItem, this leaves out an item of which the projection finds nothing.
    if (item && item->empty()) item.reset();
    bytes += item ? SizeOf(*item) : 0;
    if (bytes > kMaxTransactionBytes) return TooLarge();
    plan.response.responses.push_back({std::move(item)});
  }
  plan.response.capacity = meter.TakeAll();
  return plan;
}

}  // namespace growler::engine

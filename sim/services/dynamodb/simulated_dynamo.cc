#include "sim/services/dynamodb/simulated_dynamo.h"

#include <algorithm>

#include "core/base/check.h"
#include "core/engine/planning/access.h"
#include "sim/services/dynamodb/batch_parts.h"
#include "sim/services/dynamodb/errors.h"
#include "sim/services/dynamodb/weak_reads.h"

namespace growler::sim {
namespace {

using engine::Plan;
using AccessKind = engine::Access::Kind;

constexpr std::size_t kMaxCancellations = 256;
constexpr std::chrono::minutes kTokenLifetime{10};

// Whether the request was well formed, and got as far as its items.
bool ReachedItems(const Plan& plan) {
  if (plan.reply) return true;
  const ErrorCode code = plan.reply.error().code;
  return code == ErrorCode::kConditionalCheckFailed || code == ErrorCode::kDuplicateItem ||
         code == ErrorCode::kTransactionCanceled;
}

bool CanBeSlow(const Request& request, const Plan& plan, AccessKind kind, const Ledger& ledger) {
  if (kind == AccessKind::kRead) return plan.reply && ReadsItemByItem(request, ledger);
  return kind == AccessKind::kWriteItems && ReachedItems(plan) && !ItemKeysIn(plan.reads).empty();
}

Delivery Instead(const Delivery& delivery, Failure error, Delivery::Kind kind) {
  return {.reply = std::move(error), .kind = kind, .wrote = delivery.wrote};
}

}  // namespace

Delivery Cloud::Send(ActorId sender, const Request& request) {
  if (std::optional<Delivery> intercepted = Intercept(request)) return std::move(*intercepted);
  if (std::optional<Delivery> refused = RefuseNewTable(request)) return std::move(*refused);
  return Serve(sender, request, Stage::kFirst);
}

Delivery Cloud::Land(ActorId sender, const Request& request) {
  return Serve(sender, request, Stage::kLanding);
}

Delivery Cloud::Finish(ActorId sender, Ticket ticket) {
  Result<SlowCall> call = ongoing_.End(ticket);
  if (!call) return {Failure(std::move(call.error()))};
  if (!call->verdict)
    return Serve(sender, call->request, Stage::kFinishing, call->history_position);
  Result<Response>& verdict = *call->verdict;
  if (!verdict) NoteCancellation(call->request, verdict.error());
  return {.reply = std::move(verdict), .wrote = call->wrote};
}

void Cloud::Settle(Time time) {
  constexpr std::size_t kMaxWritesKept = 256;
  ledger_.history().Forget(time, kMaxWritesKept);
  std::erase_if(new_tables_, [time](const NewTable& table) { return table.created_at < time; });
}

// What can befall a request before it does anything. A read that times out is only a slow read.
std::optional<Delivery> Cloud::Intercept(const Request& request) {
  if (!dice_.can_inject()) return std::nullopt;
  using enum Anomaly;
  const std::optional<Anomaly> anomaly =
      engine::AccessOf(request).kind == AccessKind::kRead
          ? dice_.Inject({kThrottled, kErrorUnapplied})
          : dice_.Inject({kThrottled, kErrorUnapplied, kLate, kDropped});
  if (!anomaly) return std::nullopt;
  if (anomaly == kThrottled) return Delivery{Throttled(request, dice_)};
  if (anomaly == kErrorUnapplied) return FailInternally(request);
  return Delivery{Silence(),
                  anomaly == kLate ? Delivery::Kind::kDelayed : Delivery::Kind::kAnswered};
}

// A valid batch can also report such a failure by handing back all its entries.
Delivery Cloud::FailInternally(const Request& request) {
  if (EntriesIn(request) == 0 || IsStatementBatch(request) || !ledger_.PlanNow(request).reply ||
      dice_.Detail(2) == 0) {
    return {ServerError()};
  }
  return ServePart(request, std::vector(EntriesIn(request), true));
}

std::optional<Delivery> Cloud::RefuseNewTable(const Request& request) {
  if (new_tables_.empty()) return std::nullopt;
  const engine::Access access = engine::AccessOf(request);
  const auto is_named = [&access](const NewTable& table) {
    return std::ranges::count(access.tables, table.name) > 0;
  };
  if (access.kind == AccessKind::kChangeTable || std::ranges::none_of(new_tables_, is_named)) {
    return std::nullopt;
  }
  dice_.NoteWrite(SchemaName());
  if (!dice_.Inject({Anomaly::kTableNotReady})) {
    std::erase_if(new_tables_, is_named);
    return std::nullopt;
  }
  if (std::holds_alternative<DescribeTableRequest>(request) && dice_.Detail(2) == 1) {
    Result<Response> reply = ledger_.PlanNow(request).reply;
    if (reply) std::get<DescribeTableResponse>(*reply).table.status = TableStatus::kCreating;
    return Delivery{std::move(reply)};
  }
  return Delivery{FailWith(ErrorCode::kResourceNotFound, "Requested resource not found")};
}

Delivery Cloud::Serve(ActorId sender, const Request& request, Stage stage, std::size_t since) {
  Plan plan = ledger_.PlanNow(request);
  if (std::optional<Delivery> repeated = RepeatCancellation(request, plan)) {
    return std::move(*repeated);
  }
  if (!ongoing_.empty()) {
    Result<Ongoing::Meeting> meeting = ongoing_.Meet(sender, request, plan.reads);
    if (!meeting) return {Failure(std::move(meeting.error()))};
    if (meeting->same_token) return {TransactionInProgress(), Delivery::Kind::kInDoubt};
    if (meeting->state_changed) plan = ledger_.PlanNow(request);
    // It may have become the replay of a token, which needs no item.
    std::erase_if(meeting->conflicts,
                  [&plan](const std::string& key) { return !plan.reads.Covers(key); });
    if (!meeting->conflicts.empty()) return TurnAway(request, plan, meeting->conflicts);
  }
  if (stage != Stage::kFinishing) return Mishandle(request, std::move(plan), stage);
  if (!ReadsItemByItem(request, ledger_)) return Commit(request, std::move(plan));
  const Lag lag = LagSince(since, request, plan.reads, ledger_.history());
  return {ledger_.PlanOn(lag.Choose(ledger_.storage(), dice_, /*must_lag=*/false), request).reply};
}

Delivery Cloud::TurnAway(const Request& request, const Plan& plan,
                         const std::vector<std::string>& held) {
  const std::vector<std::string> keys = ItemKeysIn(plan.reads);
  if (!std::holds_alternative<BatchWriteItemRequest>(request)) {
    return Commit(request, {Conflict(request, plan.reply, keys, held)});
  }
  if (!plan.reply) return {plan.reply};
  std::vector<bool> left;
  left.reserve(keys.size());
  for (const std::string& key : keys) left.push_back(std::ranges::count(held, key) > 0);
  return ServePart(request, left);
}

// What can befall a request that is being served. A lost reply to one that changes nothing is left
// out: sending it again is only a delay.
Delivery Cloud::Mishandle(const Request& request, Plan plan, Stage stage) {
  if (!dice_.can_inject()) return Commit(request, std::move(plan));
  using enum Anomaly;
  const AccessKind kind = engine::AccessOf(request).kind;
  std::vector<Anomaly> possible;
  std::optional<WeakRead> weak;
  if (dice_.Has(Fault::kSlowTransaction) && CanBeSlow(request, plan, kind, ledger_)) {
    possible.push_back(kSlowCall);
  }
  if (stage == Stage::kFirst) {
    if (kind == AccessKind::kRead) weak = StalenessOf(request, plan, ledger_);
    if (weak) possible.push_back(weak->anomaly);
    if (ChangesAnything(plan.changes)) {
      possible.push_back(kErrorApplied);
      possible.push_back(kLostReply);
    }
    if (plan.reply && EntriesIn(request) > 1) {
      possible.push_back(kUnprocessed);
      if (kind != AccessKind::kRead && !IsStatementBatch(request))
        possible.push_back(kUnprocessedApplied);
    }
  }

  const std::optional<Anomaly> anomaly = dice_.Inject(possible);
  if (anomaly == kSlowCall) return BeginSlowly(request, std::move(plan));
  if (anomaly == kUnprocessed) return ServePart(request, ChoosePart(EntriesIn(request), dice_));
  if (weak && anomaly == weak->anomaly) {
    const PastView past = weak->lag.Choose(ledger_.storage(), dice_, /*must_lag=*/true);
    return {ledger_.PlanOn(past, request).reply};
  }
  // A batch is no transaction, so a failure can cut it short.
  const bool cut_short = anomaly == kErrorApplied && EntriesIn(request) > 1 && dice_.Detail(2) == 1;
  Delivery delivery = cut_short ? ServePart(request, ChoosePart(EntriesIn(request), dice_))
                                : Commit(request, std::move(plan));
  if (anomaly == kErrorApplied) return Instead(delivery, ServerError(), Delivery::Kind::kInDoubt);
  if (anomaly == kLostReply) return Instead(delivery, Silence(), Delivery::Kind::kReplyLost);
  if (anomaly == kUnprocessedApplied && delivery.reply) {
    HandBack(Split(request, ChoosePart(EntriesIn(request), dice_)).left, *delivery.reply);
  }
  return delivery;
}

// A batch of writes is no transaction: some land now, and the rest when it finishes.
Delivery Cloud::BeginSlowly(const Request& request, Plan plan) {
  if (!std::holds_alternative<BatchWriteItemRequest>(request) || EntriesIn(request) < 2) {
    return {Silence(), Delivery::Kind::kOngoing, ongoing_.Begin(request, std::move(plan))};
  }
  const auto [first, rest] = Split(request, ChoosePart(EntriesIn(request), dice_));
  Delivery delivery = Commit(first, ledger_.PlanNow(first));
  if (!delivery.reply) return delivery;
  return {Silence(), Delivery::Kind::kOngoing, ongoing_.Begin(rest, ledger_.PlanNow(rest)),
          delivery.wrote};
}

Delivery Cloud::ServePart(const Request& request, const std::vector<bool>& left) {
  const BatchParts parts = Split(request, left);
  Delivery delivery = EntriesIn(parts.served) > 0
                          ? Commit(parts.served, ledger_.PlanNow(parts.served))
                          : Delivery{EmptyResponseTo(request)};
  if (delivery.reply) HandBack(parts.left, *delivery.reply);
  return delivery;
}

Delivery Cloud::Commit(const Request& request, Plan plan) {
  const bool wrote = ChangesAnything(plan.changes);
  const bool creates =
      plan.changes.table && !plan.changes.table->before && !plan.changes.table->after->backup;
  if (creates && dice_.Has(Fault::kStaleRead)) {
    new_tables_.push_back({plan.changes.table->after->name, ledger_.clock().Now()});
  }
  if (!plan.reply) NoteCancellation(request, plan.reply.error());
  if (Status status = ledger_.Commit(std::move(plan.changes)); !status) {
    return {Failure(std::move(status.error()))};
  }
  return {.reply = std::move(plan.reply), .wrote = wrote};
}

void Cloud::NoteCancellation(const Request& request, const Error& error) {
  const std::string* token = TokenOf(request);
  if (token == nullptr || error.reasons.empty() || !dice_.Has(Fault::kRememberedCancel)) return;
  dice_.NoteWrite(Unstored("token", *token));
  if (cancellations_.size() == kMaxCancellations) cancellations_.pop_back();
  cancellations_.push_front({*token, error, ledger_.clock().Now()});
}

std::optional<Delivery> Cloud::RepeatCancellation(const Request& request, const Plan& plan) {
  const std::string* token = TokenOf(request);
  if (token == nullptr || !dice_.Has(Fault::kRememberedCancel)) return std::nullopt;
  dice_.NoteWrite(Unstored("token", *token));
  const auto earlier = std::ranges::find(cancellations_, *token, &Cancellation::token);
  if (earlier == cancellations_.end()) return std::nullopt;
  // A request that is invalid, or the replay of a success, comes to no item.
  const bool fits = earlier->error.reasons.size() == ItemKeysIn(plan.reads).size() &&
                    ledger_.clock().Now() - earlier->at < kTokenLifetime;
  if (fits && dice_.Inject({Anomaly::kRememberedCancel})) return Delivery{Failure(earlier->error)};
  cancellations_.erase(earlier);
  return std::nullopt;
}

}  // namespace growler::sim

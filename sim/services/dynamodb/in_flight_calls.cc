#include "sim/services/dynamodb/in_flight_calls.h"

#include <algorithm>
#include <utility>

#include "core/base/check.h"
#include "core/engine/planning/access.h"
#include "core/engine/storage/key_layout.h"
#include "sim/services/dynamodb/batch_parts.h"

namespace growler::sim {
namespace {

constexpr const char* kConflictMessage = "Transaction is ongoing for the item";

bool IsTransaction(const Request& request) {
  return std::holds_alternative<TransactWriteItemsRequest>(request) ||
         std::holds_alternative<TransactGetItemsRequest>(request) ||
         std::holds_alternative<ExecuteTransactionRequest>(request);
}

}  // namespace

// One request, as it meets each slow call in turn.
class InFlightCalls::Encounter {
 public:
  Encounter(InFlightCalls& owner, ActorId sender, const Request& request,
            const engine::ReadSet& reads)
      : owner_(owner),
        injector_(owner.tracked_.injector()),
        sender_(sender),
        request_(request),
        reads_(reads),
        kind_(engine::AccessOf(request).kind) {}

  Result<Meeting> Run() && {
    for (SlowCall& call : owner_.calls_) {
      if (call.complete || !Meets(call)) continue;
      owner_.NoteChanged(call);
      if (call.verdict) {
        GROWLER_RETURN_IF_ERROR(MeetTransaction(call));
      } else if (IsTransaction(request_) && MayTurnAway(call)) {
        TurnAway(call);
      }
    }
    return std::move(meeting_);
  }

 private:
  using Kind = engine::Access::Kind;

  [[nodiscard]] bool SharesToken(const SlowCall& call) const {
    const std::string* mine = TokenOf(request_);
    const std::string* theirs = TokenOf(call.request);
    return mine != nullptr && theirs != nullptr && *mine == *theirs;
  }

  [[nodiscard]] bool Touches(const SlowCall::Hold& hold) const {
    return std::ranges::any_of(hold.stored_keys,
                               [this](const std::string& key) { return reads_.Covers(key); });
  }

  // A stream must not show a change before its item does.
  [[nodiscard]] bool SeesRecordsOf(const SlowCall& call) const {
    return call.stored && ReadsLog(reads_);
  }

  [[nodiscard]] bool Meets(const SlowCall& call) const {
    if (!call.verdict && !IsTransaction(request_)) return false;
    return kind_ == Kind::kChangeTable || SharesToken(call) || SeesRecordsOf(call) ||
           std::ranges::any_of(call.holds, [this](const auto& hold) { return Touches(hold); });
  }

  // A call that is in one sender's way twice has been slow twice. Otherwise a loop that retries
  // could be made to go on for ever, within any budget.
  bool MayTurnAway(const SlowCall& call) {
    if (std::ranges::count(call.turned_away, sender_) == 0) return true;
    if (!still_slow_) still_slow_ = injector_.Inject({Anomaly::kStillInFlight}).has_value();
    return *still_slow_;
  }

  void TurnAway(SlowCall& call) {
    for (const SlowCall::Hold& hold : call.holds) {
      if (Touches(hold)) meeting_.conflicts.push_back(hold.key);
    }
    if (std::ranges::count(call.turned_away, sender_) == 0) call.turned_away.push_back(sender_);
  }

  Status Await(SlowCall& transaction) {
    meeting_.state_changed = true;
    return owner_.Complete(transaction);
  }

  Status MeetTransaction(SlowCall& transaction) {
    if (SeesRecordsOf(transaction)) return Await(transaction);
    if (kind_ == Kind::kRead && !IsTransaction(request_)) return ReleaseSome(transaction);
    if (kind_ == Kind::kChangeTable || IsStatementBatch(request_)) return Await(transaction);
    if (std::holds_alternative<BatchWriteItemRequest>(request_)) {
      if (!injector_.Inject({Anomaly::kBatchConflict})) return Await(transaction);
      TurnAway(transaction);
      return {};
    }
    if (!MayTurnAway(transaction)) return Await(transaction);
    if (SharesToken(transaction)) {
      meeting_.same_token = true;
      transaction.turned_away.push_back(sender_);
      return {};
    }
    GROWLER_RETURN_IF_ERROR(ReleaseSome(transaction));
    if (!Meets(transaction)) return {};
    TurnAway(transaction);
    // Neither waits for the other's items, so two write transactions can both be cancelled.
    if (IsTransaction(request_) && kind_ != Kind::kRead && !transaction.decided &&
        injector_.Detail(2) == 1) {
      Cancel(transaction);
    }
    return {};
  }

  // Asks, of each item that the request comes to, whether the transaction is done with it.
  Status ReleaseSome(SlowCall& transaction) {
    for (std::size_t i = 0; i < transaction.holds.size();) {
      const SlowCall::Hold& hold = transaction.holds[i];
      if (hold.change && Touches(hold) && injector_.Detail(2) == 1) {
        meeting_.state_changed = true;
        GROWLER_RETURN_IF_ERROR(owner_.Release(transaction, i));
      } else {
        ++i;
      }
    }
    return {};
  }

  void Cancel(SlowCall& transaction) const {
    GROWLER_CHECK(transaction.verdict && !transaction.wrote && !transaction.stored);
    transaction.verdict = Conflict(transaction.request, *transaction.verdict, transaction.item_keys,
                                   meeting_.conflicts);
    transaction.decided = true;
    transaction.token_record.reset();
    for (SlowCall::Hold& hold : transaction.holds) hold.change.reset();
  }

  InFlightCalls& owner_;
  FaultInjector& injector_;
  ActorId sender_;
  const Request& request_;
  const engine::ReadSet& reads_;
  Kind kind_;
  Meeting meeting_;
  std::optional<bool> still_slow_;
};

Ticket InFlightCalls::Begin(const Request& request, engine::Plan plan) {
  SlowCall& call = calls_.emplace_back();
  call.ticket = next_ticket_++;
  call.request = request;
  call.history_position = tracked_.history().end();
  if (engine::AccessOf(request).kind == engine::Access::Kind::kRead) return call.ticket;

  call.item_keys = ItemKeysIn(plan.reads);
  call.names = plan.reads.keys;
  for (const std::string& key : call.item_keys) call.holds.push_back({key, std::nullopt, {key}});
  if (IsTransaction(request)) {
    GROWLER_CHECK(plan.changes.items.empty() || plan.changes.items.size() == call.holds.size());
    call.decided = !plan.reply;
    call.verdict = std::move(plan.reply);
    call.token_record = std::move(plan.changes.token);
    for (std::size_t i = 0; i < plan.changes.items.size(); ++i) {
      SlowCall::Hold& hold = call.holds.at(i);
      GROWLER_CHECK(hold.key == plan.changes.items[i].key);
      hold.stored_keys = KeysWrittenBy(plan.changes.items[i]);
      hold.change = std::move(plan.changes.items[i]);
      call.names.insert(call.names.end(), hold.stored_keys.begin(), hold.stored_keys.end());
    }
  }
  NoteChanged(call);
  return call.ticket;
}

Result<InFlightCalls::Meeting> InFlightCalls::Meet(ActorId sender, const Request& request,
                                                   const engine::ReadSet& reads) {
  return Encounter(*this, sender, request, reads).Run();
}

Result<SlowCall> InFlightCalls::End(Ticket ticket) {
  const auto found = std::ranges::find(calls_, ticket, &SlowCall::ticket);
  GROWLER_CHECK(found != calls_.end());
  SlowCall call = std::move(*found);
  calls_.erase(found);
  NoteChanged(call);
  if (call.verdict) GROWLER_RETURN_IF_ERROR(Complete(call));
  return call;
}

bool InFlightCalls::half_applied() const {
  return std::ranges::any_of(calls_,
                             [](const SlowCall& call) { return call.wrote && !call.complete; });
}

Status InFlightCalls::Apply(SlowCall& transaction, engine::ChangeSet changes) {
  transaction.decided = true;
  transaction.wrote |= ChangesAnything(changes);
  Status status = tracked_.Commit(std::move(changes));
  if (!status) {  // Another's request may have set this off, and the sender must hear of it too.
    transaction.verdict = Failure(status.error());
    transaction.holds.clear();
    transaction.token_record.reset();
  }
  return status;
}

Status InFlightCalls::Release(SlowCall& transaction, std::size_t hold_index) {
  GROWLER_CHECK(!transaction.complete && hold_index < transaction.holds.size());
  if (store_whole_ && !transaction.stored) GROWLER_RETURN_IF_ERROR(StoreWhole(transaction));
  const auto place = transaction.holds.begin() + static_cast<std::ptrdiff_t>(hold_index);
  SlowCall::Hold hold = std::move(*place);
  transaction.holds.erase(place);
  GROWLER_CHECK(hold.change.has_value());
  if (!transaction.stored) return Apply(transaction, {.items = {std::move(*hold.change)}});
  tracked_.Reveal(hold.stored_keys);
  return {};
}

Status InFlightCalls::StoreWhole(SlowCall& transaction) {
  GROWLER_CHECK(!transaction.stored && !transaction.wrote);
  engine::ChangeSet changes{.token = std::exchange(transaction.token_record, std::nullopt)};
  for (const SlowCall::Hold& hold : transaction.holds) {
    if (hold.change) changes.items.push_back(*hold.change);
  }
  GROWLER_RETURN_IF_ERROR(Apply(transaction, changes));
  transaction.stored = true;
  for (engine::ItemChange& change : changes.items) tracked_.Hide(std::move(change));
  return {};
}

// In one write, so that a failing disk or a killed server cannot tear it.
Status InFlightCalls::Complete(SlowCall& transaction) {
  GROWLER_CHECK(transaction.verdict.has_value());
  transaction.complete = true;
  engine::ChangeSet changes{.token = std::exchange(transaction.token_record, std::nullopt)};
  for (SlowCall::Hold& hold : std::exchange(transaction.holds, {})) {
    if (transaction.stored) {
      tracked_.Reveal(hold.stored_keys);
    } else if (hold.change) {
      changes.items.push_back(std::move(*hold.change));
    }
  }
  return Apply(transaction, std::move(changes));
}

void InFlightCalls::NoteChanged(const SlowCall& call) {
  for (const std::string& name : call.names) tracked_.footprints().NoteWrite(name);
  tracked_.footprints().NoteRead(SchemaName());
}

const std::string* TokenOf(const Request& request) {
  if (const auto* statements = std::get_if<ExecuteTransactionRequest>(&request)) {
    const bool writes = engine::AccessOf(request).kind != engine::Access::Kind::kRead;
    return writes && statements->token ? &*statements->token : nullptr;
  }
  const auto* transaction = std::get_if<TransactWriteItemsRequest>(&request);
  return transaction != nullptr && transaction->token ? &*transaction->token : nullptr;
}

std::vector<std::string> ItemKeysIn(const engine::ReadSet& reads) {
  std::vector<std::string> keys;
  std::ranges::copy_if(reads.keys, std::back_inserter(keys), [](const std::string& key) {
    return engine::KindOf(key) == engine::RecordKind::kItem;
  });
  return keys;
}

Failure Conflict(const Request& request, const Result<Response>& planned,
                 const std::vector<std::string>& item_keys, const std::vector<std::string>& held) {
  if (!IsTransaction(request)) return FailWith(ErrorCode::kTransactionConflict, kConflictMessage);
  std::vector<CancellationReason> reasons;
  if (!planned) reasons = planned.error().reasons;
  // An action whose key does not fit its table has no item, and a transaction that is too large
  // stops short of some. The two lists then do not line up.
  if (!planned && reasons.size() != item_keys.size()) return Failure(planned.error());
  reasons.resize(item_keys.size());
  for (std::size_t i = 0; i < item_keys.size(); ++i) {
    if (std::ranges::count(held, item_keys[i]) > 0) {
      reasons[i] = {"TransactionConflict", kConflictMessage};
    }
  }
  return TransactionCancelled(std::move(reasons));
}

}  // namespace growler::sim

// bank_client URL ROUNDS [eventual]: threads move money on a server, and each round's history must
// be linearizable. The table "bank", with the number key "id", must exist. With "eventual", single
// reads do not ask for consistency.

#include <array>
#include <atomic>
#include <barrier>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "core/base/split_mix.h"
#include "growler/remote.h"
#include "sim/workloads/catalog/linearizability.h"

namespace growler {
namespace {

constexpr int kAccounts = 4;
constexpr int kTellers = 4;
constexpr int kCallsPerRound = 25;

struct Bank {
  using State = std::array<std::int64_t, kAccounts>;
  enum class Kind : std::uint8_t { kTransfer, kDeposit, kRead, kReadAll };

  struct Event {
    Kind kind = Kind::kRead;
    int account = 0;
    int payee = 0;
    std::int64_t amount = 0;
    bool refused = false;  // A transfer, for lack of funds.
    State seen{};
  };

  static bool Allows(const State& state, const Event& event) {
    const std::int64_t balance = state.at(event.account);
    if (event.kind == Kind::kTransfer) return event.refused == (balance < event.amount);
    if (event.kind == Kind::kReadAll) return event.seen == state;
    return event.seen.at(event.account) ==
           balance + (event.kind == Kind::kDeposit ? event.amount : 0);
  }

  static bool Observes(const Event& event) {
    return event.refused || event.kind == Kind::kRead || event.kind == Kind::kReadAll;
  }

  static State After(State state, const Event& event) {
    if (event.kind == Kind::kTransfer) state.at(event.account) -= event.amount;
    state.at(event.kind == Kind::kTransfer ? event.payee : event.account) += event.amount;
    return state;
  }
};

using BankHistory = std::vector<sim::Timed<Bank::Event>>;

template <typename T>
T OrExit(Result<T> result) {
  if (result) return std::move(*result);
  fmt::print(stderr, "{}\n", result.error().message);
  std::_Exit(2);
}

Item AccountKey(int account) { return {{"id", Decimal(account)}}; }

// A stale read may be from before the account was opened. No history allows a balance of -1.
std::int64_t BalanceIn(const std::optional<Item>& item) {
  return item ? item->Find<Decimal>("balance")->ToInt64().value() : -1;
}

UpdateItemRequest Credit(int account, std::int64_t amount) {
  return {.table = "bank",
          .key = AccountKey(account),
          .update = "SET balance = balance + :amount",
          .values = {{":amount", Decimal(amount)}}};
}

void Perform(Dynamo& db, bool consistent, Bank::Event& event) {
  std::int64_t& seen = event.seen.at(event.account);
  if (event.kind == Bank::Kind::kTransfer) {
    UpdateItemRequest debit = Credit(event.account, event.amount);
    debit.update = "SET balance = balance - :amount";
    debit.condition = "balance >= :amount";
    const auto moved = db.TransactWriteItems({{debit, Credit(event.payee, event.amount)}});
    event.refused = !moved && !moved.error().reasons.empty() &&
                    moved.error().reasons[0].code == "ConditionalCheckFailed";
    if (!event.refused) OrExit(moved);
  } else if (event.kind == Bank::Kind::kDeposit) {
    UpdateItemRequest deposit = Credit(event.account, event.amount);
    deposit.return_values = ReturnValues::kAllNew;
    seen = BalanceIn(OrExit(db.UpdateItem(deposit)).attributes);
  } else if (event.kind == Bank::Kind::kRead) {
    seen = BalanceIn(OrExit(db.GetItem({.table = "bank",
                                        .key = AccountKey(event.account),
                                        .consistent_read = consistent}))
                         .item);
  } else {
    TransactGetItemsRequest all;
    for (int account = 0; account < kAccounts; ++account)
      all.gets.push_back({"bank", AccountKey(account)});
    const auto responses = OrExit(db.TransactGetItems(all)).responses;
    for (int account = 0; account < kAccounts; ++account)
      event.seen.at(account) = BalanceIn(responses.at(account).item);
  }
}

BankHistory RunRound(Dynamo& db, bool consistent, int round) {
  BankHistory history(std::size_t{kTellers} * kCallsPerRound);
  std::atomic<std::size_t> clock = 0;
  std::barrier start(kTellers);
  std::vector<std::jthread> tellers;
  tellers.reserve(kTellers);
  for (int teller = 0; teller < kTellers; ++teller) {
    tellers.emplace_back([&, teller] {
      SplitMix random(round * kTellers + teller);
      const auto below = [&](int bound) { return static_cast<int>(random.Below(bound)); };
      start.arrive_and_wait();
      for (int call = 0; call < kCallsPerRound; ++call) {
        auto& [event, begin, end] = history[call * kTellers + teller];
        event = {.kind = static_cast<Bank::Kind>(std::max(0, below(6) - 2)),
                 .account = below(kAccounts)};
        event.payee = (event.account + 1 + below(kAccounts - 1)) % kAccounts;
        event.amount = 1 + below(event.kind == Bank::Kind::kDeposit ? 3 : 90);
        begin = ++clock;
        Perform(db, consistent, event);
        end = ++clock;
      }
    });
  }
  tellers.clear();
  return history;
}

int RunBank(const std::string& url, int rounds, bool consistent) {
  const std::unique_ptr<Dynamo> db = OrExit(Connect(url));
  int overlapped = 0;
  int refused = 0;
  for (int round = 0; round < rounds; ++round) {
    Bank::State opening{};
    for (int account = 0; account < kAccounts; ++account) {
      opening.at(account) = 100;
      OrExit(db->PutItem({"bank", {{"id", Decimal(account)}, {"balance", Decimal(100)}}}));
    }
    const BankHistory history = RunRound(*db, consistent, round);
    if (const auto found = sim::Linearize<Bank>(opening, history); !found.legal()) {
      fmt::print("round {} is not linearizable: call {} fits nowhere\n", round, *found.stuck);
      return 1;
    }
    for (const auto& [event, begin, end] : history) {
      overlapped += *end > begin + 1 ? 1 : 0;
      refused += event.refused ? 1 : 0;
    }
  }
  fmt::print("{{\"calls\": {}, \"overlapped\": {}, \"refused\": {}}}\n",
             rounds * kTellers * kCallsPerRound, overlapped, refused);
  return 0;
}

}  // namespace
}  // namespace growler

int main(int argc, char** argv) {
  return argc < 3 ? 2 : growler::RunBank(argv[1], std::stoi(argv[2]), /*consistent=*/argc == 3);
}

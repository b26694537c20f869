// Mistakes in what the catalog writes, and in what order.
#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "core/base/check.h"
#include "core/base/parse_number.h"
#include "sim/workloads/catalog/mutation.h"

namespace growler::sim {
namespace {

bool DeletesTable(const TransactAction& action) {
  const auto* remove = std::get_if<DeleteItemRequest>(&action);
  return remove != nullptr && IsTable(remove->key);
}

bool IsRename(const Actions& actions) {
  return std::ranges::any_of(actions, PutsTable) && std::ranges::any_of(actions, DeletesTable);
}

void SkipVersionCheck(Request& request) {
  if (auto* commit = std::get_if<UpdateItemRequest>(&request)) {
    ReplaceCondition(*commit, "attribute_exists(v)");
  }
}

// `make` is given the time of the write, and the version that it replaces if there is one.
void Reversion(Request& request, std::string (*make)(const Value& time, const std::string* old)) {
  const auto swap = [make](Item& values) {
    if (values.Find(":uv") == nullptr) return;
    values.Set(":uv", make(*values.Find(":uat"), values.Find<std::string>(":v")));
  };
  if (auto* commit = std::get_if<UpdateItemRequest>(&request)) {
    swap(commit->values);
  } else if (auto* transaction = std::get_if<TransactWriteItemsRequest>(&request)) {
    for (TransactAction& action : transaction->actions) {
      if (auto* update = std::get_if<UpdateItemRequest>(&action)) swap(update->values);
      if (auto* put = std::get_if<PutItemRequest>(&action)) {
        put->item.Set("v",
                      make(*put->item.Find("updated_at"), put->values.Find<std::string>(":v")));
      }
    }
  }
}

void UseTimeAsVersion(Request& request) {
  Reversion(request, [](const Value& time, const std::string* /*old*/) { return ToString(time); });
}

void CountVersions(Request& request) {
  Reversion(request, [](const Value& /*time*/, const std::string* old) {
    return std::to_string(old != nullptr ? ParseNumber<int>(*old).value() + 1 : 1);
  });
}

void CreateBlindly(Actions& actions) {
  if (IsRename(actions) || std::ranges::none_of(actions, PutsTable)) return;
  for (TransactAction& action : actions) {
    if (auto* parent = std::get_if<UpdateItemRequest>(&action)) {
      ReplaceCondition(*parent, "attribute_exists(v)");
    } else {
      ReplaceCondition(std::get<PutItemRequest>(action), std::nullopt);
    }
  }
}

void RenameUnchecked(Actions& actions) {
  if (!IsRename(actions)) return;
  ReplaceCondition(std::get<DeleteItemRequest>(*std::ranges::find_if(actions, DeletesTable)),
                   "attribute_exists(v)");
}

void IgnoreEpoch(Actions& actions) {
  auto* remove = std::get_if<DeleteItemRequest>(&actions.front());
  if (remove != nullptr && !IsTable(remove->key)) ReplaceCondition(*remove, "v = :v");
}

// The SDK then makes one up for each call.
void DropToken(Request& request) {
  if (auto* transaction = std::get_if<TransactWriteItemsRequest>(&request))
    transaction->token.reset();
}

class SplitRename final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  Result<Response> Call(const Request& request) override {
    const auto* transaction = std::get_if<TransactWriteItemsRequest>(&request);
    if (transaction == nullptr || !IsRename(transaction->actions)) return Mutation::Call(request);
    TransactWriteItemsRequest put = *transaction;
    const auto removal = std::ranges::find_if(put.actions, DeletesTable);
    const DeleteItemRequest remove = std::get<DeleteItemRequest>(*removal);
    put.actions.erase(removal);
    GROWLER_ASSIGN_OR_RETURN(Response response, Mutation::Call(put));
    GROWLER_RETURN_IF_ERROR(Mutation::Call(remove));
    return response;
  }
};

class PointerFirst final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  Status Create(std::string_view url, std::string_view contents) override {
    unwritten_.emplace_back(url, contents);
    return {};
  }

  Result<Response> Call(const Request& request) override {
    GROWLER_ASSIGN_OR_RETURN(Response response, Mutation::Call(request));
    if (!IsWrite(request)) return response;
    for (const auto& [url, contents] : std::exchange(unwritten_, {})) {
      GROWLER_RETURN_IF_ERROR(Mutation::Create(url, contents));
    }
    return response;
  }

  std::vector<std::pair<std::string, std::string>> unwritten_;
};

class LockWithoutLease final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  Result<Response> Call(const Request& request) override {
    constexpr std::string_view kLock = "memory://warehouse/commit.lock";
    if (!IsCommit(request)) return Mutation::Call(request);
    for (Status locked = Create(kLock, ""); !locked; locked = Create(kLock, "")) {
      if (locked.error().code != ErrorCode::kFileExists) return Failure(locked.error());
      env().Sleep(Duration(100));
    }
    Result<Response> reply = Mutation::Call(request);
    std::ignore = Delete(kLock);
    return reply;
  }
};

constexpr auto kWriteMutants = std::to_array<Mutant>({
    {"no-version-check", "a commit asks only that the table exists",
     Mutate<Editing<SkipVersionCheck>>},
    {"timestamp-version", "the version is the millisecond, not a UUID",
     Mutate<Editing<UseTimeAsVersion>>},
    {"counter-version", "the version counts from 1, also in a table made again",
     Mutate<Editing<CountVersions>>},
    {"split-rename", "a rename is a put, and then a delete", Mutate<SplitRename>},
    {"rename-unchecked", "a rename asks only that its source exists",
     Mutate<Editing<InTransactions<RenameUnchecked>>>},
    {"blind-create", "a create reads that the name is free, and then just puts",
     Mutate<Editing<InTransactions<CreateBlindly>>>},
    {"no-epoch", "a namespace is dropped if it was empty a moment ago",
     Mutate<Editing<InTransactions<IgnoreEpoch>>>},
    {"new-token", "a transaction gets a new token each time it is sent",
     Mutate<Editing<DropToken>>},
    {"pointer-first", "the metadata file is written after the pointer", Mutate<PointerFirst>},
    {"lock-without-lease", "commits hold a lock that never expires", Mutate<LockWithoutLease>},
});

}  // namespace

std::span<const Mutant> MutantsOfWrites() { return kWriteMutants; }

}  // namespace growler::sim

// Mistakes in REST commits, staged creates, transactions and views.
#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "core/base/check.h"
#include "sim/workloads/catalog/marks.h"
#include "sim/workloads/catalog/mutation.h"

namespace growler::sim {
namespace {

bool IsView(const Item& item) { return item.Find("view_identifier") != nullptr; }

bool SwapsTable(const TransactAction& action) {
  const auto* update = std::get_if<UpdateItemRequest>(&action);
  return update != nullptr && IsTable(update->key);
}

bool PutsView(const TransactAction& action) {
  const auto* put = std::get_if<PutItemRequest>(&action);
  return put != nullptr && IsView(put->item);
}

class RebaseSkipped final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  Status Create(std::string_view url, std::string_view contents) override {
    // Only another try at a commit whose file was discarded has all of that file's marks.
    const bool again = std::exchange(discarded_, false) &&
                       std::ranges::includes(MarksInJson(contents), MarksInJson(last_));
    if (!again) last_ = contents;
    return Mutation::Create(url, last_);
  }

  Status Delete(std::string_view url) override {
    discarded_ = swapped_;
    return Mutation::Delete(url);
  }

  Result<Response> Call(const Request& request) override {
    if (IsWrite(request)) swapped_ = IsCommit(request);
    return Mutation::Call(request);
  }

  std::string last_;
  bool swapped_ = false;  // Whether the last write was a commit to one table.
  bool discarded_ = false;
};

class StagedOverwrite final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  // Only a staged create finds a name free in a namespace, and then asks again at once.
  Result<Response> Call(const Request& request) override {
    const auto* read = std::get_if<TransactGetItemsRequest>(&request);
    const std::optional<Item> staged = std::exchange(vacancy_, std::nullopt);
    if (read == nullptr) return Mutation::Call(blind_ ? Unconditional(request) : request);
    GROWLER_ASSIGN_OR_RETURN(Response response, Mutation::Call(request));
    auto& found = std::get<TransactGetItemsResponse>(response).responses;
    if (found.size() != 3 || !IsTable(read->gets[0].key) || !found[2].item) return response;
    blind_ = staged == read->gets[0].key;
    if (blind_) {
      found[0].item.reset();
    } else if (!found[0].item && !found[1].item) {
      vacancy_ = read->gets[0].key;
    }
    return response;
  }

  static Request Unconditional(Request request) {
    InTransactions<PutTableAnyway>(request);
    return request;
  }

  static void PutTableAnyway(Actions& actions) {
    const auto put = std::ranges::find_if(actions, PutsTable);
    if (put != actions.end()) ReplaceCondition(std::get<PutItemRequest>(*put), std::nullopt);
  }

  std::optional<Item> vacancy_;  // The key that the last call found free.
  bool blind_ = false;
};

class SplitTransaction final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  Result<Response> Call(const Request& request) override {
    const auto* whole = std::get_if<TransactWriteItemsRequest>(&request);
    if (whole == nullptr || std::ranges::count_if(whole->actions, SwapsTable) != 2) {
      return Mutation::Call(request);
    }
    TransactWriteItemsRequest part = *whole;
    part.actions = {whole->actions.front()};
    GROWLER_RETURN_IF_ERROR(Mutation::Call(part));
    part.actions = {whole->actions.back()};
    if (part.token) std::ranges::reverse(*part.token);
    return Mutation::Call(part);
  }
};

void CheckOnlyFirstTable(Actions& actions) {
  if (std::ranges::count_if(actions, SwapsTable) != 2) return;
  ReplaceCondition(std::get<UpdateItemRequest>(actions.back()), "attribute_exists(v)");
}

void DropGuards(Actions& actions) {
  if (std::ranges::none_of(actions, SwapsTable)) return;
  std::erase_if(actions, std::not_fn(SwapsTable));
}

void ReplaceViewUnchecked(Actions& actions) {
  auto* update = std::get_if<UpdateItemRequest>(&actions.front());
  if (update != nullptr && IsView(update->key)) ReplaceCondition(*update, "attribute_exists(v)");
}

void LeaveNamespaceAlone(Actions& actions) {
  if (std::ranges::none_of(actions, PutsView)) return;
  std::erase_if(actions, [](const TransactAction& action) {
    return std::holds_alternative<UpdateItemRequest>(action);
  });
}

class ViewsUnseen final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  Result<Response> Call(const Request& request) override {
    GROWLER_ASSIGN_OR_RETURN(Response response, Mutation::Call(request));
    const auto* read = std::get_if<TransactGetItemsRequest>(&request);
    if (read == nullptr) return response;
    for (GetItemResponse& found : std::get<TransactGetItemsResponse>(response).responses) {
      if (!found.item || !IsView(*found.item)) continue;
      const auto is_namesake = [&found](const GetItemRequest& get) {
        return IsTable(get.key) &&
               *get.key.Find("identifier") == *found.item->Find("view_identifier");
      };
      if (std::ranges::any_of(read->gets, is_namesake)) found.item.reset();
    }
    return response;
  }
};

class ViewsUncounted final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  // Dropping a namespace looks for views right after a scan that found nothing.
  Result<Response> Call(const Request& request) override {
    GROWLER_ASSIGN_OR_RETURN(Response response, Mutation::Call(request));
    const bool dropping = std::exchange(scanned_, std::holds_alternative<ScanRequest>(request));
    if (dropping && std::holds_alternative<QueryRequest>(request)) {
      return Response(QueryRequest::Response{});
    }
    return response;
  }

  bool scanned_ = false;
};

constexpr auto kRestMutants = std::to_array<Mutant>({
    {"rebase-skipped", "a REST commit that lost a race tries again with the same metadata",
     Mutate<RebaseSkipped>},
    {"staged-overwrite", "a staged create trusts that no table has taken its name since",
     Mutate<StagedOverwrite>},
    {"split-transaction", "a transaction commits to one table, and then to the next",
     Mutate<SplitTransaction>},
    {"transaction-unchecked", "a transaction checks the version of its first table only",
     Mutate<Editing<InTransactions<CheckOnlyFirstTable>>>},
    {"write-skew", "a transaction leaves out a table that it requires but does not change",
     Mutate<Editing<InTransactions<DropGuards>>>},
    {"view-unchecked", "replacing a view asks only that it exists",
     Mutate<Editing<InTransactions<ReplaceViewUnchecked>>>},
    {"view-no-epoch", "a view enters a namespace without changing its epoch",
     Mutate<Editing<InTransactions<LeaveNamespaceAlone>>>},
    {"views-unseen", "a name is free if no table has it", Mutate<ViewsUnseen>},
    {"views-uncounted", "a namespace that holds only views is empty", Mutate<ViewsUncounted>},
});

}  // namespace

std::span<const Mutant> MutantsOfRest() { return kRestMutants; }

}  // namespace growler::sim

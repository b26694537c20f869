// Mistakes in how the catalog reads, and in what it makes of errors.
#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>
#include <variant>

#include "core/base/check.h"
#include "sim/workloads/catalog/mutation.h"

namespace growler::sim {
namespace {

// Null unless the request reads one table and nothing else.
const GetItemRequest* LoneTableRead(const Request& request) {
  const auto* read = std::get_if<TransactGetItemsRequest>(&request);
  const bool lone = read != nullptr && read->gets.size() == 1 && IsTable(read->gets[0].key);
  return lone ? read->gets.data() : nullptr;
}

// A load from the cache conflicts with no write, so only real-time order shows that it is stale.
class CachedLoad final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  Result<Response> Call(const Request& request) override {
    if (IsWrite(request)) cache_.clear();
    const GetItemRequest* get = LoneTableRead(request);
    if (get == nullptr) return Mutation::Call(request);
    const std::string key = ToString(get->key);
    if (const auto cached = cache_.find(key); cached != cache_.end()) return cached->second;
    GROWLER_ASSIGN_OR_RETURN(Response response, Mutation::Call(request));
    return cache_[key] = std::move(response);
  }

  std::map<std::string, Response> cache_;
};

class StaleLoad final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  Result<Response> Call(const Request& request) override {
    const GetItemRequest* get = LoneTableRead(request);
    if (get == nullptr) return Mutation::Call(request);
    GROWLER_ASSIGN_OR_RETURN(GetItemResponse found, GetItem(*get));
    return Response(TransactGetItemsResponse{{std::move(found)}});
  }
};

class PlainLoads final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  Result<Response> Call(const Request& request) override {
    const auto* read = std::get_if<TransactGetItemsRequest>(&request);
    if (read == nullptr) return Mutation::Call(request);
    TransactGetItemsResponse response;
    for (GetItemRequest get : read->gets) {
      get.consistent_read = true;
      GROWLER_ASSIGN_OR_RETURN(response.responses.emplace_back(), GetItem(std::move(get)));
    }
    return Response(std::move(response));
  }
};

class IndexEmptiness final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  Result<Response> Call(const Request& request) override {
    const auto* scan = std::get_if<ScanRequest>(&request);
    if (scan == nullptr) return Mutation::Call(request);
    ScanRequest weak = *scan;
    weak.index = "namespace-identifier";
    weak.consistent_read = false;
    return Mutation::Call(weak);
  }
};

class NoMarker final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  Result<Response> Call(const Request& request) override {
    GROWLER_ASSIGN_OR_RETURN(Response response, Mutation::Call(request));
    if (auto* read = std::get_if<TransactGetItemsResponse>(&response)) {
      for (GetItemResponse& found : read->responses) {
        if (found.item) found.item->Erase("marker");
      }
    }
    return response;
  }
};

// Iceberg's issue 7151. A commit that the SDK resent fails its own condition, is taken to have
// lost, and deletes the metadata file that it has just made current.
class SelfConflict final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  Result<Response> Call(const Request& request) override {
    if (!IsCommit(request)) return Mutation::Call(request);
    UpdateItemRequest commit = std::get<UpdateItemRequest>(request);
    commit.return_on_failure = ReturnOnFailure::kAllOld;
    Result<Response> reply = Mutation::Call(commit);
    if (reply || reply.error().code != ErrorCode::kConditionalCheckFailed) return reply;
    const std::optional<Item>& now = reply.error().item;
    if (!now || *now->Find("p.metadata_location") == *commit.values.Find(":previous")) return reply;
    return FailWith(ErrorCode::kCommitFailed, "Another commit got in first");
  }
};

// Takes some errors of a write for proof that no copy of it landed, as a failed condition would be.
template <bool (*Misleads)(const Error&)>
class TakenForFailure final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  Result<Response> Call(const Request& request) override {
    Result<Response> reply = Mutation::Call(request);
    if (reply || !IsWrite(request) || !Misleads(reply.error())) return reply;
    return FailWith(ErrorCode::kConditionalCheckFailed, "It did not land");
  }
};

bool IsInDoubt(const Error& error) { return error.outcome_unknown(); }

bool IsThrottle(const Error& error) {
  return error.code == ErrorCode::kThrottling ||
         std::ranges::count(error.reasons, "ThrottlingError", &CancellationReason::code) > 0;
}

constexpr auto kReadMutants = std::to_array<Mutant>({
    {"cached-load", "a client reuses a table that it loaded, until it next writes",
     Mutate<CachedLoad>},
    {"stale-load", "a table is loaded with an eventually consistent read", Mutate<StaleLoad>},
    {"plain-loads", "rows are read with GetItem, not in a transaction", Mutate<PlainLoads>},
    {"index-emptiness", "the index decides whether a namespace is empty", Mutate<IndexEmptiness>},
    {"no-marker", "dropping a namespace does not wait for a half-applied create", Mutate<NoMarker>},
    {"self-conflict", "a resent commit loses to itself, and deletes its file (Iceberg issue 7151)",
     Mutate<SelfConflict>},
    {"error-means-failed", "a 500 or a time-out is taken to mean that nothing was written",
     Mutate<TakenForFailure<IsInDoubt>>},
    {"throttle-means-failed", "a throttle is taken to mean that no earlier copy landed",
     Mutate<TakenForFailure<IsThrottle>>},
});

}  // namespace

std::span<const Mutant> MutantsOfReadsAndErrors() { return kReadMutants; }

}  // namespace growler::sim

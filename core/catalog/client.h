#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/check.h"
#include "core/base/retry.h"
#include "core/catalog/catalog_context.h"
#include "core/catalog/rows.h"

namespace growler::catalog {

// The error that tells RetryRaces to read and decide again.
Failure LostRace();

// Runs `attempt` until it does not lose a race.
template <typename Attempt>
auto RetryRaces(Env& env, const Attempt& attempt) -> decltype(attempt()) {
  constexpr int kMaxRaces = 40;
  Backoff backoff(env, {.max_tries = kMaxRaces});
  do {
    auto result = attempt();
    if (result || result.error().code != ErrorCode::kConditionalCheckFailed) return result;
  } while (backoff.Wait());
  return Fail(ErrorCode::kTransactionConflict,
              "Nothing was changed: other writers got in first {} times", kMaxRaces);
}

// The catalog's calls to its DynamoDB tables. Each resends the identical request after a fault.
//
// Layers below may resend too (an SDK, a proxy), so an error tells only of the last copy. A write
// that gets no verdict therefore gives kOutcomeUnknown, even if every error seen was a throttle.
class Client {
 public:
  explicit Client(const CatalogContext& context)
      : dynamo_(&context.dynamo), env_(&context.env), table_(context.options.dynamo_table) {}

  // Creates the table if it is missing, and describes it once it is ready.
  Result<TableDescription> Ensure(CreateTableRequest definition);

  // The rows as of one moment, with no transaction half applied to them. Keys may repeat.
  Result<std::vector<Row>> ReadTogether(const std::vector<Item>& keys);
  Result<Row> Read(Item key);
  // All that it finds, or up to its `limit`.
  Result<std::vector<Item>> Query(QueryRequest query);
  Result<std::optional<Item>> ScanForOne(ScanRequest scan);

  // LostRace() means that no copy of the transaction has landed.
  Status Transact(std::vector<TransactAction> actions);
  // LostRace() may be the echo of an earlier copy that did land.
  Status Update(UpdateItemRequest update);

  // Puts a new child under `parent`, with the other `actions`, unless either changed since they
  // were read. `leaving` is a table that those actions take out of the same parent.
  Status Enter(const Row& parent, const Row& child, const Item& properties,
               const Row* leaving = nullptr, std::vector<TransactAction> actions = {});
  // Waits until what last entered `parent` is in place. Until then a scan can miss it.
  Status AwaitMarkedChildren(const Row& parent);

 private:
  enum class Effect : std::uint8_t { kRepeatable, kWrite };

  Result<Response> Send(const Request& request, Effect effect);
  template <typename TypedRequest>
  Result<typename TypedRequest::Response> Fetch(TypedRequest request);
  [[nodiscard]] std::string TableFor(const Item& key) const;
  // Without `views`, every view is taken to be absent.
  Result<std::vector<Row>> ReadRows(const std::vector<Item>& keys, bool views);

  Dynamo* dynamo_;
  Env* env_;
  std::string_view table_;
};

}  // namespace growler::catalog

#include "sim/faults/weak_reads.h"

#include <string>

#include "core/model/overloaded.h"
#include "sim/faults/batch_parts.h"

namespace growler::sim {
namespace {

using Unit = History::Unit;

template <typename T>
concept PageRequest = std::same_as<T, QueryRequest> || std::same_as<T, ScanRequest>;

std::string IndexOf(const Request& request) {
  return std::visit(Overloaded{[](const PageRequest auto& page) { return page.index.value_or(""); },
                               [](const auto&) { return std::string(); }},
                    request);
}

bool ReadsGlobalIndex(const Request& request, const Ledger& ledger) {
  return std::visit(Overloaded{[&ledger](const PageRequest auto& page) {
                                 return page.index && ledger.IsGlobalIndex(page.table, *page.index);
                               },
                               [](const auto&) { return false; }},
                    request);
}

bool IsEventual(const Request& request, const std::string& table) {
  return std::visit(
      [&table](const auto& typed) {
        if constexpr (requires { typed.consistent_read; }) {
          return !typed.consistent_read && typed.table == table;
        } else if constexpr (std::same_as<decltype(typed), const BatchGetItemRequest&>) {
          const auto wanted = typed.tables.find(table);
          return wanted != typed.tables.end() && !wanted->second.consistent_read;
        } else {
          return false;
        }
      },
      request);
}

}  // namespace

std::optional<WeakRead> StalenessOf(const Request& request, const engine::Plan& plan,
                                    Ledger& ledger) {
  const bool global = ReadsGlobalIndex(request, ledger);
  if (!plan.reply || !ledger.dice().Has(global ? Fault::kIndexLag : Fault::kStaleRead))
    return std::nullopt;
  // Each get of a batch may reach another replica.
  const Unit unit = plan.reads.ranges.empty() ? Unit::kItem : Unit::kPartition;
  Lag lag = ledger.history().LagOf({
      .reads = plan.reads,
      .unit = global ? Unit::kIndexEntry : unit,
      .may_lag = [&request](const std::string& table) { return IsEventual(request, table); },
      .index = IndexOf(request),
  });
  if (lag.empty()) return std::nullopt;
  return WeakRead{global ? Anomaly::kIndexLag : Anomaly::kStaleRead, std::move(lag)};
}

bool ReadsItemByItem(const Request& request, const Ledger& ledger) {
  if (std::holds_alternative<BatchGetItemRequest>(request)) return EntriesIn(request) > 1;
  return !ReadsGlobalIndex(request, ledger) && (std::holds_alternative<QueryRequest>(request) ||
                                                std::holds_alternative<ScanRequest>(request));
}

Lag LagSince(std::size_t since, const Request& request, const engine::Footprint& reads,
             const History& history) {
  return history.LagOf({.reads = reads,
                        .unit = Unit::kItem,
                        .may_lag = [](const std::string& /*table*/) { return true; },
                        .index = IndexOf(request),
                        .since = since});
}

}  // namespace growler::sim

#include "core/engine/storage/locks.h"

#include <algorithm>

#include "core/base/check.h"
#include "core/model/ordered_bytes.h"

namespace growler::engine {
namespace {

// In order, each once.
std::vector<std::size_t> StripesOf(std::span<const std::string_view> names, std::size_t count) {
  std::vector<std::size_t> stripes;
  stripes.reserve(names.size());
  for (const std::string_view name : names) stripes.push_back(HashBytes(name) % count);
  std::ranges::sort(stripes);
  stripes.erase(std::ranges::unique(stripes).begin(), stripes.end());
  return stripes;
}

}  // namespace

std::vector<std::size_t> Locks::TableStripesOf(std::span<const std::string_view> tables) {
  return StripesOf(tables, kTableStripes);
}

void Locks::Holder::OwnDefinitions() {
  GROWLER_CHECK(!definitions_.owns_lock() && shared_tables_.empty() && keys_.empty());
  definitions_ = std::unique_lock(locks_.definitions_);
}

void Locks::Holder::OwnTable(std::string_view table) {
  GROWLER_CHECK(definitions_.owns_lock());
  GROWLER_CHECK(!owned_table_.owns_lock() && shared_tables_.empty() && keys_.empty());
  TableStripe& stripe = locks_.tables_.at(HashBytes(table) % kTableStripes);
  const std::lock_guard turnstile(stripe.turnstile);
  owned_table_ = std::unique_lock(stripe.mutex);
}

void Locks::Holder::ShareTables(std::span<const std::string_view> tables) {
  GROWLER_CHECK(!owned_table_.owns_lock() && shared_tables_.empty() && keys_.empty());
  for (const std::size_t number : TableStripesOf(tables)) {
    TableStripe& stripe = locks_.tables_.at(number);
    const std::lock_guard turnstile(stripe.turnstile);
    shared_tables_.emplace_back(stripe.mutex);
  }
}

void Locks::Holder::OwnKeys(std::span<const std::string_view> keys) {
  GROWLER_CHECK(keys_.empty());
  GROWLER_CHECK(keys.empty() || !shared_tables_.empty());
  for (const std::size_t number : StripesOf(keys, kKeyStripes)) {
    keys_.emplace_back(locks_.keys_.at(number));
  }
}

}  // namespace growler::engine

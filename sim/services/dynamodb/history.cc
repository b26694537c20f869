#include "sim/services/dynamodb/history.h"

#include <algorithm>
#include <utility>

#include "core/base/check.h"
#include "core/engine/storage/key_layout.h"

namespace growler::sim {

using engine::ItemChange;
using engine::Mutation;

void Lag::Add(const std::string& group, std::vector<Mutation> undo, bool matters) {
  GROWLER_CHECK(!matters || !undo.empty());
  if (!matters && !groups_.contains(group)) return;
  auto& [mutations, cuts] = groups_[group];
  if (matters) cuts.push_back(mutations.size());
  std::ranges::move(undo, std::back_inserter(mutations));
}

PastView Lag::Choose(const StorageReader& present, FaultInjector& injector, bool must_lag) const {
  GROWLER_CHECK(!must_lag || !groups_.empty());
  PastView view(present);
  // Picking the first group that lags makes each view come about in just one way.
  const std::size_t first = must_lag ? injector.Detail(groups_.size()) : 0;
  std::size_t number = 0;
  for (const auto& [name, group] : groups_) {
    if (number++ < first) continue;
    GROWLER_CHECK(!group.cuts.empty());
    const std::size_t least = std::exchange(must_lag, false) ? 1 : 0;
    const std::size_t missed = least + injector.Detail(group.cuts.size() + 1 - least);
    if (missed == 0) continue;
    for (std::size_t i = group.undo.size(); i-- > group.cuts[group.cuts.size() - missed];) {
      view.PutBack(group.undo[i]);
    }
  }
  GROWLER_CHECK(!must_lag);
  return view;
}

void History::Add(ItemChange change, Time now) {
  GROWLER_CHECK(change.before || change.after);
  std::swap(change.before, change.after);
  writes_.push_back({std::move(change), now});
}

void History::Forget(Time time, std::size_t kept) {
  for (; !writes_.empty() && (writes_.size() > kept || writes_.front().at < time); ++forgotten_)
    writes_.pop_front();
}

Lag History::LagOf(const Reader& reader) const {
  const auto is_read = [&reader](const Mutation& undo) { return reader.reads.Covers(undo.key); };
  Lag lag;
  for (std::size_t at = std::max(reader.since, forgotten_); at < end(); ++at) {
    const ItemChange& change = writes_[at - forgotten_].undo;
    if (reader.index.empty() && !reader.reads.Covers(change.key)) continue;
    if (!reader.may_lag(change.table->name)) continue;
    std::vector<Mutation> undo;
    if (const engine::Index* index = change.table->FindIndex(reader.index)) {
      undo = IndexMutations(change, *index);
    }
    if (reader.unit == Unit::kIndexEntry) {
      for (const Mutation& entry : undo) lag.Add(entry.key, {entry}, is_read(entry));
      continue;
    }
    undo.push_back(ItemMutation(change).value());
    const bool matters = std::ranges::any_of(undo, is_read);
    lag.Add(reader.unit == Unit::kItem ? change.key : PartitionOf(change), std::move(undo),
            matters);
  }
  return lag;
}

std::string PartitionOf(const ItemChange& change) {
  return engine::Keyspace{change.table.get()}.PartitionPrefix(change.before ? *change.before
                                                                            : change.after.value());
}

std::vector<std::string> KeysWrittenBy(const ItemChange& change) {
  std::vector<std::string> keys{change.key};
  for (const engine::Index* index : change.table->AllIndexes()) {
    for (Mutation& entry : IndexMutations(change, *index)) keys.push_back(std::move(entry.key));
  }
  return keys;
}

}  // namespace growler::sim

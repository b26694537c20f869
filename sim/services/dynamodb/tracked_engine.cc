#include "sim/services/dynamodb/tracked_engine.h"

#include <algorithm>

#include "core/base/check.h"
#include "core/engine/storage/key_layout.h"

namespace growler::sim {
namespace {

bool IsIdle(const engine::ItemChange& change) { return change.before == change.after; }

}  // namespace

engine::Plan Ledger::PlanOn(const StorageReader& view, const Request& request) {
  engine::Plan plan = engine_.PlanOn(view, request);
  if (Effects* effects = dice_.effects()) {
    effects->Add({.reads = plan.reads.keys, .ranges = plan.reads.ranges});
    dice_.NoteRead(SchemaName());
    if (ReadsLog(plan.reads)) dice_.NoteRead(Unstored("streams", ""));
  }
  return plan;
}

Status Ledger::Commit(engine::ChangeSet changes) {
  GROWLER_RETURN_IF_ERROR(engine_.Commit(changes));
  if (changes.table) dice_.NoteWrite(SchemaName());
  if (changes.token) dice_.NoteWrite(changes.token->key);
  for (engine::ItemChange& change : changes.items) {
    if (IsIdle(change)) continue;
    if (dice_.effects() != nullptr) {
      for (const std::string& key : KeysWrittenBy(change)) dice_.NoteWrite(key);
      if (change.table->is_streaming()) dice_.NoteWrite(Unstored("streams", ""));
      // The order of a partition's log decides what a replica can show.
      if (dice_.Has(Fault::kStaleRead)) dice_.NoteWrite(Unstored("log", PartitionOf(change)));
    }
    if (observer_) observer_(change);
    if (dice_.has_faults()) history_.Add(std::move(change), clock_.Now());
  }
  return {};
}

void Ledger::Hide(engine::ItemChange change) {
  std::swap(change.before, change.after);
  if (const auto undo = ItemMutation(change)) visible_.PutBack(*undo);
  for (const engine::Index* index : change.table->AllIndexes()) {
    for (const engine::Mutation& undo : IndexMutations(change, *index)) visible_.PutBack(undo);
  }
}

void Ledger::Reveal(const std::vector<std::string>& stored_keys) {
  for (const std::string& key : stored_keys) visible_.ShowPresent(key);
}

bool Ledger::IsGlobalIndex(std::string_view table, std::string_view index) const {
  const std::shared_ptr<const engine::Schema> schema = engine_.CurrentSchema();
  const auto found = schema->tables.find(table);
  const engine::Index* known =
      found != schema->tables.end() ? found->second->FindIndex(index) : nullptr;
  return known != nullptr && known->global;
}

bool ReadsLog(const engine::Footprint& reads) {
  return std::ranges::any_of(reads.ranges, [](const KeyRange& range) {
    return engine::KindOf(range.begin) == engine::RecordKind::kLogRecord;
  });
}

bool ChangesAnything(const engine::ChangeSet& changes) {
  return changes.table || !std::ranges::all_of(changes.items, IsIdle);
}

}  // namespace growler::sim

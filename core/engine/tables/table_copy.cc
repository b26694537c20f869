#include "core/engine/tables/table_copy.h"

#include <set>
#include <utility>

#include "core/base/check.h"
#include "core/engine/planning/plan_context.h"
#include "core/engine/storage/change_log.h"
#include "core/engine/storage/key_layout.h"
#include "core/engine/storage/key_rules.h"
#include "core/engine/storage/sequencer.h"
#include "core/model/item_rules.h"
#include "core/model/limits.h"

namespace growler::engine {
namespace {

class ItemCopier {
 public:
  ItemCopier(TableRef target, const std::function<Status(const ChangeSet&)>& commit)
      : target_(std::move(target)), commit_(commit) {}

  // The first word on each key holds.
  Result<bool> Remember(const LogRecord& record) {
    GROWLER_RETURN_IF_ERROR(CheckStoredShape({target_.get()}, record.keys));
    if (!decided_.insert(KeyOf(record.keys)).second || !record.old_image) return true;
    GROWLER_RETURN_IF_ERROR(CheckStoredShape({target_.get()}, *record.old_image));
    return Add(*record.old_image);
  }

  Result<bool> AddUnlessDecided(Item item) {
    GROWLER_RETURN_IF_ERROR(CheckStoredShape({target_.get()}, item));
    if (decided_.contains(KeyOf(item))) return true;
    return Add(std::move(item));
  }

  Status Flush() {
    bytes_ = 0;
    return commit_(std::exchange(changes_, {}));
  }

 private:
  static constexpr std::size_t kBatchBytes = kMiB;

  [[nodiscard]] std::string KeyOf(const Item& item) const {
    return Keyspace{target_.get()}.StoredKey(item);
  }

  Result<bool> Add(Item item) {
    bytes_ += SizeOf(item);
    changes_.items.push_back({.table = target_, .key = KeyOf(item), .after = std::move(item)});
    if (bytes_ >= kBatchBytes) GROWLER_RETURN_IF_ERROR(Flush());
    return true;
  }

  TableRef target_;
  const std::function<Status(const ChangeSet&)>& commit_;
  std::set<std::string> decided_;
  ChangeSet changes_;
  std::size_t bytes_ = 0;
};

}  // namespace

Status CopyItems(const Storage& storage, const TableChange& change,
                 const std::function<Status(const ChangeSet&)>& commit) {
  GROWLER_CHECK(change.source && change.after && !change.before);
  GROWLER_CHECK(!change.source_time || change.source->recovery);
  const Table& source = *change.source;
  TableRef target = change.after;
  if (target->backup) {  // It describes indexes and a stream, and has neither.
    target = std::make_shared<const Table>(
        Table{.database_id = target->database_id, .id = target->id, .key = target->key});
  }
  GROWLER_CHECK(target->OpenLogs().empty());
  ItemCopier copier(target, commit);
  const std::unique_ptr<StorageReader> snapshot = storage.Snapshot();
  // An item that changed after the time was, at that time, as the first such change found it.
  if (change.source_time && source.recovery) {
    GROWLER_RETURN_IF_ERROR(
        StoredLog(source, *source.recovery)
            .Read(*snapshot, FirstSequenceAt(*change.source_time + Duration(1)), StoredLog::kEnd,
                  Direction::kForward,
                  [&copier](std::uint64_t /*sequence*/, const LogRecord& record) {
                    return copier.Remember(record);
                  }));
  }
  GROWLER_RETURN_IF_ERROR(
      ScanItems(*snapshot, KeyRange::WithPrefix(Keyspace{&source}.Prefix()), Direction::kForward,
                [&copier](Item item) { return copier.AddUnlessDecided(std::move(item)); }));
  return copier.Flush();
}

}  // namespace growler::engine

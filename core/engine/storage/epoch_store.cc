#include "core/engine/storage/epoch_store.h"

#include <algorithm>
#include <vector>

#include "core/base/check.h"
#include "core/engine/storage/change_log.h"
#include "core/engine/storage/closed_streams.h"
#include "core/engine/storage/key_layout.h"
#include "core/engine/storage/records.h"
#include "core/engine/storage/schema_store.h"
#include "core/engine/storage/sequencer.h"

namespace growler::engine {
namespace {

// The highest number that a client can have seen, in a record or as the start of a shard.
Result<std::uint64_t> LastSequenceShown(const Schema& schema, const StorageReader& storage) {
  std::uint64_t highest = 0;
  std::vector<StoredLog> streams;
  const auto add = [&](const Table& table) {
    if (!table.stream) return true;
    streams.emplace_back(table, *table.stream);
    highest = std::max(highest, FirstSequenceAt(table.stream->opened_at));
    return true;
  };
  for (const auto& [name, table] : schema.tables) add(*table);
  // At the beginning of time none has lapsed.
  GROWLER_RETURN_IF_ERROR(
      ClosedStreams(storage, schema.database_id, Time()).Visit(std::nullopt, add));
  for (const StoredLog& stream : streams) {
    GROWLER_ASSIGN_OR_RETURN(const std::uint64_t last, stream.LastBelow(storage, StoredLog::kEnd));
    highest = std::max(highest, last);
  }
  return highest;
}

}  // namespace

std::string EpochsKey(std::uint32_t database_id) {
  return PrefixOf(database_id, RecordKind::kEpochs);
}

Result<Epochs> LoadEpochs(const StorageReader& storage, std::uint32_t database_id) {
  GROWLER_ASSIGN_OR_RETURN(const auto record, storage.Get(EpochsKey(database_id)));
  return record ? DecodeEpochsRecord(*record) : Epochs();
}

Result<std::string> EpochsRecordAfterRestore(const StorageReader& live,
                                             const StorageReader& restored,
                                             std::uint32_t database_id) {
  GROWLER_ASSIGN_OR_RETURN(const Epochs undone, LoadEpochs(live, database_id));
  GROWLER_ASSIGN_OR_RETURN(Schema schema, LoadSchema(restored, database_id));
  GROWLER_ASSIGN_OR_RETURN(const std::uint64_t last, LastSequenceShown(schema, restored));
  const std::uint32_t epoch = std::max(undone.latest().epoch, schema.epochs.latest().epoch) + 1;
  if (epoch == 0) return Fail(ErrorCode::kLimitExceeded, "This database has been reset too often");
  schema.epochs.Begin({epoch, last + 1});
  return EncodeEpochsRecord(schema.epochs);
}

}  // namespace growler::engine

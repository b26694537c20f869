#include "core/engine/storage/staged_import.h"

#include <utility>

#include "core/base/check.h"
#include "core/engine/storage/key_layout.h"
#include "core/engine/storage/records.h"
#include "core/engine/storage/schema_store.h"
#include "core/model/limits.h"

namespace growler::engine {
namespace {

// No batch has this number. Its key holds the table's name once the import is committed.
constexpr std::uint64_t kCommitMark = 0;

KeyRange StagedRecords(std::uint32_t database_id) {
  return KeyRange::WithPrefix(PrefixOf(database_id, RecordKind::kStagedImport));
}

}  // namespace

StagedImport::StagedImport(Storage& storage, std::uint32_t database_id)
    : storage_(storage), database_id_(database_id) {}

Result<std::optional<std::string>> StagedImport::CommittedTable(const StorageReader& storage,
                                                                std::uint32_t database_id) {
  return storage.Get(PrefixOf(database_id, RecordKind::kStagedImport, kCommitMark));
}

Status StagedImport::Add(const std::vector<Item>& batch) {
  GROWLER_CHECK(batch.size() <= kMaxBatchWrites);
  if (batches_ == 0) {
    GROWLER_ASSIGN_OR_RETURN(const auto earlier, CommittedTable(storage_, database_id_));
    if (earlier) return Fail(ErrorCode::kIo, "An import into {} is not finished", *earlier);
    GROWLER_RETURN_IF_ERROR(DeleteIfAny(storage_, StagedRecords(database_id_)));
  }
  const std::string prefix = KeyOf(++batches_);
  WriteBatch writes;
  char place = 0;
  for (const Item& item : batch) writes.Put(prefix + place++, EncodeItemRecord(item));
  return storage_.Write(std::move(writes));
}

Status StagedImport::Commit(const std::string& table) {
  WriteBatch writes;
  writes.Put(KeyOf(kCommitMark), table);
  return storage_.Write(std::move(writes));
}

Status StagedImport::Settle(const Send& send, const Progress& progress) {
  GROWLER_ASSIGN_OR_RETURN(const auto table, CommittedTable(storage_, database_id_));
  Result<std::size_t> applied = 0;
  for (std::string position = KeyOf(kCommitMark + 1); table;) {
    applied = ApplyBatch(send, *table, position);
    if (applied.value_or(0) == 0) break;
    if (progress) GROWLER_RETURN_IF_ERROR(progress(*applied));
  }
  // That would recur, and the database could never be opened.
  if (applied || applied.error().code == ErrorCode::kItemCollectionSizeLimitExceeded) {
    GROWLER_RETURN_IF_ERROR(DeleteIfAny(storage_, StagedRecords(database_id_)));
  }
  GROWLER_RETURN_IF_ERROR(applied);
  return {};
}

std::string StagedImport::KeyOf(std::uint64_t batch) const {
  return PrefixOf(database_id_, RecordKind::kStagedImport, batch);
}

// After a crash between the two writes the batch is put again. That changes no item, and so adds
// nothing to a stream.
Result<std::size_t> StagedImport::ApplyBatch(const Send& send, const std::string& table,
                                             std::string& position) {
  std::vector<std::pair<std::string, std::string>> records;
  GROWLER_RETURN_IF_ERROR(storage_.Scan({position, StagedRecords(database_id_).end},
                                        Direction::kForward,
                                        [&](std::string_view key, std::string_view record) {
                                          if (records.empty())
                                            position = key.substr(0, key.size() - 1);
                                          if (key.starts_with(position))
                                            records.emplace_back(key, record);
                                          return key.starts_with(position);
                                        }));
  if (records.empty()) return 0;
  position = KeyRange::WithPrefix(position).end;
  BatchWriteItemRequest request;
  WriteBatch done;
  for (auto& [key, record] : records) {
    GROWLER_ASSIGN_OR_RETURN(Item item, DecodeItemRecord(record));
    request.tables[table].emplace_back(BatchPut{std::move(item)});
    done.Delete(std::move(key));
  }
  GROWLER_RETURN_IF_ERROR(send(std::move(request)));
  GROWLER_RETURN_IF_ERROR(storage_.Write(std::move(done)));
  return records.size();
}

}  // namespace growler::engine

#include "core/engine/storage/change_log.h"

#include <algorithm>

#include "core/base/check.h"
#include "core/engine/storage/key_layout.h"
#include "core/engine/storage/sequencer.h"
#include "core/model/ordered_bytes.h"

namespace growler::engine {
namespace {

// No record has this number. Its key holds the number of the last record that was trimmed.
constexpr std::uint64_t kTrimMark = 0;

std::uint64_t SequenceIn(std::string_view key) {
  return ReadBigEndian<std::uint64_t>(key.substr(key.size() - sizeof(std::uint64_t)));
}

}  // namespace

StoredLog::StoredLog(const Table& table, const ChangeLog& log)
    : prefix_(PrefixOf(table.database_id, RecordKind::kLogRecord, log.id)),
      view_type_(log.view_type),
      retention_(std::chrono::days(log.retention_days)) {}

Mutation StoredLog::Append(std::uint64_t sequence, const ItemChange& change) const {
  GROWLER_CHECK(change.before || change.after);
  GROWLER_CHECK(!change.expired || !change.after);
  LogRecord record{.expired = change.expired};
  const Keyspace items{change.table.get()};
  if (change.before) record.keys = items.KeyOf(*change.before);
  if (change.after) record.keys = items.KeyOf(*change.after);
  if (!change.before) record.event = EventName::kInsert;
  if (!change.after) record.event = EventName::kRemove;
  const bool both = view_type_ == StreamViewType::kNewAndOldImages;
  if (both || view_type_ == StreamViewType::kOldImage) record.old_image = change.before;
  if (both || view_type_ == StreamViewType::kNewImage) record.new_image = change.after;
  return {KeyOf(sequence), EncodeLogRecord(record)};
}

Status StoredLog::Read(const StorageReader& storage, std::uint64_t begin, std::uint64_t end,
                       Direction direction, const Visitor& visit) const {
  const KeyRange range{KeyOf(std::max(begin, kTrimMark + 1)), KeyOf(end)};
  Result<bool> go_on = true;
  GROWLER_RETURN_IF_ERROR(
      storage.Scan(range, direction, [&](std::string_view key, std::string_view bytes) {
        Result<LogRecord> record = DecodeLogRecord(bytes);
        go_on = record ? visit(SequenceIn(key), std::move(*record)) : Failure(record.error());
        return go_on.value_or(false);
      }));
  GROWLER_RETURN_IF_ERROR(go_on);
  return {};
}

Result<std::uint64_t> StoredLog::LastBelow(const StorageReader& storage, std::uint64_t end) const {
  // From the mark on, or the scan would step over every record that was ever trimmed.
  GROWLER_ASSIGN_OR_RETURN(std::uint64_t last, LastTrimmed(storage));
  GROWLER_RETURN_IF_ERROR(storage.Scan({KeyOf(last + 1), KeyOf(end)}, Direction::kBackward,
                                       [&last](std::string_view key, std::string_view /*bytes*/) {
                                         last = SequenceIn(key);
                                         return false;
                                       }));
  return last;
}

Result<std::uint64_t> StoredLog::LastTrimmed(const StorageReader& storage) const {
  Result<std::uint64_t> last = kTrimMark;
  // By a scan, since the fault model takes a plan's single keys for those of items.
  GROWLER_RETURN_IF_ERROR(storage.Scan({prefix_, KeyOf(kTrimMark + 1)}, Direction::kForward,
                                       [&last](std::string_view /*key*/, std::string_view bytes) {
                                         last = DecodeCountersRecord(bytes);
                                         return false;
                                       }));
  return last;
}

std::uint64_t StoredLog::HorizonAt(Time now) const { return FirstSequenceAt(now - retention_); }

Status StoredLog::Trim(Storage& storage, std::uint64_t end) const {
  GROWLER_ASSIGN_OR_RETURN(const std::uint64_t trimmed, LastTrimmed(storage));
  GROWLER_ASSIGN_OR_RETURN(const std::uint64_t last, LastBelow(storage, end));
  if (last <= trimmed) return {};
  WriteBatch batch;
  batch.DeleteRange({KeyOf(trimmed + 1), KeyOf(last + 1)});
  batch.Put(KeyOf(kTrimMark), EncodeCountersRecord(last));
  return storage.Write(std::move(batch));
}

std::string StoredLog::KeyOf(std::uint64_t sequence) const {
  std::string key = prefix_;
  AppendBigEndian(key, sequence);
  return key;
}

Result<std::uint64_t> LastSequenceIn(const Schema& schema, const StorageReader& storage) {
  std::uint64_t highest = std::max<std::uint64_t>(schema.epochs.latest().sequence, 1) - 1;
  for (const StoredLog& log : LogsIn(schema)) {
    GROWLER_ASSIGN_OR_RETURN(const std::uint64_t last, log.LastBelow(storage, StoredLog::kEnd));
    highest = std::max(highest, last);
  }
  return highest;
}

std::vector<StoredLog> LogsIn(const Schema& schema) {
  std::vector<StoredLog> logs;
  for (const auto& [name, table] : schema.tables) {
    for (const ChangeLog* log : table->OpenLogs()) logs.emplace_back(*table, *log);
  }
  return logs;
}

}  // namespace growler::engine

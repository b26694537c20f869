// Whether the stored records of a database are readable, and agree with each other.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/engine/storage/schema.h"
#include "core/model/storage.h"

namespace growler::engine {

struct IntegrityCheck {
  static constexpr std::size_t kMaxListed = 100;

  std::uint64_t tables = 0;
  std::uint64_t backups = 0;
  std::uint64_t items = 0;  // Of tables and of backups.
  std::uint64_t index_entries = 0;
  std::uint64_t log_records = 0;
  std::uint64_t buckets = 0;
  std::uint64_t objects = 0;
  // Work that a stop or a crash interrupted, and that the next start finishes or undoes.
  std::vector<std::string> unfinished;
  std::uint64_t problem_count = 0;
  std::vector<std::string> problems;  // The first ones.

  std::string place;  // Opens each line that is added.

  void AddUnfinished(std::string_view text);
  void AddProblem(std::string_view text);
};

// Adds to `integrity`. An error is the storage's own: a bad record is a problem, and the work goes
// on.
Status CheckDatabase(const StorageReader& storage, std::uint32_t database_id,
                     IntegrityCheck& integrity);

// Its parts. The table's items against their keys, its indexes and its collection sizes:
Status CheckTableRecords(const StorageReader& storage, const Table& table,
                         IntegrityCheck& integrity);
// Each item's records follow from one another, and those of an open log lead to the stored item.
Status CheckLog(const StorageReader& storage, const Table& table, const ChangeLog& log,
                IntegrityCheck& integrity);

// As Scan, forwards, with a visitor that can fail.
Status ForEachRecord(
    const StorageReader& storage, const KeyRange& range,
    const std::function<Status(std::string_view key, std::string_view value)>& visit);
// The first key in the range, or the empty string.
Result<std::string> FirstKeyIn(const StorageReader& storage, const KeyRange& range);
std::string KeyInHex(std::string_view key);

}  // namespace growler::engine

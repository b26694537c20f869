#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/check.h"
#include "core/model/storage.h"
#include "core/s3/storage/objects.pb.h"

namespace growler::s3 {

template <typename Record>
Status ParseRecord(std::string_view bytes, Record& record) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is given.
  if (record.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return {};
  return Fail(ErrorCode::kCorruption, "A stored record of S3 cannot be read");
}

template <typename Record>
Result<std::optional<Record>> LoadRecord(const StorageReader& storage, std::string_view key) {
  GROWLER_ASSIGN_OR_RETURN(const std::optional<std::string> bytes, storage.Get(key));
  std::optional<Record> record;
  if (bytes) GROWLER_RETURN_IF_ERROR(ParseRecord(*bytes, record.emplace()));
  return record;
}

// In order, for as long as `visit` returns true. It is given the key and the record.
template <typename Record, typename Visit>
Status ScanRecords(const StorageReader& storage, const KeyRange& range, const Visit& visit) {
  Status parsed;
  Record record;
  GROWLER_RETURN_IF_ERROR(
      storage.Scan(range, Direction::kForward, [&](std::string_view key, std::string_view bytes) {
        parsed = ParseRecord(bytes, record);
        return parsed && visit(key, record);
      }));
  return parsed;
}

// It differs for each write of a key, unless the key was deleted in between.
inline std::string FirstBodyOf(const std::optional<stored::Object>& object) {
  return object && object->extents_size() > 0 ? object->extents(0).body() : "";
}

}  // namespace growler::s3

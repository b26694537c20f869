// The records that are stored beside an engine's. docs/internals/formats.md gives the bytes, which
// are frozen.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/base/check.h"
#include "core/base/parse_number.h"
#include "core/model/ordered_bytes.h"
#include "core/model/storage.h"

namespace growler {

// The kinds below these are the engine's. A snapshot holds those and the clock.
enum class HostRecord : std::uint8_t {
  kClock = 32,
  kSnapshotName = 33,
  kSnapshotEntry = 34,
  kAccessKey = 35,  // Only under database id 0.
};

inline std::string DatabasePrefix(std::uint32_t database_id) {
  std::string prefix;
  AppendBigEndian(prefix, database_id);
  return prefix;
}

inline std::string HostPrefix(std::uint32_t database_id, HostRecord kind) {
  return DatabasePrefix(database_id) + static_cast<char>(kind);
}

// Reads a record that holds a number in decimal. Zero if there is none.
template <typename Number>
Result<Number> LoadNumber(const StorageReader& storage, const std::string& key) {
  GROWLER_ASSIGN_OR_RETURN(const std::optional<std::string> text, storage.Get(key));
  if (!text) return Number{0};
  if (const std::optional<Number> number = ParseNumber<Number>(*text)) return *number;
  return Fail(ErrorCode::kCorruption, "The stored record {:?} is not a number", key);
}

inline Status StoreNumber(Storage& storage, std::string key, std::int64_t number) {
  WriteBatch batch;
  batch.Put(std::move(key), std::to_string(number));
  return storage.Write(std::move(batch));
}

}  // namespace growler

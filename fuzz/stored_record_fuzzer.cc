// An input is read as a stored record of each kind. It must be refused as damaged, or else come
// back the same once it is stored again.

#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <utility>

#include "core/base/check.h"
#include "core/engine/storage/records.h"
#include "core/model/item_codec.h"
#include "fuzz/support/target.h"
#include "store/host_records.h"
#include "store/memory/memory_storage.h"

namespace growler::fuzz {
namespace {

// `essence` gives what must not change.
void CheckRecord(std::string_view bytes, auto decode, auto encode, auto essence) {
  const auto record = decode(bytes);
  if (!record) {
    GROWLER_CHECK(record.error().code == ErrorCode::kCorruption);
    return;
  }
  const std::string stored = encode(*record);
  const auto again = decode(stored);
  GROWLER_CHECK(again && encode(*again) == stored && essence(*again) == essence(*record));
}

void CheckHostRecord(std::string_view bytes) {
  const std::string key = HostPrefix(0, HostRecord::kClock);
  MemoryStorage storage;
  const auto load = [&](std::string_view value) {
    WriteBatch batch;
    batch.Put(key, std::string(value));
    GROWLER_CHECK(storage.Write(std::move(batch)));
    return LoadNumber<std::int64_t>(storage, key);
  };
  const auto store = [&](std::int64_t number) {
    GROWLER_CHECK(StoreNumber(storage, key, number));
    return storage.Get(key).value().value();
  };
  CheckRecord(bytes, load, store, std::identity());
}

}  // namespace

void Try(std::string_view input) {
  using namespace engine;
  CheckRecord(input, DecodeItem, EncodeItem, std::identity());
  CheckRecord(input, DecodeItemRecord, EncodeItemRecord, std::identity());
  CheckRecord(input, DecodeCountersRecord, EncodeCountersRecord, std::identity());
  CheckRecord(input, DecodeTokenRecord, EncodeTokenRecord, [](const TokenRecord& token) {
    return std::tie(token.request_digest, token.finished_at, token.item_bytes);
  });
  CheckRecord(input, DecodeLogRecord, EncodeLogRecord, [](const LogRecord& change) {
    return std::tie(change.event, change.expired, change.keys, change.old_image, change.new_image);
  });
  CheckRecord(
      input, [](std::string_view bytes) { return DecodeTableRecord(0, bytes); }, EncodeTableRecord,
      [](const Table& table) {
        return std::tuple(table.id, table.name, table.key.partition().size(),
                          table.key.sort().size(), table.KeyAttributes().size(),
                          table.AllIndexes().size(), table.OpenLogs().size());
      });
  CheckRecord(input, DecodeEpochsRecord, EncodeEpochsRecord,
              [](const Epochs& epochs) { return epochs.latest().Text(); });
  if (const auto position = StreamPosition::Parse(input))
    GROWLER_CHECK(input.ends_with(position->Text()));
  CheckHostRecord(input);
}

}  // namespace growler::fuzz

#include "store/rocksdb/rocksdb_batch.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include <rocksdb/write_batch.h>

#include "core/base/check.h"
#include "core/model/limits.h"

namespace growler {
namespace {

constexpr std::size_t kMaxKeysInSmallRange = 1000;
constexpr std::uint64_t kMaxBytesInSmallRange = kMiB;
constexpr std::size_t kFramingBytes = 16;

struct RangeContents {
  bool is_small = false;
  std::vector<std::string> keys;  // All of them only if it is small.
  std::uint64_t bytes = 0;        // An estimate unless it is small.
};

RangeContents ContentsOfRange(rocksdb::DB& db, const rocksdb::Range& range) {
  rocksdb::ReadOptions options;
  options.iterate_upper_bound = &range.limit;
  options.fill_cache = false;
  options.max_skippable_internal_keys = kMaxKeysInSmallRange;
  const std::unique_ptr<rocksdb::Iterator> cursor(db.NewIterator(options));
  RangeContents contents;
  for (cursor->Seek(range.start); cursor->Valid(); cursor->Next()) {
    if (contents.keys.size() == kMaxKeysInSmallRange || contents.bytes > kMaxBytesInSmallRange)
      break;
    contents.keys.push_back(cursor->key().ToString());
    contents.bytes += cursor->key().size() + cursor->value().size();
  }
  // A range that cannot be read can still be deleted whole.
  contents.is_small = !cursor->Valid() && cursor->status().ok();
  if (contents.is_small) return contents;
  rocksdb::SizeApproximationOptions everywhere;
  everywhere.include_memtables = true;
  std::uint64_t estimate = 0;
  db.GetApproximateSizes(everywhere, db.DefaultColumnFamily(), &range, 1, &estimate)
      .PermitUncheckedError();
  contents.bytes = std::max(contents.bytes, estimate);
  return contents;
}

struct RocksDbBatch {
  rocksdb::WriteBatch writes;
  bool reclaim = false;  // Once it is written, FlushPolicy::Reclaim is due.
};

// `earlier` are the writes before it in its batch.
rocksdb::Status AddRangeDeletion(const KeyRange& range, std::span<const WriteBatch::Write> earlier,
                                 rocksdb::DB& db, FlushPolicy& flushes, RocksDbBatch& batch) {
  GROWLER_CHECK(range.begin < range.end);
  RangeContents contents = ContentsOfRange(db, {range.begin, range.end});
  const bool starts_reclaim =
      !batch.reclaim && flushes.CountDeletion(db, contents.bytes, !contents.is_small);
  if (starts_reclaim) batch.reclaim = true;
  if (starts_reclaim || !contents.is_small) return batch.writes.DeleteRange(range.begin, range.end);
  for (const WriteBatch::Write& write : earlier) {
    if (write.kind == WriteBatch::Kind::kPut && range.Contains(write.key))
      contents.keys.push_back(write.key);
  }
  for (const std::string& key : contents.keys) {
    if (rocksdb::Status added = batch.writes.Delete(key); !added.ok()) return added;
  }
  return {};
}

}  // namespace

rocksdb::Status WriteToRocksDb(rocksdb::DB& db, const rocksdb::WriteOptions& options,
                               const std::vector<WriteBatch::Write>& writes, FlushPolicy& flushes) {
  std::size_t bytes = kFramingBytes;
  for (const auto& [kind, key, operand] : writes)
    bytes += kFramingBytes + key.size() + operand.size();
  RocksDbBatch batch{rocksdb::WriteBatch(bytes)};
  rocksdb::Status status;
  std::size_t after_last_put = 0;
  for (std::size_t i = 0; i < writes.size() && status.ok(); ++i) {
    const auto& [kind, key, operand] = writes[i];
    if (kind == WriteBatch::Kind::kPut) {
      status = batch.writes.Put(key, operand);
      after_last_put = i + 1;
    } else if (kind == WriteBatch::Kind::kDelete) {
      status = batch.writes.Delete(key);
    } else {
      status = AddRangeDeletion({key, operand}, std::span(writes).first(after_last_put), db,
                                flushes, batch);
    }
  }
  if (status.ok()) status = db.Write(options, &batch.writes);
  if (!status.ok()) return status;
  if (batch.reclaim) flushes.Reclaim(db);
  flushes.AfterWrite(db, batch.writes.GetDataSize());
  return status;
}

}  // namespace growler

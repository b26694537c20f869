#pragma once

#include <vector>

#include <rocksdb/db.h>

#include "core/model/storage.h"
#include "store/rocksdb/rocksdb_space.h"

namespace growler {

// Writes them as one batch. Range tombstones slow all reads as they pile up, so a small range is
// deleted key by key.
rocksdb::Status WriteToRocksDb(rocksdb::DB& db, const rocksdb::WriteOptions& options,
                               const std::vector<WriteBatch::Write>& writes, FlushPolicy& flushes);

}  // namespace growler

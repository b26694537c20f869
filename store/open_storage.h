#pragma once

#include <memory>

#include "growler/database.h"
#include "store/memory/memory_storage.h"
#include "store/rocksdb/rocksdb_storage.h"

namespace growler {

inline Result<std::unique_ptr<Storage>> OpenStorage(const DatabaseOptions& options) {
  if (!options.directory.empty()) return OpenRocksDbStorage(options.directory, options.sync);
  return std::unique_ptr<Storage>(std::make_unique<MemoryStorage>());
}

}  // namespace growler

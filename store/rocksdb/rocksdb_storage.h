#pragma once

#include <memory>
#include <string>

#include "core/model/storage.h"

namespace rocksdb {
class Env;
}

namespace growler {

// Opens the data directory, or creates it, and holds its lock until the storage is destroyed.
// With `sync`, each write waits for the disk, and else only those that require it. While the disk
// fails, writes fail and reads go on.
Result<std::unique_ptr<Storage>> OpenRocksDbStorage(const std::string& directory, bool sync);
// On another file system than the system's. `env` must outlive the storage.
Result<std::unique_ptr<Storage>> OpenRocksDbStorage(const std::string& directory, bool sync,
                                                    rocksdb::Env& env);

// Changes nothing in the directory, which must hold a database. Each write fails.
Result<std::unique_ptr<Storage>> OpenRocksDbStorageToRead(const std::string& directory);

struct InspectedStorage {
  std::unique_ptr<StorageReader> contents;
  bool closed_cleanly = false;
  // The log that a loss of power cut short, if the contents leave out later logs for that.
  std::string log_before_gap;
};

// Locks the directory, verifies the checksums of all its files, and changes nothing in it.
Result<InspectedStorage> InspectRocksDbStorage(const std::string& directory);

}  // namespace growler

#pragma once

#include <memory>
#include <string>

#include "core/model/storage.h"

namespace growler {

// Opens the data directory, or creates it, and holds its lock until the storage is destroyed.
// With `sync`, each write waits for the disk.
Result<std::unique_ptr<Storage>> OpenRocksDbStorage(const std::string& directory, bool sync);

}  // namespace growler

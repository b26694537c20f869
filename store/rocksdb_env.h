#pragma once

#include <memory>

#include <rocksdb/env.h>

namespace growler {

// The system's, except that RocksDB recovers from failing to open a file. By default it then
// refuses writes for good, though the cause, such as a lack of descriptors, may soon pass.
std::unique_ptr<rocksdb::Env> NewRecoveringEnv();

}  // namespace growler

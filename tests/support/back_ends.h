#pragma once

#include <cstdint>
#include <memory>
#include <ostream>

#include "store/memory/memory_storage.h"
#include "store/os/temporary_directory.h"
#include "store/rocksdb/rocksdb_storage.h"
#include "tests/support/results.h"

namespace growler {

enum class BackEnd : std::uint8_t { kMemory, kRocksDb };

inline void PrintTo(BackEnd back_end, std::ostream* out) {
  *out << (back_end == BackEnd::kMemory ? "Memory" : "RocksDb");
}

// A fixture with an empty storage of each kind.
class BackEndTest : public testing::TestWithParam<BackEnd> {
 protected:
  BackEndTest()
      : storage_(GetParam() == BackEnd::kMemory
                     ? std::make_unique<MemoryStorage>()
                     : Must(OpenRocksDbStorage(directory_.path(), /*sync=*/false))) {}

  Storage& storage() { return *storage_; }

 private:
  TemporaryDirectory directory_;
  std::unique_ptr<Storage> storage_;
};

}  // namespace growler

#define ON_BOTH_BACK_ENDS(fixture)                                                          \
  INSTANTIATE_TEST_SUITE_P(, fixture, testing::Values(BackEnd::kMemory, BackEnd::kRocksDb), \
                           testing::PrintToStringParamName())

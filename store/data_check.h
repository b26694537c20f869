#pragma once

#include <cstdint>
#include <string>

#include "core/engine/integrity_check.h"

namespace growler {

struct DataCheck {
  bool closed_cleanly = false;
  std::uint64_t databases = 0;
  std::uint64_t snapshots = 0;
  engine::IntegrityCheck integrity;  // Its counts leave out the snapshots' contents.
};

// Verifies the files of a data directory and every record in them, and changes nothing. Damage is a
// problem in the result. An error means that the directory could not be examined.
Result<DataCheck> CheckDataDirectory(const std::string& directory);

// The part of that which concerns records.
Status CheckRecords(const StorageReader& storage, DataCheck& check);

}  // namespace growler

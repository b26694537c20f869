// Keeps a database's epochs in storage.
#pragma once

#include <cstdint>
#include <string>

#include "core/engine/storage/epochs.h"
#include "core/model/storage.h"

namespace growler::engine {

std::string EpochsKey(std::uint32_t database_id);
Result<Epochs> LoadEpochs(const StorageReader& storage, std::uint32_t database_id);

// The record for EpochsKey that must be stored when `restored` takes the place of `live`.
Result<std::string> EpochsRecordAfterRestore(const StorageReader& live,
                                             const StorageReader& restored,
                                             std::uint32_t database_id);

}  // namespace growler::engine

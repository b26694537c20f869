#pragma once

#include <cstdint>

#include "core/engine/integrity_check.h"

namespace growler::s3 {

// Reads every byte of a database's objects and parts, and compares it with its digests. As
// engine::CheckDatabase, it adds to `integrity`, and an error is the storage's own.
Status CheckObjects(const StorageReader& storage, std::uint32_t database_id,
                    engine::IntegrityCheck& integrity);

}  // namespace growler::s3

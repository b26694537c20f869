// Objects as rows of a detailed log. Each bucket is a table.
#pragma once

#include <string_view>

#include "core/s3/storage/layout.h"
#include "sim/runtime/step_loop.h"

namespace growler::sim {

// Adds all buckets, objects and unfinished uploads, to `before`.
void AddObjects(const StorageReader& storage, const s3::Layout& layout, DetailedLog& details);
// For the step under way, which has changed the record with that stored key.
void LogObjectChange(const StorageReader& storage, const s3::Layout& layout, std::string_view key,
                     StepLoop& loop);

}  // namespace growler::sim

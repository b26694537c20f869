#pragma once

#include <cstdint>

#include "core/lake/table/version.h"

namespace growler::lake {

struct Compaction {
  std::int64_t files_removed = 0;
  std::int64_t files_added = 0;
};

enum class Effort : std::uint8_t {
  kAll,         // Leaves full files without deleted rows, and one more in each bucket.
  kSmallFiles,  // Only where a bucket has many tiny files.
};

// Commits as it goes, beside any ingester. It changes no row, and writes no changelog.
Result<Compaction> Compact(const LakeContext& lake, Effort effort);

// Whether Effort::kSmallFiles has anything to do.
bool HasSmallFiles(const SnapshotState& state);

}  // namespace growler::lake

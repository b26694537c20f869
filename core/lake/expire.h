#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/lake/version.h"

namespace growler::lake {

struct Expiry {
  std::int64_t snapshots = 0;
  std::int64_t files = 0;
};

// Removes the snapshots before the last `keep`, or without that those which the table's properties
// no longer want. One that a tag or a branch is at stays. Then deletes the files that nothing
// names, also those of snapshots that another engine expired.
Result<Expiry> Expire(const Lake& lake, std::optional<std::size_t> keep);

// Whether the table's properties leave enough to expire that it is worth a commit.
bool IsDueForExpiry(const TableMetadata& metadata, Time now);

}  // namespace growler::lake

// Which refs and snapshots a table no longer keeps, by Iceberg's snapshot retention policy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "growler/env.h"
#include "growler/table_metadata.h"

namespace growler::lake {

struct Unretained {
  std::vector<std::string> refs;
  std::vector<std::int64_t> snapshots;
};

// Fails, and names the property and its value, if one that expiry obeys is malformed.
Status CheckRetention(const Properties& properties);

// `keep` is a count of snapshots for each branch, in the place of the table's properties for
// snapshots. A branch's own settings can add to that. Fails as CheckRetention does.
Result<Unretained> FindUnretained(const TableMetadata& metadata, std::optional<std::size_t> keep,
                                  Time now);

}  // namespace growler::lake

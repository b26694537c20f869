// The requirements of the REST protocol's commits, as arrays of JSON. One that does not hold gives
// kCommitFailed, in the words of Iceberg's reference server, which its tests expect.
#pragma once

#include "core/codec/json.h"
#include "growler/table_metadata.h"

namespace growler::catalog {

// Whether they ask that the table does not exist. Fails if they ask for more than that.
Result<bool> RequireCreation(const Json& requirements);

Status CheckRequirements(const Json& requirements, const TableMetadata& table);
Status CheckViewRequirements(const Json& requirements, const Json& view);

}  // namespace growler::catalog

#pragma once

#include "core/engine/statistics.h"

namespace growler::engine {

// `status` is given to the table and its global indexes. Every change is complete when it is
// answered, so only the reply to a change says anything but ACTIVE, as it does on AWS.
TableDescription Describe(const Table& table, TableStatus status, const Statistics& statistics);

}  // namespace growler::engine

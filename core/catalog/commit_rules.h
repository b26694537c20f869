#pragma once

#include "growler/table_metadata.h"

namespace growler::catalog {

// Whether `changed` may follow `base`. Stricter than parsing, so that a table which another writer
// left unsound can still be loaded and mended.
Status CheckCommit(const TableMetadata& base, const TableMetadata& changed);

}  // namespace growler::catalog

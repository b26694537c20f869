// Keeps table definitions in storage, and the data under them in step.
#pragma once

#include <cstdint>

#include "core/engine/changes.h"
#include "core/model/storage.h"

namespace growler::engine {

Result<Schema> LoadSchema(const StorageReader& storage, std::uint32_t database_id);

// Writes the entries of the indexes that `change` adds to an existing table, in batches of bounded
// size. No reader can reach them until the definition is stored. The table must have no writers.
Status Backfill(Storage& storage, const Schema& schema, const TableChange& change);

// Deletes what an interrupted Backfill left: entries under ids that were never handed out.
Status UndoBackfill(Storage& storage, const Schema& schema);

// Applies the change to `schema`, and returns the batch that does the same in storage.
WriteBatch ChangeSchema(Schema& schema, const TableChange& change);

// Looks first, since a needless range deletion would slow RocksDB's reads.
Status DeleteIfAny(Storage& storage, const KeyRange& range);

}  // namespace growler::engine

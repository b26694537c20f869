#pragma once

#include <functional>

#include "core/engine/storage/changes.h"
#include "core/model/storage.h"

namespace growler::engine {

// Gives a new backup or restored table the items of change.source, as of one moment, in commits of
// bounded size. No reader can reach them until the definition is stored.
Status CopyItems(const Storage& storage, const TableChange& change,
                 const std::function<Status(const ChangeSet&)>& commit);

}  // namespace growler::engine

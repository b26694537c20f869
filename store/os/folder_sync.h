#pragma once

#include <filesystem>

#include "growler/result.h"

namespace growler {

// Makes the names in a folder durable, and its own name and those above it. A folder that exists
// may be as new as one that we make: a rival thread or a client may have made it a moment ago. So
// each folder's own name is synced the first time that this process meets it. Thread-safe.
Status SyncFolderAndItsPath(const std::filesystem::path& folder);

}  // namespace growler

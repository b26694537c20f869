// Which metadata file of an Iceberg table is current, with no catalog to ask.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/discovery/folders.h"

namespace growler::lake {

struct IcebergPointer {
  std::string location;
  std::string_view rule;  // "hint", "version-hint" or "highest-version".
  bool tied = false;
  bool hint_failed = false;  // There is a hint, which could not be used.
  std::vector<std::string> warnings;
  std::int64_t modified = 0;  // If times were asked for, and the table's folder has the file.
};

// Nothing if `table` has no metadata files, or they are not a table's. `hint` may be empty.
Result<std::optional<IcebergPointer>> FindIcebergPointer(
    Folders& folders, const std::string& table, const std::string& hint,
    Folders::Times times = Folders::Times::kNotNeeded);

// 10 for v10.metadata.json and 00010-<uuid>.metadata.json. -1 if the name has no number.
std::int64_t VersionInName(std::string_view name);
bool IsMetadataFileName(std::string_view name);

}  // namespace growler::lake

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "core/lake/table/snapshot_state.h"

namespace growler::lake {

// A data file and its indexes, encoded and not yet stored.
struct DataFile {
  FileRecord record;  // Without names.
  std::string bytes;
  std::string key_index;                        // Empty if the table has no key.
  std::map<std::int32_t, std::string> indexes;  // By the column's id.
};

// There is at least one row, and they are in the order of their keys.
Result<DataFile> EncodeDataFile(RowFormat& format, const Layout& layout,
                                std::span<const std::string_view> rows, RowFormat::Packing packing);

}  // namespace growler::lake

// Telling whether a folder is a table.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/discovery/iceberg/iceberg_pointer.h"

namespace growler::lake {

enum class TableFormat : std::uint8_t { kHudi, kIceberg };

// "hudi" or "iceberg".
std::string_view NameOf(TableFormat format);
// In any letter case, with or without TABLE_FORMAT_. Empty means Hudi.
Result<TableFormat> ParseTableFormat(std::string_view text);

struct FoundTable {
  std::string url;
  bool is_hudi = false;
  std::optional<IcebergPointer> iceberg;

  [[nodiscard]] bool Is(TableFormat format) const {
    return format == TableFormat::kHudi ? is_hudi : iceberg.has_value();
  }
};

class Detector {
 public:
  virtual ~Detector() = default;

  // Marks `table`, whose folder has `listing`, if it is of this detector's format.
  virtual Status Detect(Folders& folders, const FolderListing& listing,
                        FoundTable& table) const = 0;
};

std::span<const Detector* const> Detectors();

}  // namespace growler::lake

#include "core/discovery/walk/detectors.h"

#include <array>

#include "core/base/text.h"
#include "core/catalog/metadata/names.h"

namespace growler::lake {
namespace {

class HudiDetector final : public Detector {
 public:
  Status Detect(Folders& /*folders*/, const FolderListing& listing,
                FoundTable& table) const override {
    table.is_hudi = listing.Find(".hoodie", /*is_folder=*/true) != nullptr;
    return {};
  }
};

class IcebergDetector final : public Detector {
 public:
  Status Detect(Folders& folders, const FolderListing& listing, FoundTable& table) const override {
    if (listing.Find("metadata", /*is_folder=*/true) == nullptr) return {};
    GROWLER_ASSIGN_OR_RETURN(table.iceberg, FindIcebergPointer(folders, table.url, ""));
    return {};
  }
};

}  // namespace

std::string_view NameOf(TableFormat format) {
  return format == TableFormat::kHudi ? "hudi" : "iceberg";
}

Result<TableFormat> ParseTableFormat(std::string_view text) {
  const std::string lower = ToLowerAscii(text);
  if (lower.empty() || lower == "hudi" || lower == "table_format_hudi") return TableFormat::kHudi;
  if (lower == "iceberg" || lower == "table_format_iceberg") return TableFormat::kIceberg;
  return BadArgument("The table format {:?} is neither HUDI nor ICEBERG", text);
}

std::span<const Detector* const> Detectors() {
  static const HudiDetector kHudi;
  static const IcebergDetector kIceberg;
  static const std::array<const Detector*, 2> kAll{&kHudi, &kIceberg};
  return kAll;
}

}  // namespace growler::lake

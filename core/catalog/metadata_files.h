#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/catalog/catalog_context.h"
#include "core/catalog/metadata/settings.h"

namespace growler::catalog {

// kInvalidArgument if the file is not metadata of that kind.
Result<TableMetadata> ReadMetadata(const CatalogContext& context, std::string_view location);
Result<Json> ReadViewMetadata(const CatalogContext& context, std::string_view location);

// The metadata file that one create or commit has written, and that nothing names yet.
class PendingMetadataFile {
 public:
  explicit PendingMetadataFile(const CatalogContext& context) : context_(&context) {}

  // Each writes the file that follows `previous`, which is empty for the first. That replaces the
  // draft, if there is one: no request that names it may still land.
  Status Write(const TableMetadata& metadata, std::string_view previous);
  Status WriteView(const Json& view, std::string_view previous);
  // Empty while there is no file.
  [[nodiscard]] const std::string& location() const { return location_; }

  // Ends the operation. Deletes the file only if the write that would name it certainly failed.
  Status Finish(Status outcome);
  void Discard();

 private:
  Result<std::size_t> Store(const WriteSettings& settings, std::string contents,
                            std::string_view previous);

  const CatalogContext* context_;
  std::string location_;
};

}  // namespace growler::catalog

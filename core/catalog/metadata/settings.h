// What the properties of a table or a view ask of the catalog. Each function takes the metadata.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/codec/json.h"
#include "growler/table_metadata.h"

namespace growler::catalog {

struct WriteSettings {
  std::string folder;
  bool gzip = false;
};

Result<WriteSettings> WriteSettingsOf(const Json& metadata, bool gzip_by_default);

Result<std::int32_t> NumberProperty(const Json& metadata, const char* key, std::int32_t fallback);
// As in Java, anything but "true", in any letter case, is false.
bool FlagProperty(const Json& metadata, const char* key, bool fallback);

// Names under which Iceberg shows other parts of a table's metadata.
bool IsReservedProperty(std::string_view key);
Status CheckNotReserved(const Properties& properties);

}  // namespace growler::catalog

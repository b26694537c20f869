#include "core/catalog/metadata/settings.h"

#include <algorithm>
#include <array>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/catalog/metadata/names.h"

namespace growler::catalog {
namespace {

const std::string* FindProperty(const Json& metadata, const char* key) {
  return MemberOf(MemberOf(metadata, "properties"), key).get_ptr<const std::string*>();
}

}  // namespace

Result<WriteSettings> WriteSettingsOf(const Json& metadata, bool gzip_by_default) {
  constexpr const char* kPath = "write.metadata.path";
  constexpr const char* kCodec = "write.metadata.compression-codec";
  const std::string_view location = AsText(MemberOf(metadata, "location"));
  GROWLER_RETURN_IF_ERROR(CheckLocation(location));
  for (const char* key : {kPath, "write.data.path"}) {
    if (const std::string* path = FindProperty(metadata, key)) {
      GROWLER_RETURN_IF_ERROR(CheckLocationProperty({{key, *path}}, key));
    }
  }
  WriteSettings settings{.gzip = gzip_by_default};
  const std::string* path = FindProperty(metadata, kPath);
  settings.folder = WithoutTrailingSlashes(path != nullptr ? *path : location);
  if (path == nullptr) settings.folder += "/metadata";

  if (const std::string* codec = FindProperty(metadata, kCodec)) {
    settings.gzip = ToLowerAscii(*codec) == "gzip";
    if (!settings.gzip && ToLowerAscii(*codec) != "none") {
      return BadArgument("{} must be none or gzip, not '{}'", kCodec, *codec);
    }
  }
  return settings;
}

Result<std::int32_t> NumberProperty(const Json& metadata, const char* key, std::int32_t fallback) {
  const std::string* text = FindProperty(metadata, key);
  if (text == nullptr) return fallback;
  if (const auto number = ParseNumber<std::int32_t>(*text)) return *number;
  return BadArgument("{} must be a whole number, not '{}'", key, *text);
}

bool FlagProperty(const Json& metadata, const char* key, bool fallback) {
  const std::string* text = FindProperty(metadata, key);
  return text == nullptr ? fallback : ToLowerAscii(*text) == "true";
}

bool IsReservedProperty(std::string_view key) {
  constexpr auto kReserved = std::to_array<std::string_view>(
      {"format-version", "uuid", "snapshot-count", "current-snapshot-id",
       "current-snapshot-summary", "current-snapshot-timestamp-ms", "current-schema",
       "default-partition-spec", "default-sort-order"});
  return std::ranges::count(kReserved, key) > 0;
}

Status CheckNotReserved(const Properties& properties) {
  for (const auto& [key, value] : properties) {
    if (IsReservedProperty(key))
      return BadArgument("Iceberg reserves the table property '{}'", key);
  }
  return {};
}

}  // namespace growler::catalog

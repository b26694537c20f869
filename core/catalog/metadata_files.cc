#include "core/catalog/metadata_files.h"

#include <cstdint>
#include <utility>

#include "core/base/parse_number.h"
#include "core/catalog/metadata/names.h"
#include "core/catalog/metadata/table_document.h"
#include "core/catalog/metadata/view_metadata.h"
#include "core/catalog/metadata_cache.h"
#include "core/codec/compression.h"

namespace growler::catalog {
namespace {

constexpr std::string_view kExtension = ".metadata.json";

std::string_view FileNameOf(std::string_view location) {
  return location.substr(location.rfind('/') + 1);
}

// As in Java, the name decides.
bool IsGzipped(std::string_view file_name) {
  return file_name.ends_with(".gz.metadata.json") || file_name.ends_with(".metadata.json.gz");
}

std::int64_t NumberAfter(std::string_view location) {
  const std::string_view name = FileNameOf(location);
  const std::size_t dash = name.find('-');
  if (dash == std::string_view::npos) return 0;
  const auto number = ParseNumber<std::uint32_t>(name.substr(0, dash));
  return number ? std::int64_t{*number} + 1 : 0;
}

template <typename T>
Result<T> Decode(std::string_view location, std::string bytes,
                 Result<T> (*parse)(std::string_view)) {
  Result<T> parsed = [&]() -> Result<T> {
    if (FileNameOf(location).find(kExtension) == std::string_view::npos) {
      return BadArgument("Iceberg needs {} in its name", kExtension);
    }
    if (IsGzipped(FileNameOf(location))) {
      GROWLER_ASSIGN_OR_RETURN(bytes, Gunzip(bytes));
    } else if (HasGzipMark(bytes)) {
      return BadArgument("It is gzipped, so Iceberg needs its name to end in .gz{}", kExtension);
    }
    return parse(bytes);
  }();
  if (!parsed) return BadArgument("Cannot use {}: {}", location, parsed.error().message);
  return parsed;
}

// In the words of Iceberg's reference server, which its tests expect.
template <typename T>
Result<T> Opened(Result<T> result, std::string_view location) {
  if (result || result.error().code != ErrorCode::kFileNotFound) return result;
  return Fail(ErrorCode::kFileNotFound, "Failed to open input stream for file: {}", location);
}

}  // namespace

Result<TableMetadata> ReadMetadata(const CatalogContext& context, std::string_view location) {
  if (auto known = context.cache != nullptr ? context.cache->Find(location) : std::nullopt) {
    // Somebody may have deleted the file, or edited it by hand.
    GROWLER_ASSIGN_OR_RETURN(const std::size_t size,
                             Opened(context.files.SizeOf(location), location));
    if (size == known->size) return std::move(known->metadata);
  }
  GROWLER_ASSIGN_OR_RETURN(std::string bytes, Opened(context.files.Read(location), location));
  const std::size_t size = bytes.size();
  GROWLER_ASSIGN_OR_RETURN(TableMetadata metadata,
                           Decode(location, std::move(bytes), TableMetadata::Parse));
  if (context.cache != nullptr) context.cache->Put(location, {metadata, size});
  return metadata;
}

Result<Json> ReadViewMetadata(const CatalogContext& context, std::string_view location) {
  GROWLER_ASSIGN_OR_RETURN(std::string bytes, Opened(context.files.Read(location), location));
  return Decode(location, std::move(bytes), ParseViewMetadata);
}

Status PendingMetadataFile::Write(const TableMetadata& metadata, std::string_view previous) {
  const TableDocument& document = TableDocument::Of(metadata);
  GROWLER_RETURN_IF_ERROR(CheckExtent(document.extent()));
  GROWLER_ASSIGN_OR_RETURN(const WriteSettings settings,
                           WriteSettingsOf(document.head, /*gzip_by_default=*/false));
  GROWLER_ASSIGN_OR_RETURN(const std::size_t size, Store(settings, metadata.ToJson(), previous));
  // At once, or a load that follows the swap closely would parse the file.
  if (context_->cache != nullptr) context_->cache->Put(location_, {metadata, size});
  return {};
}

Status PendingMetadataFile::WriteView(const Json& view, std::string_view previous) {
  std::string text = view.dump();
  GROWLER_RETURN_IF_ERROR(CheckExtent(ExtentOf(text)));
  GROWLER_ASSIGN_OR_RETURN(const WriteSettings settings,
                           WriteSettingsOf(view, /*gzip_by_default=*/true));
  GROWLER_RETURN_IF_ERROR(Store(settings, std::move(text), previous));
  return {};
}

Status PendingMetadataFile::Finish(Status outcome) {
  if (!outcome && !outcome.error().outcome_unknown()) Discard();
  return outcome;
}

Result<std::size_t> PendingMetadataFile::Store(const WriteSettings& settings, std::string contents,
                                               std::string_view previous) {
  Discard();
  std::string location =
      fmt::format("{}/{:05}-{}{}{}", settings.folder, NumberAfter(previous),
                  context_->env.NewUuid(), settings.gzip ? ".gz" : "", kExtension);
  GROWLER_RETURN_IF_ERROR(CheckLocation(location));
  if (settings.gzip) {
    GROWLER_ASSIGN_OR_RETURN(contents, Gzip(contents));
  }
  const Status created = context_->files.Create(location, contents);
  // After kIo, the file may be there.
  if (created || created.error().code == ErrorCode::kIo) location_ = std::move(location);
  if (!created) Discard();
  GROWLER_RETURN_IF_ERROR(created);
  return contents.size();
}

void PendingMetadataFile::Discard() {
  if (location_.empty()) return;
  // A file that cannot be deleted is only litter, and the caller has a better error to report.
  std::ignore = context_->files.Delete(location_);
  if (context_->cache != nullptr) context_->cache->Forget(location_);
  location_.clear();
}

}  // namespace growler::catalog

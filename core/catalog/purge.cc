#include <set>

#include "core/catalog/metadata/table_document.h"
#include "core/catalog/metadata/values.h"
#include "core/catalog/metadata_cache.h"
#include "core/catalog/metadata_files.h"
#include "core/catalog/operations.h"
#include "core/codec/avro.h"

namespace growler::catalog {
namespace {

using Locations = std::set<std::string>;

// A file goes only after all that it names, so that a purge that is cut off leaves a trail.
class Purger {
 public:
  explicit Purger(Files& files) : files_(files) {}

  std::vector<std::string> Run(const TableDocument& table, const std::string& location) && {
    Locations lists;
    Locations manifests;
    for (const SharedEntry& entry : table.snapshots) {
      const Json snapshot = ParseJson(entry->text).value_or(Json());
      const Json& list = MemberOf(snapshot, "manifest-list");
      if (list.is_string()) lists.emplace(AsText(list));
      for (const Json& manifest : MemberOf(snapshot, "manifests"))
        manifests.emplace(AsText(manifest));
    }
    manifests.merge(Follow(lists, kManifestPathField));
    if (FlagProperty(table.head, "gc.enabled", true)) Delete(Follow(manifests, kFilePathField));
    Delete(manifests);
    Delete(lists);
    DeleteExtras(table.head);

    Locations others;
    for (const char* list : {"statistics", "partition-statistics"}) {
      for (const Json& file : MemberOf(table.head, list)) {
        others.emplace(AsText(MemberOf(file, "statistics-path")));
      }
    }
    for (const SharedEntry& entry : table.metadata_log) others.insert(entry->metadata_file);
    Delete(others);
    Delete({location});
    return std::move(troubles_);
  }

 private:
  Result<std::vector<std::string>> Read(const std::string& location, std::int64_t field_id) {
    GROWLER_RETURN_IF_ERROR(CheckLocation(location));
    GROWLER_ASSIGN_OR_RETURN(const std::string bytes, files_.Read(location));
    return StringsInAvro(bytes, field_id);
  }

  // Takes out of `sources` those that it cannot read: they may be anything.
  Locations Follow(Locations& sources, std::int64_t field_id) {
    Locations named;
    std::erase_if(sources, [&](const std::string& source) {
      const Result<std::vector<std::string>> found = Read(source, field_id);
      if (found) named.insert(found->begin(), found->end());
      if (!found)
        troubles_.push_back(fmt::format("Cannot follow {}: {}", source, found.error().message));
      return !found;
    });
    return named;
  }

  // Anyone can set a property, so it must name a folder that can only be this table's.
  void DeleteExtras(const Json& head) {
    const std::string_view folder = AsText(MemberOf(MemberOf(head, "properties"), kExtrasProperty));
    const std::string_view uuid = AsText(MemberOf(head, "table-uuid"));
    if (!IsUuid(uuid) || !folder.ends_with(ExtrasFolderFor("", uuid))) return;
    const Result<std::vector<std::string>> urls = files_.List(folder);
    if (!urls) return troubles_.push_back(urls.error().message);
    Delete({urls->begin(), urls->end()});
  }

  void Delete(const Locations& locations) {
    for (const std::string& location : locations) {
      Status deleted = CheckLocation(location);
      if (deleted) deleted = files_.Delete(location);
      if (!deleted) troubles_.push_back(deleted.error().message);
    }
  }

  Files& files_;
  std::vector<std::string> troubles_;
};

}  // namespace

std::vector<std::string> Purge(const CatalogContext& context,
                               const std::string& metadata_location) {
  const Result<TableMetadata> metadata = ReadMetadata(context, metadata_location);
  if (!metadata) return {metadata.error().message};
  if (context.cache != nullptr) context.cache->Forget(metadata_location);
  return Purger(context.files).Run(TableDocument::Of(*metadata), metadata_location);
}

}  // namespace growler::catalog

#include "core/lake/expire.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "core/catalog/metadata/settings.h"
#include "core/catalog/metadata/table_document.h"
#include "core/catalog/metadata/table_versions.h"
#include "core/catalog/operations.h"
#include "core/lake/draft.h"
#include "core/lake/history.h"

namespace growler::lake {
namespace {

using catalog::Json;
using catalog::MemberOf;
using catalog::TableDocument;

std::int64_t PropertyOr(const Json& head, const char* key, std::int64_t usual) {
  const std::string_view text = catalog::AsText(MemberOf(MemberOf(head, "properties"), key));
  std::from_chars(text.data(), text.data() + text.size(), usual);
  return usual;
}

std::vector<std::int64_t> Unwanted(const TableMetadata& metadata, std::optional<std::size_t> keep,
                                   Time now) {
  const TableDocument& table = TableDocument::Of(metadata);
  const Json& head = table.head;
  const std::int64_t max_age = PropertyOr(head, "history.expire.max-snapshot-age-ms",
                                          Duration(std::chrono::days(5)).count());
  const std::int64_t least = PropertyOr(head, "history.expire.min-snapshots-to-keep", 1);
  const std::int64_t most = PropertyOr(head, "growler.lake.max-snapshots", 5000);
  std::set<Json> named;
  for (const Json& ref : MemberOf(head, "refs")) named.insert(MemberOf(ref, "snapshot-id"));
  std::set<std::int64_t> last_kept;  // Not those that a rollback has left behind.
  for (auto line = keep ? Ancestry(metadata) : std::vector<Snapshot>();
       !line.empty() && last_kept.size() < *keep; line.pop_back()) {
    last_kept.insert(line.back().id);
  }
  std::vector<std::int64_t> ids;
  std::int64_t from_end = std::ssize(table.snapshots);
  for (const catalog::SharedEntry& snapshot : table.snapshots) {
    const bool too_old = now.time_since_epoch().count() - snapshot->time > max_age;
    const bool unwanted = keep ? !last_kept.contains(snapshot->snapshot_id)
                               : from_end > least && (too_old || from_end > most);
    if (unwanted && !named.contains(snapshot->snapshot_id)) ids.push_back(snapshot->snapshot_id);
    --from_end;
  }
  return ids;
}

// A snapshot has its parent's files and its own. So only those without a parent need to be read.
Result<std::int64_t> DeleteUnnamed(const Lake& lake, const Version& version) {
  const TableMetadata& metadata = version.table.metadata;
  const TableDocument& table = TableDocument::Of(metadata);
  std::vector<std::string> folders{version.extras, metadata.location() + "/data",
                                   metadata.location() + "/metadata"};
  std::set<std::int64_t> kept_numbers;
  std::set<std::string> inherited;
  for (const Snapshot& snapshot : AllSnapshots(metadata)) {
    kept_numbers.insert(snapshot.sequence_number);
    if (snapshot.parent_id && table.HasSnapshot(*snapshot.parent_id)) continue;
    if (snapshot.ledger.empty()) return 0;  // What it names is not known.
    GROWLER_ASSIGN_OR_RETURN(const Ledger ledger, ReadLedger(lake, snapshot.ledger));
    for (const auto& [bucket, files] : ledger.files) {
      for (const FileRecord& file : files) {
        inherited.insert({file.url, version.Extra(file.key_index)});
        for (const auto& [id, name] : file.indexes) inherited.insert(version.Extra(name));
      }
    }
  }
  // By name, since a store may list a file under another spelling of its URL.
  std::set<std::string_view> names;
  const auto name_of = [](std::string_view url) { return url.substr(url.rfind('/') + 1); };
  for (const std::string& url : inherited) names.insert(name_of(url));
  const auto last = table.head.at("last-sequence-number").get<std::int64_t>();
  std::int64_t deleted = 0;
  for (const std::string& folder : folders) {
    GROWLER_ASSIGN_OR_RETURN(const auto urls, lake.site.files.List(folder));
    for (const std::string& url : urls) {
      const std::optional<std::int64_t> number = SequenceNumberIn(url, metadata);
      if (!number || *number > last || kept_numbers.contains(*number) ||
          names.contains(name_of(url)))
        continue;
      GROWLER_RETURN_IF_ERROR(lake.site.files.Delete(url));
      ++deleted;
    }
  }
  return deleted;
}

}  // namespace

Result<Expiry> Expire(const Lake& lake, std::optional<std::size_t> keep) {
  Expiry expiry;
  const auto update = [&](const Table& base) -> Result<std::optional<TableMetadata>> {
    GROWLER_RETURN_IF_ERROR(VersionWithoutLedger(base));
    if (!catalog::FlagProperty(TableDocument::Of(base.metadata).head, "gc.enabled", true)) {
      return catalog::BadArgument("Table {} has gc.enabled set to false", ToString(base.name));
    }
    const std::vector<std::int64_t> ids = Unwanted(base.metadata, keep, lake.site.env.Now());
    if (!ids.empty()) expiry.snapshots = std::ssize(ids);
    const Json removal{{"action", "remove-snapshots"}, {"snapshot-ids", ids}};
    return catalog::NextMetadataFrom(Json::array({removal}), base, lake.site.env);
  };
  GROWLER_RETURN_IF_ERROR(UntilSettled(lake, [&]() -> Status {
    const catalog::TableChange change{.name = lake.table, .update = update};
    GROWLER_ASSIGN_OR_RETURN(auto tables, catalog::CommitTables(lake.site, {&change, 1}));
    GROWLER_ASSIGN_OR_RETURN(const Version version,
                             VersionWithoutLedger(std::move(tables.front())));
    GROWLER_ASSIGN_OR_RETURN(expiry.files, DeleteUnnamed(lake, version));
    return {};
  }));
  return expiry;
}

bool IsDueForExpiry(const TableMetadata& metadata, Time now) {
  constexpr std::size_t kWorthwhile = 50;
  return catalog::FlagProperty(TableDocument::Of(metadata).head, "gc.enabled", true) &&
         Unwanted(metadata, std::nullopt, now).size() >= kWorthwhile;
}

}  // namespace growler::lake

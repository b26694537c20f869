#include "sim/workloads/lake/register_run.h"

#include <algorithm>

#include "core/catalog/client.h"
#include "core/catalog/metadata/table_versions.h"
#include "core/catalog/operations.h"
#include "core/discovery/iceberg/register.h"
#include "sim/workloads/lake/copying_actor.h"
#include "sim/workloads/lake/lake_client.h"

namespace growler::sim {
namespace {

constexpr const char* kNeverBackwards = "the pointer never moves backwards";
constexpr const char* kCommitKept = "a commit through the catalog is kept";
constexpr const char* kCatchesUp = "a last run finds the highest version";
constexpr const char* kOutsideTable = "sim://outside/db/found";
constexpr int kOutsideVersions = 4;

// For a folder that has only files.
class FlatFolders final : public lake::Folders {
 public:
  explicit FlatFolders(Files& files) : files_(files) {}

  Result<std::string> Read(std::string_view url) override { return files_.Read(url); }
  Result<lake::FolderListing> Open(std::string_view folder, Times /*times*/) override {
    GROWLER_ASSIGN_OR_RETURN(const std::vector<std::string> urls, files_.List(folder));
    lake::FolderListing listing;
    for (const std::string& url : urls)
      listing.entries.push_back({std::string(lake::LastSegmentOf(url))});
    return listing;
  }

 private:
  Files& files_;
};

TableName FoundName() { return lake::CatalogNameFor(kOutsideTable, ""); }

Status DiscoverAndRegister(const catalog::CatalogContext& context) {
  FlatFolders folders(context.files);
  GROWLER_ASSIGN_OR_RETURN(const auto pointer, FindIcebergPointer(folders, kOutsideTable, ""));
  if (pointer) GROWLER_RETURN_IF_ERROR(RegisterFound(context, FoundName(), *pointer));
  return {};
}

// As Hadoop's tables commit: by making the next file.
Status WriteOutside(const catalog::CatalogContext& context) {
  GROWLER_ASSIGN_OR_RETURN(
      const TableMetadata metadata,
      catalog::FirstMetadata(Schema::Of({{"id", "long"}}).value(), kOutsideTable, {}, context.env));
  for (int version = 1; version <= kOutsideVersions; ++version) {
    GROWLER_RETURN_IF_ERROR(context.files.Create(
        fmt::format("{}/metadata/v{}.metadata.json", kOutsideTable, version), metadata.ToJson()));
  }
  return {};
}

Status CommitInside(const catalog::CatalogContext& context) {
  GROWLER_ASSIGN_OR_RETURN(const Table base, LoadTable(context, FoundName()));
  GROWLER_ASSIGN_OR_RETURN(const auto next, base.metadata.WithProperties({{{"committed", "yes"}}}));
  GROWLER_RETURN_IF_ERROR(CommitTable(context, base, next));
  return {};
}

catalog::Pointer HeldPointer(const catalog::CatalogContext& context) {
  return PointerOf(catalog::Client(context).Read(catalog::KeyOf(FoundName())).value());
}

}  // namespace

void RunRegisterWorkload(Race& race, const LakeWorkload& workload, const LakeMutant* mutant,
                         MemoryFiles::State start) {
  MemoryFiles files(std::move(start));
  SeededEnv env(2);
  bool committed = false;
  std::int64_t highest = 0;
  SpawnParts(race, workload, mutant, files, [&](const LakeWorkload::Part& part, Actor& actor) {
    const LakeClient client(actor.dynamo(), actor.files(), actor.env());
    const catalog::CatalogContext& context = client.lake().context;
    if (part.role == LakeRole::kOutsideWriter) std::ignore = WriteOutside(context);
    for (int round = 0; round < 3; ++round) {
      if (part.role == LakeRole::kRegistrar) std::ignore = DiscoverAndRegister(context);
      if (part.role == LakeRole::kAlterer && !committed)
        committed = CommitInside(context).has_value();
    }
  });
  race.Always(kNeverBackwards, [&](Dynamo& dynamo) {
    const catalog::Pointer held = HeldPointer(LakeClient(dynamo, files, env).lake().context);
    if (held.location.empty() || !held.previous_location.empty()) return true;
    const std::string_view name = lake::LastSegmentOf(held.location);
    return !name.starts_with('v') ||
           std::exchange(highest, lake::VersionInName(name)) <= lake::VersionInName(name);
  });
  race.Run([&](Dynamo& dynamo) {
    const LakeClient client(dynamo, files, env);
    const catalog::CatalogContext& context = client.lake().context;
    const Status last = DiscoverAndRegister(context);
    const Result<Table> table = LoadTable(context, FoundName());
    race.Require(!committed || (table && table->metadata.properties().contains("committed")),
                 kCommitKept);
    if (!HeldPointer(context).previous_location.empty()) return;
    FlatFolders folders(files);
    const auto pointer = FindIcebergPointer(folders, kOutsideTable, "").value();
    race.Require(!pointer || (last && table && table->metadata_location == pointer->location),
                 kCatchesUp);
  });
}

}  // namespace growler::sim

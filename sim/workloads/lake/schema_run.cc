#include "sim/workloads/lake/schema_run.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "core/base/text.h"
#include "core/catalog/metadata/table_document.h"
#include "core/catalog/metadata/table_versions.h"
#include "core/catalog/metadata_files.h"
#include "core/catalog/operations.h"
#include "core/catalog/place.h"
#include "core/catalog/schemas/export.h"
#include "core/catalog/swap.h"
#include "core/lake/rows/iceberg_json.h"
#include "sim/workloads/lake/copying_actor.h"
#include "sim/workloads/lake/feeds.h"
#include "sim/workloads/lake/flaky_registry.h"
#include "sim/workloads/lake/lake_client.h"

namespace growler::sim {
namespace {

constexpr const char* kHasItsId = "a committed schema has an id that resolves to it";
constexpr const char* kStampedRight = "each record has the id that was in force";
constexpr const char* kFailsCleanly = "a change that failed is not in the table";
constexpr const char* kDropReported = "a drop is reported, or warned of";
constexpr const char* kGoesOn = "ingest goes on once the registry is back";
constexpr const char* kUnexportedColumn = "unexported";

std::array<TableName, 2> SimulatedNames() { return {{{{"db"}, "t"}, {{"db"}, "u"}}}; }

std::string VersionOf(const TableMetadata& metadata) {
  return metadata.properties()[catalog::kSchemaVersionProperty];
}

// It reads the text itself, so that it does not depend on the code under test.
bool Describes(const catalog::CatalogContext& context, const std::string& id,
               std::span<const lake::Field> fields, const std::string& version) {
  const Result<SchemaText> schema = catalog::EmbeddedRegistry(context).Find(id);
  std::string_view ending = id;
  TakeUntil("-", ending);
  return schema && ending == version &&
         std::ranges::count(schema->text, ';') == std::ssize(fields) + 2 &&
         std::ranges::all_of(fields, [&](const lake::Field& field) {
           return schema->text.find(fmt::format(" {} = {}", field.name, field.id)) !=
                  std::string::npos;
         });
}

// An empty `column` changes only the version.
Result<TableMetadata> Altered(const Table& base, const std::string& column,
                              const std::string& version) {
  Json json = Json::parse(base.metadata.ToJson());
  if (!version.empty()) json["properties"][catalog::kSchemaVersionProperty] = version;
  if (column.empty()) return TableMetadata::Parse(json.dump());
  Json schema = Json::parse(base.metadata.schema().ToJson());
  json["last-column-id"] = json["last-column-id"].get<int>() + 1;
  schema["fields"].push_back(
      {{"id", json["last-column-id"]}, {"name", column}, {"type", "long"}, {"required", false}});
  json["current-schema-id"] = schema["schema-id"] = json["schemas"].size();
  json["schemas"].push_back(schema);
  return TableMetadata::Parse(json.dump());
}

class SchemaRun {
 public:
  SchemaRun(Race& race, MemoryFiles::State files) : race_(race), files_(std::move(files)) {}

  void Run(const LakeWorkload& workload, const LakeMutant* mutant) {
    SpawnParts(race_, workload, mutant, files_,
               [this](const LakeWorkload::Part& part, Actor& actor) { Play(part, actor); });
    race_.Always(kHasItsId, [this](Dynamo& dynamo) {
      LakeClient client(dynamo, files_, env_);
      return std::ranges::all_of(SimulatedNames(), [&](const TableName& name) {
        return HasItsId(client.lake().context, name);
      });
    });
    race_.Run([this](Dynamo& dynamo) {
      if (const char* promise = BrokenPromise(dynamo)) race_.Require(false, promise);
    });
  }

 private:
  struct Record {
    std::int64_t snapshot_id;
    std::string schema_id;
    std::vector<lake::Field> fields;
  };

  void Play(const LakeWorkload::Part& part, Actor& actor) {
    using enum LakeRole;
    bool warned = false;
    LakeClient client(actor.dynamo(), actor.files(), actor.env(),
                      {.schema_registry = std::make_shared<FlakyRegistry>(actor),
                       .warn = [&](const std::string&) { warned = true; }});
    const catalog::CatalogContext& context = client.lake().context;
    const auto [name, other] = SimulatedNames();
    if (part.role == kIngester) {
      std::ignore = client.Ingest(FeedOfShard(part.shard).lines, SimulatedIngest(true));
    } else if (part.role == kAlterer) {
      Alter(context, part.actor, "");
      Alter(context, "", part.actor);
    } else if (part.role == kNonExporter) {
      std::ignore = AlterWithoutExport(context);
    } else if (part.role == kRenamer) {
      std::ignore = Rename(context, catalog::Relation::kTable, name, other);
      std::ignore = Rename(context, catalog::Relation::kTable, other, name);
    } else if (part.role == kDropper) {
      drop_reported_ = Drop(context, catalog::Relation::kTable, name) && !warned;
    } else if (part.role == kOutage) {
      std::ignore = context.files.Create(FlakyRegistry::kOutageFile, "");
      std::ignore = context.files.Delete(FlakyRegistry::kOutageFile);
    } else {
      lake::Tail tail(client.lake(), {});
      for (int round = 0; round < 4; ++round) std::ignore = Collect(tail);
    }
  }

  void Alter(const catalog::CatalogContext& context, const std::string& column,
             const std::string& version) {
    const catalog::TableChange change{
        .name = SimulatedNames()[0],
        .update = [&](const Table& base) -> Result<std::optional<TableMetadata>> {
          GROWLER_ASSIGN_OR_RETURN(const auto next, Altered(base, column, version));
          return catalog::NextMetadata(base, next, context.env);
        }};
    const auto done = catalog::CommitTables(context, {&change, 1});
    if (!done && !done.error().outcome_unknown() && !column.empty()) refused_.insert(column);
  }

  // As Java commits: it leaves the item's other attributes as they are.
  static Status AlterWithoutExport(const catalog::CatalogContext& context) {
    const TableName name = SimulatedNames()[0];
    return catalog::RetryRaces(context.env, [&]() -> Status {
      GROWLER_ASSIGN_OR_RETURN(const auto row, catalog::Client(context).Read(catalog::KeyOf(name)));
      GROWLER_ASSIGN_OR_RETURN(const Table base, TableAt(context, name, row));
      GROWLER_ASSIGN_OR_RETURN(const auto altered, Altered(base, kUnexportedColumn, ""));
      GROWLER_ASSIGN_OR_RETURN(const auto next, catalog::NextMetadata(base, altered, context.env));
      catalog::PendingMetadataFile pending(context);
      GROWLER_RETURN_IF_ERROR(pending.Write(next, base.metadata_location));
      return Swap(context, name, row, pending.location(), StampOf(row));
    });
  }

  Status Collect(lake::Tail& tail) {
    return tail.Poll([&](const lake::TailChange& change) {
      records_.push_back({change.snapshot_id,
                          std::string(change.schema_id),
                          {change.fields.begin(), change.fields.end()}});
      return Status();
    });
  }

  static std::vector<lake::Field> FieldsOf(const TableMetadata& metadata) {
    return lake::FieldsOfSchema(*catalog::TableDocument::Of(metadata).current_schema()).value();
  }

  static bool HasItsId(const catalog::CatalogContext& context, const TableName& name) {
    const catalog::Row row = catalog::Client(context).Read(catalog::KeyOf(name)).value();
    if (!row.exists()) return true;
    const Table table = TableAt(context, name, row).value();
    const std::vector<lake::Field> fields = FieldsOf(table.metadata);
    const catalog::Stamp stamp = StampOf(row);
    const auto history = catalog::EmbeddedRegistry(context).History(stamp.subject).value();
    const auto version = std::ranges::find(history, stamp.id, &SchemaVersion::id);
    if (version == history.end() || version->dropped) return false;
    if (table.schema_id.empty()) return fields.back().name == kUnexportedColumn;
    return Describes(context, stamp.id, fields, VersionOf(table.metadata));
  }

  // By snapshot, from the first metadata file that has it.
  std::map<std::int64_t, std::string> VersionsInForce() {
    std::map<std::int64_t, std::string> versions;
    const std::vector<std::string> urls = files_.List("sim://lake").value();
    for (const std::string& url : urls) {
      if (!url.ends_with(".metadata.json")) continue;
      const TableMetadata metadata = TableMetadata::Parse(files_.Read(url).value()).value();
      if (const auto snapshot = lake::CurrentSnapshotId(metadata))
        versions.emplace(*snapshot, VersionOf(metadata));
    }
    return versions;
  }

  const char* BrokenPromise(Dynamo& dynamo) {
    LakeClient client(dynamo, files_, env_);
    const catalog::CatalogContext& context = client.lake().context;
    const auto has_drop = [](const auto& subject) { return subject.second.front().dropped; };
    if (drop_reported_ &&
        std::ranges::none_of(catalog::EmbeddedRegistry(context).AllHistories().value(), has_drop)) {
      return kDropReported;
    }
    if (!client.Ingest(FeedOfShard("c").lines, SimulatedIngest(true))) return kGoesOn;
    for (const TableName& name : SimulatedNames()) {
      const Result<Table> table = LoadTable(context, name);
      if (!table) continue;
      for (const lake::Field& field : FieldsOf(table->metadata)) {
        if (refused_.contains(field.name)) return kFailsCleanly;
      }
      const lake::LakeContext lake{context, client.lake().format, name};
      lake::Tail tail(lake, {});
      if (!Collect(tail)) return kStampedRight;
    }
    std::map<std::int64_t, std::string> versions = VersionsInForce();
    const auto is_right = [&](const Record& record) {
      return Describes(context, record.schema_id, record.fields, versions[record.snapshot_id]);
    };
    return !records_.empty() && std::ranges::all_of(records_, is_right) ? nullptr : kStampedRight;
  }

  Race& race_;
  MemoryFiles files_;
  SeededEnv env_{2};
  std::vector<Record> records_;
  std::set<std::string> refused_;  // Columns.
  bool drop_reported_ = false;
};

}  // namespace

void RunSchemaWorkload(Race& race, const LakeWorkload& workload, const LakeMutant* mutant,
                       MemoryFiles::State files) {
  SchemaRun(race, std::move(files)).Run(workload, mutant);
}

}  // namespace growler::sim

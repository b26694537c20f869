#include "core/lake/ingest.h"

#include <utility>

#include "core/catalog/metadata/table_document.h"
#include "core/catalog/metadata/table_versions.h"
#include "core/catalog/operations.h"
#include "core/lake/compact.h"
#include "core/lake/expire.h"
#include "core/lake/flush.h"
#include "core/lake/rows/iceberg_json.h"
#include "core/lake/rows/values.h"
#include "core/lake/table/retention.h"

namespace growler::lake {
namespace {

Result<TableMetadata> FirstLakeMetadata(const Layout& layout, Properties properties,
                                        std::string_view location, Env& env) {
  const catalog::TablePlan plan{
      .schema = SchemaOf(layout, nullptr),
      .partition_spec = {{"fields", PartitionFieldsOf(layout)}},
      .properties = {{kSettingsProperty, FormatSettings(layout.settings)},
                     {"write.metadata.delete-after-commit.enabled", "true"},
                     {"write.delete.mode", "merge-on-read"}}};
  GROWLER_ASSIGN_OR_RETURN(const TableMetadata first, catalog::FirstMetadata(plan, location, env));
  properties[catalog::kExtrasProperty] = catalog::ExtrasFolderFor(location, first.uuid());
  return first.WithProperties({.set = std::move(properties)});
}

Status CheckDeclaredTypes(const Layout& layout, const Settings& wanted) {
  for (const auto& [name, text] : wanted.types) {
    const std::optional<std::size_t> place = layout.Find(name);
    if (!place || layout.fields[*place].type == ParseEncoding(text).value().type) continue;
    return BadArgument("Column '{}' is of type {} already, which --type cannot change", name,
                       NameOfType(layout.fields[*place].type));
  }
  return {};
}

class Ingester {
 public:
  Ingester(const LakeContext& lake, Source& source, const IngestOptions& options,
           IngestReport& report)
      : lake_(lake), source_(source), options_(options), report_(report) {}

  Status Run() {
    GROWLER_RETURN_IF_ERROR(source_.Propose(wanted_));
    while (!ended_) {
      GROWLER_RETURN_IF_ERROR(UntilSettled(lake_, [this] {
        Status status = Step();
        if (!status) version_.reset();
        return status;
      }));
      if (stop_) return Failure(*stop_);
      GROWLER_RETURN_IF_ERROR(Tidy());
    }
    report_.warnings = source_.Warnings();
    if (version_) WarnOfUnusedNames(version_->layout);
    return {};
  }

 private:
  Status Load() {
    Result<Version> loaded = LoadVersion(lake_);
    if (loaded && (uuid_.empty() || uuid_ == loaded->table.metadata.uuid())) {
      uuid_ = loaded->table.metadata.uuid();
      version_ = std::move(*loaded);
      GROWLER_RETURN_IF_ERROR(SetProperties(*version_));
      return CheckRetention(version_->table.metadata.properties());
    }
    if (!loaded && loaded.error().code != ErrorCode::kNoSuchTable &&
        loaded.error().code != ErrorCode::kResourceNotFound) {
      return Failure(loaded.error());
    }
    if (uuid_.empty()) return {};
    return Fail(ErrorCode::kNoSuchTable, "Table {} was dropped or renamed", ToString(lake_.table));
  }

  // Once in a run, so that it does not undo what others set later.
  Status SetProperties(Version& version) {
    if (has_properties_) return {};
    const Table& base = version.table;
    GROWLER_ASSIGN_OR_RETURN(const auto next, base.metadata.WithProperties({options_.properties}));
    if (next.properties() != base.metadata.properties()) {
      GROWLER_ASSIGN_OR_RETURN(version.table, catalog::CommitTable(lake_.context, base, next));
    }
    has_properties_ = true;
    return {};
  }

  Result<Batch> EmptyBatch() const {
    if (!version_) {
      GROWLER_RETURN_IF_ERROR(CheckSettings(wanted_));
      return Batch{.layout = {wanted_}};
    }
    Batch batch{version_->layout, version_->state->positions};
    GROWLER_ASSIGN_OR_RETURN(batch.layout.settings, Merged(batch.layout.settings, wanted_));
    GROWLER_RETURN_IF_ERROR(CheckDeclaredTypes(batch.layout, wanted_));
    return batch;
  }

  Status Step() {
    if (!version_) GROWLER_RETURN_IF_ERROR(Load());
    GROWLER_ASSIGN_OR_RETURN(Batch batch, EmptyBatch());
    batch.rows.Reserve(last_bytes_ + (last_bytes_ / 8));
    GROWLER_RETURN_IF_ERROR(source_.Fill(batch, options_.limits));
    // After a bad first event the user may want other types.
    const bool has_shape = !batch.layout.fields.empty() && !(batch.stop && batch.changes.empty());
    if (!version_ && has_shape) GROWLER_RETURN_IF_ERROR(Create(batch.layout));
    if (version_ && (batch.positions != version_->state->positions || !batch.changes.empty() ||
                     batch.layout.settings != version_->layout.settings)) {
      GROWLER_RETURN_IF_ERROR(Commit(batch));
    }
    last_bytes_ = batch.rows.bytes();
    ended_ = batch.ended;
    stop_ = std::move(batch.stop);
    return {};
  }

  Status Create(const Layout& layout) {
    const catalog::CatalogContext& context = lake_.context;
    GROWLER_RETURN_IF_ERROR(catalog::Initialize(context));
    GROWLER_RETURN_IF_ERROR(catalog::EnsureNamespace(context, lake_.table.parent));
    Result<Table> table =
        catalog::CreateTable(context, lake_.table, "", [&](std::string_view location) {
          return FirstLakeMetadata(layout, options_.properties, location, context.env);
        });
    if (!table && table.error().code == ErrorCode::kAlreadyExists) {
      return FailWith(ErrorCode::kCommitFailed, table.error().message);
    }
    GROWLER_RETURN_IF_ERROR(table);
    uuid_ = table->metadata.uuid();
    has_properties_ = true;
    GROWLER_ASSIGN_OR_RETURN(version_, VersionWithoutSnapshotState(std::move(*table)));
    return {};
  }

  Status Commit(const Batch& batch) {
    PendingSnapshot pending(lake_, *version_, batch.layout);
    GROWLER_ASSIGN_OR_RETURN(Version next,
                             pending.Finish(Flush(lake_, *version_, batch, maps_, pending)));
    report_.events += std::ssize(batch.changes) + (batch.truncates ? 1 : 0);
    report_.changes += next.state->next_ordinal - version_->state->next_ordinal;
    report_.repeats += batch.repeats;
    ++report_.commits;
    version_ = std::move(next);
    untidy_ = true;
    options_.committed(report_);
    return {};
  }

  // Or else a table that is followed for days would have millions of files and snapshots.
  Status Tidy() {
    if (!std::exchange(untidy_, false)) return {};
    const bool compacts = HasSmallFiles(*version_->state);
    GROWLER_ASSIGN_OR_RETURN(const bool expires,
                             IsDueForExpiry(version_->table.metadata, lake_.context.env.Now()));
    if (compacts) GROWLER_RETURN_IF_ERROR(Compact(lake_, Effort::kSmallFiles));
    if (expires) GROWLER_RETURN_IF_ERROR(Expire(lake_, std::nullopt));
    if (compacts || expires) version_.reset();
    return {};
  }

  void WarnOfUnusedNames(const Layout& layout) {
    const auto check = [&](std::string_view flag, const std::string& name) {
      if (layout.Find(name)) return;
      report_.warnings.push_back(
          fmt::format("{} names '{}', which is not a column yet", flag, name));
    };
    for (const auto& [name, type] : wanted_.types) check("--type", name);
    for (const std::string& name : wanted_.indexes) check("--index", name);
  }

  const LakeContext& lake_;
  Source& source_;
  const IngestOptions& options_;
  IngestReport& report_;
  Settings wanted_ = options_.settings;
  std::optional<Version> version_;
  std::string uuid_;
  KeyMaps maps_;
  std::size_t last_bytes_ = 0;  // Of the batch before.
  bool has_properties_ = options_.properties.empty();
  bool untidy_ = false;
  bool ended_ = false;
  std::optional<Error> stop_;
};

}  // namespace

Status Ingest(const LakeContext& lake, Source& source, const IngestOptions& options,
              IngestReport& report) {
  GROWLER_RETURN_IF_ERROR(catalog::CheckName(lake.table));
  for (const auto& [name, type] : options.settings.types)
    GROWLER_RETURN_IF_ERROR(ParseEncoding(type));
  for (const char* own : {kSettingsProperty, catalog::kExtrasProperty}) {
    if (options.properties.contains(own))
      return BadArgument("Ingest keeps the property {} itself", own);
  }
  GROWLER_RETURN_IF_ERROR(CheckRetention(options.properties));
  return Ingester(lake, source, options, report).Run();
}

}  // namespace growler::lake

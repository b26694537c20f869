#include "core/discovery/sync/sync.h"

#include <algorithm>
#include <array>

#include "core/discovery/parallel.h"

namespace growler::lake {
namespace {

// That many ids fit any server's limit on a URL.
constexpr std::size_t kTablesInCall = 20;

Status UploadFrom(Upload upload) {
  GROWLER_RETURN_IF_ERROR(upload.options.go_on());
  const bool is_iceberg = upload.table.format == TableFormat::kIceberg;
  // The folder may have held a table of the other format.
  if (IsMetadataFileName(upload.checkpoint.last_file) != is_iceberg) upload.checkpoint = {};
  // Archiving, or a writer's clean-up, can take a file between the listing and the read.
  constexpr int kTries = 3;
  for (int tries = 1;; ++tries) {
    upload.outcome.warnings.clear();
    Status status = is_iceberg ? UploadIceberg(upload) : UploadHudi(upload);
    if (status || status.error().code != ErrorCode::kFileNotFound || tries == kTries) return status;
  }
}

}  // namespace

Status UploadIceberg(Upload& upload) {
  const SyncedTable& table = upload.table;
  GROWLER_ASSIGN_OR_RETURN(
      const std::optional<IcebergPointer> pointer,
      FindIcebergPointer(upload.folders, table.url, table.hint, Folders::Times::kNeeded));
  if (!pointer) return Fail(ErrorCode::kNoSuchTable, "It is no longer an Iceberg table");
  upload.outcome.warnings = pointer->warnings;
  const std::array file{UploadFile{std::string(LastSegmentOf(pointer->location)), pointer->location,
                                   pointer->modified}};
  Checkpoint& checkpoint = upload.checkpoint;
  // A table that is made again has a v1.metadata.json again.
  if (checkpoint.last_file == file[0].name && checkpoint.modified == pointer->modified) return {};
  if (checkpoint.batch == 0) {
    GROWLER_RETURN_IF_ERROR(
        upload.receiver.Initialize(table, LastSegmentOf(table.url), "COPY_ON_WRITE"));
  }
  GROWLER_RETURN_IF_ERROR(
      upload.receiver.Upload(table.id, Timeline::kActive, file, upload.folders));
  checkpoint = {checkpoint.batch, pointer->modified, file[0].name, "", true};
  GROWLER_RETURN_IF_ERROR(upload.receiver.Save(table.id, Timeline::kActive, file, checkpoint));
  ++upload.outcome.files;
  return {};
}

std::vector<SyncOutcome> Sync(Folders& folders, ReceiverClient& receiver,
                              std::span<const SyncedTable> tables, const SyncOptions& options) {
  std::vector<SyncOutcome> outcomes(tables.size());
  std::vector<Checkpoint> checkpoints(tables.size());
  Status reached;
  for (std::size_t first = 0; first < tables.size(); first += kTablesInCall) {
    const auto group = tables.subspan(first, std::min(kTablesInCall, tables.size() - first));
    auto known = reached ? receiver.Checkpoints(group) : Failure(reached.error());
    if (!known && known.error().code != ErrorCode::kRefused) reached = Failure(known.error());
    for (std::size_t i = first; i < first + group.size(); ++i) {
      if (known) checkpoints[i] = (*known)[tables[i].id];
      if (!known) outcomes[i].status = Failure(known.error());
    }
  }
  constexpr std::array kFormats{TableFormat::kHudi, TableFormat::kIceberg};
  InParallel(kFormats.size(), kFormats.size(), [&](std::size_t format) {
    InParallel(tables.size(), options.jobs, [&](std::size_t i) {
      if (tables[i].format != kFormats.at(format) || !outcomes[i].status) return;
      outcomes[i].status =
          UploadFrom({folders, receiver, options, tables[i], checkpoints[i], outcomes[i]});
    });
  });
  return outcomes;
}

}  // namespace growler::lake

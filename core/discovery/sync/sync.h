// Sending the metadata of tables to a receiver, from where it last got to.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/discovery/sync/receiver_client.h"

namespace growler::lake {

struct SyncOptions {
  bool passes_incomplete = false;  // Or else it waits at a Hudi instant that has not completed.
  std::size_t active_batch = 20;
  std::size_t archived_batch = 2;
  std::size_t jobs = 1;  // For each format.
  std::function<Status()> go_on = [] { return Status(); };
};

struct SyncOutcome {
  std::size_t files = 0;  // That were sent, and are under a checkpoint.
  std::vector<std::string> warnings;
  Status status;
};

// What an uploader works with, for one table.
struct Upload {
  Folders& folders;
  ReceiverClient& receiver;
  const SyncOptions& options;
  const SyncedTable& table;
  Checkpoint checkpoint;  // Its batch is 0 if the table has to be initialized.
  SyncOutcome& outcome;
};

Status UploadHudi(Upload& upload);
Status UploadIceberg(Upload& upload);

// One outcome for each table. The two formats' uploaders run at the same time.
std::vector<SyncOutcome> Sync(Folders& folders, ReceiverClient& receiver,
                              std::span<const SyncedTable> tables, const SyncOptions& options);

}  // namespace growler::lake

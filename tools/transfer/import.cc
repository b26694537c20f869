#include "tools/transfer/import.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/base/retry.h"
#include "core/engine/storage/staged_import.h"
#include "core/model/item_rules.h"
#include "core/model/limits.h"
#include "store/os/interrupt.h"
#include "tools/transfer/dry_run_table.h"
#include "tools/transfer/export_folder.h"
#include "tools/transfer/item_reader.h"
#include "tools/transfer/spool.h"

namespace growler::transfer {
namespace {

// JSON can make items ten times larger, and a batch with one item more must fit a request.
constexpr std::size_t kImportBatchBytes = 512 * kKiB;

class FileSource final : public ByteSource {
 public:
  FileSource(File file, std::function<void(std::size_t bytes)> on_read)
      : file_(std::move(file)), on_read_(std::move(on_read)) {}

  Result<std::string> Next() override {
    std::string piece(64 * kKiB, '\0');
    piece.resize(
        std::feof(file_.get()) != 0 ? 0 : std::fread(piece.data(), 1, piece.size(), file_.get()));
    if (std::ferror(file_.get()) != 0) return Cannot("read", "the file");
    on_read_(piece.size());
    return piece;
  }

 private:
  File file_;
  std::function<void(std::size_t bytes)> on_read_;
};

Result<std::vector<DataFile>> FilesIn(const std::vector<std::string>& paths) {
  std::vector<DataFile> files;
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (path == kStandardStream || !std::filesystem::is_directory(path, ignored)) {
      files.push_back({path});
      continue;
    }
    GROWLER_ASSIGN_OR_RETURN(const std::vector<DataFile> listed, DataFilesOf(path));
    files.insert(files.end(), listed.begin(), listed.end());
  }
  return files;
}

// Zero for a pipe.
std::uint64_t TotalBytesOf(const std::vector<DataFile>& files) {
  std::uint64_t total = 0;
  for (const DataFile& file : files) {
    std::error_code unknown;
    const auto size = std::filesystem::file_size(
        file.path == kStandardStream ? "/dev/stdin" : file.path, unknown);
    total += unknown ? 0 : size;
  }
  return total;
}

// The first half of the job.
Status CheckAndSpool(const Job& job, const std::vector<DataFile>& files, DryRunTable& dry_run,
                     Spool& spool) {
  const auto total = static_cast<double>(TotalBytesOf(files));
  double done = 0;
  const auto on_read = [&](std::size_t bytes) {
    done += static_cast<double>(bytes);
    job.show_progress(total > 0 ? std::min(done / total, 1.0) / 2 : 0);
  };
  const auto visit = [&](const Item& item) -> Status {
    const Status accepted = dry_run.Put(item);
    if (!accepted) return FailWith(ErrorCode::kInvalidArgument, accepted.error().message);
    return spool.Add(item);
  };
  for (const auto& [path, promised] : files) {
    const std::string name = path == kStandardStream ? "standard input" : path;
    File file(path == kStandardStream ? stdin : std::fopen(path.c_str(), "rb"));
    if (!file) return Cannot("read", name, errno, ErrorCode::kInvalidArgument);
    const std::uint64_t before = spool.size();
    const Status read = ReadItems(std::make_unique<FileSource>(std::move(file), on_read), visit);
    if (!read) return Fail(read.error().code, "{}, {}", name, read.error().message);
    if (promised && *promised != spool.size() - before) {
      return Fail(ErrorCode::kInvalidArgument, "{} has {} items, but its manifest says {}", name,
                  spool.size() - before, *promised);
    }
  }
  return spool.Rewind();
}

// Takes the spooled items in batches that one BatchWriteItem could carry.
Status ForEachBatch(Spool& spool, const std::vector<KeyElement>& key,
                    const std::function<Status(std::vector<Item> batch)>& visit) {
  std::vector<Item> batch;
  std::size_t bytes = 0;
  for (std::uint64_t taken = 0; taken < spool.size(); ++taken) {
    GROWLER_ASSIGN_OR_RETURN(Item item, spool.Take());
    const auto same_key = [&](const Item& other) {
      return std::ranges::all_of(key, [&](const KeyElement& part) {
        return *other.Find(part.name) == *item.Find(part.name);
      });
    };
    // A key that the batch has already starts the next, so that the later item wins.
    if (batch.size() == kMaxBatchWrites || bytes >= kImportBatchBytes ||
        std::ranges::any_of(batch, same_key)) {
      GROWLER_RETURN_IF_ERROR(visit(std::exchange(batch, {})));
      bytes = 0;
    }
    bytes += SizeOf(item);
    batch.push_back(std::move(item));
  }
  return batch.empty() ? Status() : visit(std::move(batch));
}

double ShareOf(std::uint64_t items, const Spool& spool) {
  return static_cast<double>(items) / static_cast<double>(spool.size());
}

Status SendBatch(const Job& job, std::vector<Item> items, std::uint64_t& written) {
  std::vector<BatchWrite> batch;
  batch.reserve(items.size());
  for (Item& item : items) batch.emplace_back(BatchPut{std::move(item)});
  Backoff backoff(job.env, kJobRetries);
  while (!batch.empty()) {
    const std::size_t sent = batch.size();
    BatchWriteItemRequest request;
    request.tables[job.table] = std::exchange(batch, {});
    GROWLER_ASSIGN_OR_RETURN(Response response, CallWithRetries(job, std::move(request)));
    auto& unprocessed = std::get<BatchWriteItemResponse>(response).unprocessed_items;
    if (!unprocessed.empty()) batch = std::move(unprocessed.begin()->second);
    if (batch.size() < sent) {
      written += sent - batch.size();
      backoff = Backoff(job.env, kJobRetries);
    }
    if (!batch.empty() && !backoff.Wait()) {
      return Fail(ErrorCode::kThrottling, "The server keeps leaving items unprocessed");
    }
  }
  return {};
}

// The second half, through DynamoDB's API.
Status WriteByRequests(const Job& job, const TableDescription& table, Spool& spool) {
  std::uint64_t written = 0;
  const Status status = ForEachBatch(spool, table.key_schema, [&](std::vector<Item> batch) {
    job.show_progress((1 + ShareOf(written, spool)) / 2);
    return SendBatch(job, std::move(batch), written);
  });
  if (status) return {};
  return Fail(status.error().code,
              "{} (at least {} of {} items were imported; to finish, run the same import again)",
              status.error().message, written, spool.size());
}

// The second half, in a data directory.
Status WriteWhole(const Job& job, const TableDescription& table, Spool& spool) {
  engine::StagedImport& staging = *job.staging;
  const auto send = [&job](const Request& batch) { return job.dynamo.Call(batch); };
  std::uint64_t done = 0;
  const auto advance = [&](std::size_t items) {
    done += items;
    job.show_progress((2 + ShareOf(done, spool)) / 4);
    return FailIfInterrupted();
  };
  Status status = ForEachBatch(spool, table.key_schema, [&](const std::vector<Item>& batch) {
    const Status added = staging.Add(batch);
    return added ? advance(batch.size()) : added;
  });
  if (!status) {
    (void)staging.Settle(send);  // Or else the next start drops what was staged.
    return Fail(status.error().code, "{} (nothing was imported)", status.error().message);
  }
  if (status = staging.Commit(table.name); !status) {
    return Fail(status.error().code, "{} (all items will be imported, or none)",
                status.error().message);
  }
  status = staging.Settle(send, advance);
  if (status || status.error().code == ErrorCode::kItemCollectionSizeLimitExceeded) return status;
  return Fail(status.error().code, "{} (the import finishes when the directory is next served)",
              status.error().message);
}

}  // namespace

Result<std::uint64_t> Import(const Job& job, const std::vector<std::string>& paths) {
  GROWLER_ASSIGN_OR_RETURN(const std::vector<DataFile> files, FilesIn(paths));
  GROWLER_ASSIGN_OR_RETURN(const TableDescription table, DescribeJobTable(job));
  GROWLER_ASSIGN_OR_RETURN(const auto dry_run, DryRunTable::Of(table, job.env));
  GROWLER_ASSIGN_OR_RETURN(Spool spool, Spool::Open());
  if (const Status checked = CheckAndSpool(job, files, *dry_run, spool); !checked) {
    return Fail(checked.error().code, "{} (nothing was imported)", checked.error().message);
  }
  CatchInterrupts();
  GROWLER_RETURN_IF_ERROR(job.staging != nullptr ? WriteWhole(job, table, spool)
                                                 : WriteByRequests(job, table, spool));
  return spool.size();
}

}  // namespace growler::transfer

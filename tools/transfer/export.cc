#include "tools/transfer/export.h"

#include <cmath>
#include <filesystem>
#include <utility>

#include "core/base/text.h"
#include "core/model/ordered_bytes.h"
#include "core/wire/wire.h"
#include "store/os/interrupt.h"
#include "tools/transfer/export_folder.h"
#include "tools/transfer/file.h"
#include "tools/transfer/output_file.h"

namespace growler::transfer {
namespace {

// A table's item count is hours old, but a scan goes by the hash of the partition key.
double FractionScanned(const TableDescription& table, const Item& last_key) {
  const Value* partition =
      table.key_schema.empty() ? nullptr : last_key.Find(table.key_schema.front().name);
  if (partition == nullptr) return 0;
  const Type type = partition->type();
  if (type != Type::kString && type != Type::kNumber && type != Type::kBinary) return 0;
  std::string bytes;
  AppendOrdered(bytes, *partition);
  return std::ldexp(static_cast<double>(HashBytes(bytes)), -64);
}

// JSON may leave DEL and C1 as they are, and the items may go to a terminal.
std::string WithoutRawControls(std::string json) {
  const bool may_have_any =
      json.find('\x7f') != std::string::npos || json.find('\xc2') != std::string::npos;
  return may_have_any ? EscapeControls(json) : std::move(json);
}

Result<std::uint64_t> WriteItems(const Job& job, const TableDescription& table, OutputFile file,
                                 bool as_scan) {
  if (as_scan) GROWLER_RETURN_IF_ERROR(file.Write("{\n    \"Items\": ["));
  std::uint64_t count = 0;
  ScanRequest scan{.table = job.table, .consistent_read = true};
  do {
    GROWLER_ASSIGN_OR_RETURN(Response response, CallWithRetries(job, scan));
    Page& page = std::get<Page>(response);
    for (const Item& item : page.items) {
      const std::string json = WithoutRawControls(wire::EncodeItemJson(item));
      GROWLER_RETURN_IF_ERROR(
          file.Write(as_scan ? fmt::format("{}\n        {}", count == 0 ? "" : ",", json)
                             : fmt::format("{{\"Item\":{}}}\n", json)));
      ++count;
    }
    scan.exclusive_start_key = std::move(page.last_evaluated_key);
    job.show_progress(scan.exclusive_start_key ? FractionScanned(table, *scan.exclusive_start_key)
                                               : 1);
  } while (scan.exclusive_start_key);
  if (as_scan) {
    GROWLER_RETURN_IF_ERROR(
        file.Write(fmt::format("\n    ],\n    \"Count\": {0},\n    \"ScannedCount\": {0},\n    "
                               "\"ConsumedCapacity\": null\n}}\n",
                               count)));
  }
  GROWLER_RETURN_IF_ERROR(file.Close());
  return count;
}

Result<std::uint64_t> ExportToFile(const Job& job, const TableDescription& table,
                                   const std::string& path, bool as_scan) {
  const bool gzip = path.ends_with(".gz");
  std::error_code ignored;
  if (path == kStandardStream || std::filesystem::is_other(path, ignored)) {  // Such as a pipe.
    const std::string name = path == kStandardStream ? "standard output" : path;
    GROWLER_ASSIGN_OR_RETURN(OutputFile stream, OutputFile::Create(path, name, gzip));
    return WriteItems(job, table, std::move(stream), as_scan);
  }
  if (path.ends_with('/') || std::filesystem::is_directory(path, ignored)) {
    return Fail(ErrorCode::kInvalidArgument, "{} is a folder. Name a file, or use --format folder",
                path);
  }
  CatchInterrupts();
  const AtomicFile staged(path, job.env);
  GROWLER_ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(staged.path(), path, gzip));
  staged.InheritPermissions();
  GROWLER_ASSIGN_OR_RETURN(const auto count, WriteItems(job, table, std::move(file), as_scan));
  GROWLER_RETURN_IF_ERROR(staged.Publish());
  return count;
}

Result<std::uint64_t> FillFolder(const Job& job, const TableDescription& table,
                                 const std::string& path) {
  const AtomicFile staged(std::filesystem::path(path) / kExportsFolder, job.env);
  const ExportFolder folder(staged.path(), job.env);
  std::error_code error;
  std::filesystem::create_directories(folder.data_file().parent_path(), error);
  if (error) return Cannot("write", path, error.value());
  GROWLER_ASSIGN_OR_RETURN(OutputFile file,
                           OutputFile::Create(folder.data_file(), path, /*gzip=*/true));
  GROWLER_ASSIGN_OR_RETURN(const auto count,
                           WriteItems(job, table, std::move(file), /*as_scan=*/false));
  GROWLER_RETURN_IF_ERROR(folder.WriteManifests(table, count, job.env.Now()));
  GROWLER_RETURN_IF_ERROR(staged.Publish());
  return count;
}

Result<std::uint64_t> ExportToFolder(const Job& job, const TableDescription& table,
                                     const std::string& path) {
  if (path == kStandardStream) {
    return Fail(ErrorCode::kInvalidArgument, "A folder cannot go to standard output");
  }
  std::error_code error;
  if (std::filesystem::exists(std::filesystem::path(path) / kExportsFolder, error)) {
    return Fail(ErrorCode::kInvalidArgument, "{} holds an export already", path);
  }
  CatchInterrupts();
  const bool is_new = std::filesystem::create_directory(path, error);
  if (error) return Cannot("create", path, error.value());
  Result<std::uint64_t> count = FillFolder(job, table, path);
  if (!count && is_new) std::filesystem::remove(path, error);
  return count;
}

}  // namespace

Result<std::uint64_t> Export(const Job& job, const std::string& path, ExportFormat format) {
  GROWLER_ASSIGN_OR_RETURN(const TableDescription table, DescribeJobTable(job));
  if (format == ExportFormat::kFolder) return ExportToFolder(job, table, path);
  return ExportToFile(job, table, path, format == ExportFormat::kScan);
}

}  // namespace growler::transfer

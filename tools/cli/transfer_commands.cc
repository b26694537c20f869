// `growler import` and `growler export`.
#include <cstdio>
#include <memory>

#include <sys/stat.h>
#include <unistd.h>

#include "core/base/check.h"
#include "core/base/text.h"
#include "core/engine/storage/staged_import.h"
#include "core/wire/json_writer.h"
#include "growler/remote.h"
#include "store/rocksdb/data_directory.h"
#include "tools/cli/catalog_output.h"
#include "tools/cli/commands.h"
#include "tools/cli/progress_bar.h"
#include "tools/server/databases.h"
#include "tools/transfer/export.h"
#include "tools/transfer/file.h"
#include "tools/transfer/import.h"

namespace growler::cli {
namespace {

struct TransferArguments {
  std::string table;
  std::string data;
  std::string endpoint;
  std::string access_key;
  std::string token;
  bool json = false;
  std::vector<std::string> sources;
  std::string target;
  std::string format = "lines";
};

using Transfer = std::function<Result<std::uint64_t>(const transfer::Job& job)>;

Result<std::uint64_t> OpenAndTransfer(const TransferArguments& arguments, const Transfer& run) {
  if (arguments.data.empty() == arguments.endpoint.empty()) {
    return Fail(ErrorCode::kInvalidArgument, "Give either --data DIR or --endpoint URL");
  }
  ProgressBar bar;
  const auto run_on = [&](Dynamo& dynamo, engine::StagedImport* staging) {
    const auto show_progress = [&](double fraction) {
      // Items and a bar would garble each other on one terminal.
      if (arguments.target != transfer::kStandardStream || isatty(STDOUT_FILENO) == 0)
        bar.Show(fraction);
    };
    return run({dynamo, SystemEnv(), arguments.table, show_progress, staging});
  };
  if (arguments.data.empty()) {
    ConnectOptions options{.token = arguments.token};
    if (!arguments.access_key.empty()) options.access_key = arguments.access_key;
    GROWLER_ASSIGN_OR_RETURN(const auto remote, Connect(arguments.endpoint, options));
    Result<std::uint64_t> count = run_on(*remote, nullptr);
    if (!count && count.error().code == ErrorCode::kResourceNotFound) {
      count.error().message +=
          fmt::format(" (with --isolate: for --access-key {})", options.access_key);
    }
    return count;
  }
  if (DataDirectory::IsVacant(arguments.data)) {
    return Fail(ErrorCode::kResourceNotFound, "{} holds no database, so no table named {}",
                arguments.data, arguments.table);
  }
  GROWLER_ASSIGN_OR_RETURN(
      const auto databases,
      server::Databases::Open(
          {.directory = arguments.data, .read_only = arguments.sources.empty(), .isolate = true},
          SystemEnv()));
  GROWLER_ASSIGN_OR_RETURN(server::HostedDatabase* const database,
                           databases->FindOrAdd(arguments.access_key));
  engine::StagedImport staging(database->storage(), database->id());
  return run_on(*database, &staging);
}

// `summary` has places for "3 items" and the table's name.
ExitStatus RunTransfer(const TransferArguments& arguments,
                       fmt::format_string<std::string, const std::string&> summary,
                       const Transfer& run) {
  std::FILE* out = arguments.target == transfer::kStandardStream ? stderr : stdout;
  const Result<std::uint64_t> count = OpenAndTransfer(arguments, run);
  if (!count) {
    if (arguments.json) std::fputs((ErrorAsJson(count.error()) + '\n').c_str(), out);
    return Report(count.error());
  }
  wire::JsonWriter json;
  json.BeginObject();
  json.Key("table");
  json.String(arguments.table);
  json.Key("items");
  json.Raw(std::to_string(*count));
  json.EndObject();
  const std::string line =
      arguments.json
          ? json.Finish()
          : fmt::format(summary, fmt::format("{} item{}", *count, *count == 1 ? "" : "s"),
                        arguments.table);
  std::fputs((EscapeControls(line) + '\n').c_str(), out);
  return ExitStatus::kSuccess;
}

void AddTransferOptions(Command& command, TransferArguments& arguments) {
  command.Text("--table", "NAME", arguments.table, "The table, which must exist").Required();
  command.Text("--data", "DIR", arguments.data, "Open this data directory");
  const Option endpoint =
      command.Text("--endpoint", "URL", arguments.endpoint, "Use this running server instead");
  command.Text("--token", "TEXT", arguments.token, "That server's token (default: $GROWLER_TOKEN)")
      .Needs(endpoint);
  command.Text("--access-key", "KEY", arguments.access_key,
               "Whose database to use, if it is served with --isolate");
  command.Flag("--json", arguments.json, "Print the outcome as one JSON object");
}

// Such as /dev/stdout, which must not be replaced by a file, nor get the outcome among its items.
bool IsStandardOutput(const std::string& path) {
  struct stat named{};
  struct stat output{};
  return stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
         named.st_dev == output.st_dev && named.st_ino == output.st_ino;
}

transfer::ExportFormat ExportFormatNamed(std::string_view name) {
  if (name == "scan") return transfer::ExportFormat::kScan;
  return name == "folder" ? transfer::ExportFormat::kFolder : transfer::ExportFormat::kLines;
}

}  // namespace

void DeclareImport(Command& root) {
  const auto arguments = std::make_shared<TransferArguments>();
  Command command = root.Subcommand(
      "import", "Put the items of an AWS export or a scan into a table",
      "growler import --endpoint http://127.0.0.1:8000 --table orders orders.json.gz");
  command
      .Texts("PATH", "", arguments->sources,
             "DynamoDB JSON lines or the output of `aws dynamodb scan`, gzip or plain; an export's "
             "folder; or - for standard input")
      .Required();
  AddTransferOptions(command, *arguments);
  command.OnRun([arguments] {
    return RunTransfer(*arguments, "Imported {} into {}", [&](const transfer::Job& job) {
      return transfer::Import(job, arguments->sources);
    });
  });
}

void DeclareExport(Command& root) {
  const auto arguments = std::make_shared<TransferArguments>();
  Command command = root.Subcommand("export", "Write a table's items as AWS exports them",
                                    "growler export --data ./data --table orders orders.json.gz");
  command
      .Text("PATH", "", arguments->target,
            "Where to write, with gzip if it ends in .gz; or - for standard output")
      .Required();
  AddTransferOptions(command, *arguments);
  command
      .Text("--format", "NAME", arguments->format,
            "lines (default), scan (as `aws dynamodb scan` prints) or folder (with manifests)")
      .OneOf({"lines", "scan", "folder"});
  command.OnRun([arguments] {
    if (IsStandardOutput(arguments->target)) arguments->target = transfer::kStandardStream;
    return RunTransfer(*arguments, "Exported {} from {}", [&](const transfer::Job& job) {
      return transfer::Export(job, arguments->target, ExportFormatNamed(arguments->format));
    });
  });
}

}  // namespace growler::cli

// `growler check`.
#include <cstdio>
#include <memory>

#include <nlohmann/json.hpp>

#include "core/base/check.h"
#include "store/data_check.h"
#include "tools/cli/catalog_output.h"
#include "tools/cli/commands.h"
#include "tools/cli/printing.h"

namespace growler::cli {
namespace {

struct CheckArguments {
  std::string directory;
  bool json = false;
};

std::string CheckAsJson(const DataCheck& check) {
  const engine::IntegrityCheck& integrity = check.integrity;
  const nlohmann::ordered_json object{
      {"sound", integrity.problem_count == 0},
      {"closed_cleanly", check.closed_cleanly},
      {"databases", check.databases},
      {"snapshots", check.snapshots},
      {"tables", integrity.tables},
      {"backups", integrity.backups},
      {"items", integrity.items},
      {"index_entries", integrity.index_entries},
      {"log_records", integrity.log_records},
      {"buckets", integrity.buckets},
      {"objects", integrity.objects},
      {"unfinished", integrity.unfinished},
      {"problem_count", integrity.problem_count},
      {"problems", integrity.problems},
  };
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::string WithCount(std::uint64_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

std::string CheckAsText(const std::string& directory, const DataCheck& check) {
  const engine::IntegrityCheck& integrity = check.integrity;
  std::string text;
  for (const std::string& line : integrity.unfinished)
    text += fmt::format("unfinished: {}\n", line);
  for (const std::string& line : integrity.problems) text += fmt::format("problem: {}\n", line);
  if (integrity.problem_count > 0) {
    return text + fmt::format("{} is damaged: {}{}\n", directory,
                              WithCount(integrity.problem_count, "problem", "problems"),
                              integrity.problem_count > integrity.problems.size()
                                  ? ", of which those are the first"
                                  : "");
  }
  if (!check.closed_cleanly) text += "It was not closed cleanly; the next start recovers it.\n";
  const std::string objects =
      integrity.buckets == 0
          ? ""
          : fmt::format("{}, {}, ", WithCount(integrity.buckets, "bucket", "buckets"),
                        WithCount(integrity.objects, "object", "objects"));
  return text + fmt::format("{} is sound: {}, {}, {}, {}, {}, {}{}\n", directory,
                            WithCount(integrity.tables, "table", "tables"),
                            WithCount(integrity.backups, "backup", "backups"),
                            WithCount(integrity.items, "item", "items"),
                            WithCount(integrity.index_entries, "index entry", "index entries"),
                            WithCount(integrity.log_records, "log record", "log records"), objects,
                            WithCount(check.snapshots, "snapshot", "snapshots"));
}

ExitStatus RunCheck(const CheckArguments& arguments) {
  const Result<DataCheck> check = CheckDataDirectory(arguments.directory);
  if (!check) {
    if (arguments.json) std::puts(ErrorAsJson(check.error()).c_str());
    return Report(check.error());
  }
  fmt::print("{}", EscapeAllButLayout(arguments.json ? CheckAsJson(*check)
                                                     : CheckAsText(arguments.directory, *check)));
  return check->integrity.problem_count == 0 ? ExitStatus::kSuccess : ExitStatus::kFailure;
}

}  // namespace

void DeclareCheck(Command& root) {
  const auto arguments = std::make_shared<CheckArguments>();
  Command command = root.Subcommand("check", "Verify a data directory, without changing it",
                                    "growler check ./data");
  command.Text("DIR", "", arguments->directory, "A data directory that no server is using")
      .Required();
  command.Flag("--json", arguments->json, "Print the outcome as one JSON object");
  command.OnRun([arguments] { return RunCheck(*arguments); });
}

}  // namespace growler::cli

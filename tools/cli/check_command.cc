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
  const engine::Audit& audit = check.audit;
  const nlohmann::ordered_json object{
      {"sound", audit.problem_count == 0},
      {"closed_cleanly", check.closed_cleanly},
      {"databases", check.databases},
      {"snapshots", check.snapshots},
      {"tables", audit.tables},
      {"backups", audit.backups},
      {"items", audit.items},
      {"index_entries", audit.index_entries},
      {"log_records", audit.log_records},
      {"unfinished", audit.unfinished},
      {"problem_count", audit.problem_count},
      {"problems", audit.problems},
  };
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::string WithCount(std::uint64_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

std::string CheckAsText(const std::string& directory, const DataCheck& check) {
  const engine::Audit& audit = check.audit;
  std::string text;
  for (const std::string& line : audit.unfinished) text += fmt::format("unfinished: {}\n", line);
  for (const std::string& line : audit.problems) text += fmt::format("problem: {}\n", line);
  if (audit.problem_count > 0) {
    return text + fmt::format("{} is damaged: {}{}\n", directory,
                              WithCount(audit.problem_count, "problem", "problems"),
                              audit.problem_count > audit.problems.size()
                                  ? ", of which those are the first"
                                  : "");
  }
  if (!check.closed_cleanly) text += "It was not closed cleanly; the next start recovers it.\n";
  return text + fmt::format("{} is sound: {}, {}, {}, {}, {}, {}\n", directory,
                            WithCount(audit.tables, "table", "tables"),
                            WithCount(audit.backups, "backup", "backups"),
                            WithCount(audit.items, "item", "items"),
                            WithCount(audit.index_entries, "index entry", "index entries"),
                            WithCount(audit.log_records, "log record", "log records"),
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
  return check->audit.problem_count == 0 ? ExitStatus::kSuccess : ExitStatus::kFailure;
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

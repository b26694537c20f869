#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

#include <nlohmann/json.hpp>

#include "core/base/check.h"
#include "sim/search/report.h"
#include "sim/search/trace.h"
#include "sim/workloads/campaign.h"
#include "tools/cli/commands.h"
#include "tools/cli/race_command.h"
#include "tools/cli/run_files.h"

namespace growler::cli {
namespace {

struct ReplayArguments {
  std::string trace;
  std::string directory;
  RunFiles files;
  bool json = false;
};

ExitStatus Run(const ReplayArguments& arguments) {
  std::error_code missing;
  if (std::filesystem::equivalent(arguments.trace, arguments.files.report, missing)) {
    return Report({ErrorCode::kInvalidArgument, "--report would overwrite the trace"});
  }
  const auto refuse = [&arguments](const Error& error) {
    return Report({ErrorCode::kInvalidArgument,
                   fmt::format("cannot replay {}: {}", arguments.trace, error.message)});
  };
  const Result<std::string> bytes = ReadStartOfFile(arguments.trace, sim::kMaxTraceBytes + 1);
  if (!bytes) return refuse(bytes.error());
  Result<std::optional<race::Trace>> programs = race::DecodeTrace(*bytes);
  if (!programs) return refuse(programs.error());
  if (*programs) {
    std::string& directory = (*programs)->scenario.directory;
    if (!arguments.directory.empty()) directory = arguments.directory;
    if (std::filesystem::is_directory(directory, missing))
      return ReplayPrograms(**programs, arguments.files, arguments.json);
    return refuse(
        {.message = fmt::format("its commands run in {:?}, which is not a folder here: give "
                                "--directory",
                                directory)});
  }
  const Result<sim::Finding> run = sim::ReplayWorkload(*bytes);
  if (!run) return refuse(run.error());
  fmt::print("{}", arguments.json ? sim::JsonText(JsonOf(*run)) : ToText(run->timeline));
  if (const Status saved = arguments.files.Save(*run); !saved) return Report(saved.error());
  return run->check ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

}  // namespace

void DeclareReplay(Command& root) {
  const auto arguments = std::make_shared<ReplayArguments>();
  Command replay = root.Subcommand("replay", "Run a saved schedule again, step for step",
                                   "growler replay lost-commit.trace --report lost-commit.html");
  replay.Text("TRACE", "", arguments->trace, "What sim or race saved").Required();
  replay.Text("--directory", "DIR", arguments->directory,
              "Run a race's commands there, and not where they first ran");
  replay.Note("A trace of `growler race` holds shell commands, which this shows and runs.");
  DeclareReport(replay, arguments->files);
  replay.Flag("--json", arguments->json, "Print one JSON object");
  replay.OnRun([arguments] { return Run(*arguments); });
}

}  // namespace growler::cli

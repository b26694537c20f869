#include <cerrno>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <system_error>

#include "core/model/check.h"
#include "sim/catalog/report.h"
#include "sim/catalog/trace.h"
#include "tools/cli/commands.h"
#include "tools/cli/run_files.h"

namespace growler::cli {
namespace {

struct ReplayArguments {
  std::string trace;
  RunFiles files;
  bool json = false;
};

Result<sim::Trace> ReadTrace(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes(sim::kMaxTraceBytes + 1, '\0');
  file.read(bytes.data(), std::ssize(bytes));
  if (!file && !file.eof()) return FailWith(ErrorCode::kIo, std::generic_category().message(errno));
  bytes.resize(file.gcount());
  return sim::DecodeTrace(bytes);
}

Result<sim::Retelling> Replay(const std::string& path) {
  GROWLER_ASSIGN_OR_RETURN(const sim::Trace trace, ReadTrace(path));
  sim::Runner runner(sim::Store::kMemory, trace.recording.subject);
  GROWLER_ASSIGN_OR_RETURN(sim::Retelling again, Retell(runner, trace.recording));
  if (const std::optional<std::string> how = Divergence(trace, again)) {
    return FailWith(ErrorCode::kInvalidArgument, *how);
  }
  return again;
}

ExitStatus Run(const ReplayArguments& arguments) {
  std::error_code missing;
  if (std::filesystem::equivalent(arguments.trace, arguments.files.report, missing)) {
    return Report({ErrorCode::kInvalidArgument, "--report would overwrite the trace"});
  }
  const Result<sim::Retelling> run = Replay(arguments.trace);
  if (!run) {
    return Report({ErrorCode::kInvalidArgument,
                   fmt::format("cannot replay {}: {}", arguments.trace, run.error().message)});
  }
  fmt::print("{}", arguments.json ? JsonReport(*run) : ToText(run->timeline));
  if (const Status saved = arguments.files.Save(*run); !saved) return Report(saved.error());
  return run->check ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

}  // namespace

void DeclareReplay(Command& root) {
  const auto arguments = std::make_shared<ReplayArguments>();
  Command replay = root.Subcommand("replay", "Run a saved schedule again, step for step",
                                   "growler replay lost-commit.trace --report lost-commit.html");
  replay.Text("TRACE", "FILE", arguments->trace, "What sim --trace wrote").Required();
  DeclareReport(replay, arguments->files);
  replay.Flag("--json", arguments->json, "Print one JSON object");
  replay.OnRun([arguments] { return Run(*arguments); });
}

}  // namespace growler::cli

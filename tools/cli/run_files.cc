#include "tools/cli/run_files.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "core/model/check.h"
#include "sim/catalog/trace.h"

namespace growler::cli {
namespace {

Status CheckPath(const std::string& path) {
  if (path.empty()) return {};
  std::error_code ignored;
  const bool existed = std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
  if (!std::ofstream(path, std::ios::app)) return CannotWrite(path);
  if (!existed) std::filesystem::remove(path, ignored);
  return {};
}

Status WriteFile(const std::string& path, const std::string& contents) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents << std::flush)) return CannotWrite(path);
  fmt::print(stderr, "wrote {}\n", path);
  return {};
}

}  // namespace

Status RunFiles::CheckPaths() const {
  if (!trace.empty() && trace == report) {
    return Fail(ErrorCode::kInvalidArgument, "the trace and the report cannot both be {}", trace);
  }
  GROWLER_RETURN_IF_ERROR(CheckPath(trace));
  return CheckPath(report);
}

Status RunFiles::Save(const sim::Retelling& run) const {
  if (!trace.empty()) GROWLER_RETURN_IF_ERROR(WriteFile(trace, Encode(sim::TraceOf(run))));
  return report.empty() ? Status() : WriteFile(report, ToPage(run.timeline));
}

void DeclareReport(Command& command, RunFiles& files) {
  command.Text("--report", "FILE", files.report, "Write the run as a self-contained HTML page");
}

Failure CannotWrite(std::string_view path) {
  return Fail(ErrorCode::kInvalidArgument, "cannot write {}: {}", path,
              std::generic_category().message(errno));
}

}  // namespace growler::cli

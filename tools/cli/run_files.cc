#include "tools/cli/run_files.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "core/base/check.h"

namespace growler::cli {
namespace {

Status CheckPath(const std::string& path) {
  std::error_code ignored;
  const bool existed = std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
  if (!std::ofstream(path, std::ios::app)) return CannotWrite(path);
  if (!existed) std::filesystem::remove(path, ignored);
  return {};
}

}  // namespace

Status WriteFile(const std::string& path, const std::string& contents) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents << std::flush)) return CannotWrite(path);
  fmt::print(stderr, "wrote {}\n", path);
  return {};
}

Result<std::string> ReadStartOfFile(const std::string& path, std::size_t most) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes(most, '\0');
  file.read(bytes.data(), std::ssize(bytes));
  if (!file && !file.eof()) return FailWith(ErrorCode::kIo, std::generic_category().message(errno));
  bytes.resize(file.gcount());
  return bytes;
}

Status CheckOutputPaths(const std::vector<std::string>& paths, const std::string& input) {
  for (const std::string& path : paths) {
    if (path.empty()) continue;
    if (std::error_code missing; std::filesystem::equivalent(path, input, missing))
      return Fail(ErrorCode::kInvalidArgument, "writing {} would overwrite the input", path);
    if (std::ranges::count(paths, path) > 1)
      return Fail(ErrorCode::kInvalidArgument, "two outputs cannot both be {}", path);
    GROWLER_RETURN_IF_ERROR(CheckPath(path));
  }
  return {};
}

Status RunFiles::Save(const sim::Finding& finding) const {
  if (!trace.empty()) GROWLER_RETURN_IF_ERROR(WriteFile(trace, finding.trace));
  return report.empty() ? Status() : WriteFile(report, ToPage(finding.timeline));
}

void DeclareReport(Command& command, RunFiles& files) {
  command.Text("--report", "FILE", files.report, "Write the run as a self-contained HTML page");
}

void DeclareJunit(Command& command, std::string& path) {
  command.Text("--junit", "FILE", path, "Write the verdict as JUnit XML");
}

Failure CannotWrite(std::string_view path) {
  return Fail(ErrorCode::kInvalidArgument, "cannot write {}: {}", path,
              std::generic_category().message(errno));
}

}  // namespace growler::cli

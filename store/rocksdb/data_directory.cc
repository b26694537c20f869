#include "store/rocksdb/data_directory.h"

#include <cerrno>
#include <fstream>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/check.h"
#include "core/base/parse_number.h"
#include "store/rocksdb/rocksdb_folder.h"

namespace growler {
namespace {

namespace fs = std::filesystem;

Failure CannotOpen(const fs::path& path, std::string_view cause) {
  return Fail(ErrorCode::kIo, "cannot open the data directory {}: {}", path.string(), cause);
}

std::string LastSystemError() { return std::generic_category().message(errno); }

// With those above it, and so that a loss of power does not take them away again.
rocksdb::Status CreateFolder(rocksdb::Env& env, const fs::path& path) {
  if (path.empty() || env.FileExists(path).ok()) return {};
  const fs::path parent = path.parent_path();
  rocksdb::Status status = CreateFolder(env, parent);
  if (status.ok()) status = env.CreateDirIfMissing(path);
  return status.ok() ? SyncNamesIn(env, parent.empty() ? "." : parent) : status;
}

}  // namespace

Result<std::unique_ptr<DataDirectory>> DataDirectory::Open(const std::string& path,
                                                           rocksdb::Env& env) {
  if (const rocksdb::Status created = CreateFolder(env, path); !created.ok()) {
    return CannotOpen(path, created.ToString());
  }
  const int descriptor = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return CannotOpen(path, LastSystemError());
  auto directory = std::make_unique<DataDirectory>(path, Descriptor(descriptor));
  // RocksDB has a lock too, but rotates the owner's log before it tries that.
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
    return CannotOpen(path, errno == EWOULDBLOCK
                                ? "it is locked, because another Growler is using it"
                                : LastSystemError());
  }
  GROWLER_RETURN_IF_ERROR(directory->CheckFormat(env));
  return directory;
}

bool DataDirectory::IsVacant(const std::string& path) {
  std::error_code error;
  return !fs::exists(fs::path(path) / kFormatFile, error) && !error &&
         !fs::exists(fs::path(path) / "rocksdb" / "CURRENT", error);
}

Status DataDirectory::CheckFormat(rocksdb::Env& env) const {
  std::error_code ignored;
  if (!fs::exists(path_ / kFormatFile, ignored)) {
    if (!fs::exists(rocksdb_path(), ignored) || fs::is_empty(rocksdb_path(), ignored)) {
      return WriteFormat(env);
    }
    return CannotOpen(path_, fmt::format("it has a rocksdb folder but no {} file", kFormatFile));
  }
  std::string word;
  std::ifstream(path_ / kFormatFile) >> word;
  const int format = ParseNumber<int>(word).value_or(0);
  if (format < 1) {
    return CannotOpen(path_, fmt::format("no format number can be read from {}", kFormatFile));
  }
  if (format > kFormat) {
    return CannotOpen(path_, fmt::format("it is in format {}, and this Growler reads up to format "
                                         "{}; use a newer release",
                                         format, kFormat));
  }
  return {};
}

// The folder comes first, so that a format file without one is a sign of damage.
Status DataDirectory::WriteFormat(rocksdb::Env& env) const {
  const std::string file = path_ / kFormatFile;
  const std::string draft = file + ".new";
  rocksdb::Status status = CreateFolder(env, rocksdb_path());
  if (status.ok()) {
    status = rocksdb::WriteStringToFile(&env, fmt::format("{}\n", kFormat), draft, true);
  }
  if (status.ok()) status = env.RenameFile(draft, file);
  if (status.ok()) status = SyncNamesIn(env, path_);
  return status.ok() ? Status() : CannotOpen(path_, status.ToString());
}

}  // namespace growler

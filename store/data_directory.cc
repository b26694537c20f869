#include "store/data_directory.h"

#include <cerrno>
#include <fstream>
#include <system_error>

#include <fcntl.h>
#include <rocksdb/env.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/model/check.h"

namespace growler {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFormatFile = "GROWLER_FORMAT";

Failure CannotOpen(const fs::path& path, std::string_view cause) {
  return Fail(ErrorCode::kIo, "cannot open the data directory {}: {}", path.string(), cause);
}

std::string LastSystemError() { return std::generic_category().message(errno); }

}  // namespace

Result<std::unique_ptr<DataDirectory>> DataDirectory::Open(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) return CannotOpen(path, error.message());
  const int descriptor = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return CannotOpen(path, LastSystemError());
  auto directory = std::make_unique<DataDirectory>(path, descriptor);
  // RocksDB has a lock too, but rotates the owner's log before it tries that.
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
    return CannotOpen(path, errno == EWOULDBLOCK
                                ? "it is locked, because another Growler is using it"
                                : LastSystemError());
  }
  GROWLER_RETURN_IF_ERROR(directory->CheckFormat());
  return directory;
}

bool DataDirectory::IsVacant(const std::string& path) {
  std::error_code error;
  return !fs::exists(fs::path(path) / kFormatFile, error) && !error;
}

DataDirectory::~DataDirectory() { close(descriptor_); }

Status DataDirectory::CheckFormat() const {
  std::error_code ignored;
  if (!fs::exists(path_ / kFormatFile, ignored)) {
    if (!fs::exists(rocksdb_path(), ignored)) return WriteFormat();
    return CannotOpen(path_, fmt::format("it has a rocksdb folder but no {} file", kFormatFile));
  }
  int format = 0;
  if (!(std::ifstream(path_ / kFormatFile) >> format) || format < 1) {
    return CannotOpen(path_, fmt::format("no format number can be read from {}", kFormatFile));
  }
  if (format > kFormat) {
    return CannotOpen(path_, fmt::format("it is in format {}, and this Growler reads up to format "
                                         "{}; use a newer release",
                                         format, kFormat));
  }
  return {};
}

Status DataDirectory::WriteFormat() const {
  rocksdb::Env* env = rocksdb::Env::Default();
  const std::string file = path_ / kFormatFile;
  const std::string draft = file + ".new";
  rocksdb::Status status =
      rocksdb::WriteStringToFile(env, fmt::format("{}\n", kFormat), draft, /*should_sync=*/true);
  if (status.ok()) status = env->RenameFile(draft, file);
  // RocksDB would make its folder, but not sync the name.
  if (status.ok()) status = env->CreateDir(rocksdb_path());
  if (!status.ok()) return CannotOpen(path_, status.ToString());
  if (fsync(descriptor_) != 0) return CannotOpen(path_, LastSystemError());
  return {};
}

}  // namespace growler

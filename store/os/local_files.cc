#include "growler/local_files.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <ranges>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/check.h"
#include "growler/env.h"
#include "store/os/file_descriptor.h"
#include "store/os/folder_sync.h"
#include "store/os/local_path.h"

namespace growler {
namespace {

namespace fs = std::filesystem;

constexpr off_t kMaxFileBytes = off_t{1} << 30;
constexpr std::size_t kBulkFileBytes = std::size_t{1} << 20;
constexpr std::string_view kUnfinishedPrefix = ".growler-unfinished-";

Descriptor OpenFile(const fs::path& path, int flags) {
  return Descriptor(open(path.c_str(), flags | O_CLOEXEC, 0666));
}

Failure IoError(std::string_view verb, const fs::path& path, int error = errno) {
  return Fail(ErrorCode::kIo, "Cannot {} {}: {}", verb, path.native(),
              std::generic_category().message(error));
}

Failure NotFound(std::string_view url) {
  return Fail(ErrorCode::kFileNotFound, "No such file: {}", url);
}

bool IsAbsence(int error) { return error == ENOENT || error == ENOTDIR; }

fs::path FolderOf(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

Status MakeFolders(const fs::path& folder) {
  std::vector<fs::path> missing;
  for (fs::path path = folder; path.has_relative_path() && access(path.c_str(), F_OK) != 0;
       path = path.parent_path()) {
    if (!IsAbsence(errno)) return IoError("create", path);
    missing.push_back(path);
  }
  for (const fs::path& path : missing | std::views::reverse) {
    if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) return IoError("create", path);
  }
  return {};
}

// Fills `unfinished` and then links it, so that `path` is never seen, or left, half written.
Status Publish(const fs::path& unfinished, const fs::path& path, std::string_view contents) {
  const Descriptor file = OpenFile(unfinished, O_WRONLY | O_CREAT | O_EXCL);
  if (!file.is_open()) return IoError("create", path);
  const bool is_bulk = contents.size() >= kBulkFileBytes;
  while (!contents.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(file.get(), contents.data(), contents.size()));
    if (written < 0) return IoError("write", path);
    contents.remove_prefix(static_cast<std::size_t>(written));
  }
  if (fsync(file.get()) != 0) return IoError("sync", path);
  // Its pages then serve the next file. Pages that a virtual machine has not used yet cost more.
  if (is_bulk) posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
  if (link(unfinished.c_str(), path.c_str()) == 0) return {};
  if (errno != EEXIST) return IoError("create", path);
  return Fail(ErrorCode::kFileExists, "File already exists: {}", path.native());
}

}  // namespace

Result<std::string> LocalFiles::Read(std::string_view url) {
  GROWLER_ASSIGN_OR_RETURN(const fs::path path, PathOf(url));
  const Descriptor file = OpenFile(path, O_RDONLY | O_NONBLOCK);  // Opening a pipe must not wait.
  if (!file.is_open()) return IsAbsence(errno) ? NotFound(url) : IoError("read", path);
  struct stat status{};
  if (fstat(file.get(), &status) != 0) return IoError("read", path);
  if (!S_ISREG(status.st_mode)) return NotFound(url);
  if (status.st_size > kMaxFileBytes) return IoError("read", path, EFBIG);

  std::string contents(static_cast<std::size_t>(status.st_size), '\0');
  for (std::size_t done = 0; done < contents.size();) {
    const ssize_t got =
        TEMP_FAILURE_RETRY(read(file.get(), contents.data() + done, contents.size() - done));
    if (got < 0) return IoError("read", path);
    if (got == 0) contents.resize(done);
    done += static_cast<std::size_t>(got);
  }
  return contents;
}

Result<std::size_t> LocalFiles::SizeOf(std::string_view url) {
  GROWLER_ASSIGN_OR_RETURN(const fs::path path, PathOf(url));
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    return IsAbsence(errno) ? NotFound(url) : IoError("read", path);
  }
  if (!S_ISREG(status.st_mode)) return NotFound(url);
  return static_cast<std::size_t>(status.st_size);
}

Status LocalFiles::Create(std::string_view url, std::string_view contents) {
  GROWLER_ASSIGN_OR_RETURN(const fs::path path, PathOf(url));
  const fs::path folder = FolderOf(path);
  GROWLER_RETURN_IF_ERROR(MakeFolders(folder));
  const fs::path unfinished = folder / (std::string(kUnfinishedPrefix) + SystemEnv().NewUuid());
  Status published = Publish(unfinished, path, contents);
  unlink(unfinished.c_str());
  return published ? SyncFolderAndItsPath(folder) : published;
}

Result<std::vector<std::string>> LocalFiles::List(std::string_view folder) {
  GROWLER_ASSIGN_OR_RETURN(const fs::path root, PathOf(folder));
  std::string prefix(folder);
  if (!prefix.ends_with('/')) prefix += '/';

  std::vector<std::string> urls;
  std::error_code error;
  fs::recursive_directory_iterator entry(root, error);
  if (IsAbsence(error.value())) return urls;
  for (; !error && entry != end(entry); entry.increment(error)) {
    std::error_code vanished;
    if (entry->is_regular_file(vanished) &&
        !entry->path().filename().native().starts_with(kUnfinishedPrefix)) {
      urls.push_back(prefix + entry->path().lexically_relative(root).native());
    }
  }
  if (error) return IoError("list", root, error.value());
  std::ranges::sort(urls);
  return urls;
}

Status LocalFiles::Delete(std::string_view url) {
  GROWLER_ASSIGN_OR_RETURN(const fs::path path, PathOf(url));
  if (unlink(path.c_str()) == 0 || IsAbsence(errno) || errno == EISDIR) return {};
  return IoError("delete", path);
}

}  // namespace growler

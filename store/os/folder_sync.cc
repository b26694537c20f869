#include "store/os/folder_sync.h"

#include <cerrno>
#include <compare>
#include <cstdint>
#include <mutex>
#include <set>
#include <system_error>
#include <vector>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/base/check.h"
#include "store/os/file_descriptor.h"

namespace growler {
namespace {

constexpr std::size_t kMaxRememberedFolders = 16'384;

// Inode numbers are used again, so the time of birth tells a new folder from a deleted one.
struct FolderId {
  dev_t device = 0;
  std::uint64_t inode = 0;
  std::int64_t birth_seconds = 0;
  std::uint32_t birth_nanoseconds = 0;

  auto operator<=>(const FolderId&) const = default;
};

// The folders whose whole path is known to be durable.
class SettledFolders {
 public:
  bool Contains(const FolderId& folder) {
    const std::lock_guard lock(mutex_);
    return folders_.contains(folder);
  }

  void Add(const std::vector<FolderId>& folders) {
    const std::lock_guard lock(mutex_);
    if (folders_.size() + folders.size() > kMaxRememberedFolders) folders_.clear();
    for (const FolderId& folder : folders) {
      if (folder.birth_seconds != 0) folders_.insert(folder);
    }
  }

 private:
  std::mutex mutex_;
  std::set<FolderId> folders_;
};

// Stands in one folder at a time. A call that fails leaves the cause in errno.
class FolderClimber {
 public:
  bool Enter(const char* path) {
    const int from = folder_.is_open() ? folder_.get() : AT_FDCWD;
    const int next = openat(from, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (next < 0) return false;
    folder_ = Descriptor(next);
    struct statx status{};
    if (statx(folder_.get(), "", AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &status) != 0)
      return false;
    if ((status.stx_mask & STATX_BTIME) == 0) status.stx_btime = {};
    id_ = {makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino,
           status.stx_btime.tv_sec, status.stx_btime.tv_nsec};
    return true;
  }

  [[nodiscard]] bool Sync() const { return fsync(folder_.get()) == 0; }
  [[nodiscard]] FolderId id() const { return id_; }

 private:
  Descriptor folder_;
  FolderId id_;
};

}  // namespace

Status SyncFolderAndItsPath(const std::filesystem::path& folder) {
  static SettledFolders settled;
  const auto failure = [&] {
    return Fail(ErrorCode::kIo, "Cannot sync {}: {}", folder.native(),
                std::generic_category().message(errno));
  };
  FolderClimber climber;
  if (!climber.Enter(folder.c_str()) || !climber.Sync()) return failure();
  std::vector<FolderId> met;
  while (!settled.Contains(climber.id())) {
    const FolderId child = met.emplace_back(climber.id());
    if (!climber.Enter("..")) {
      if (errno == EACCES) break;  // Such as /home. What is in it was made by its owner.
      return failure();
    }
    if (climber.id() == child || climber.id().device != child.device) break;
    if (!climber.Sync()) return failure();
  }
  if (!met.empty()) settled.Add(met);
  return {};
}

}  // namespace growler

#include "tools/race/process/folder_watch.h"

#include <array>
#include <cstdint>

#include <sys/inotify.h>

namespace growler::race {

Status FolderWatch::Begin(std::filesystem::path folder) {
  if (!events_.is_open()) events_ = Descriptor(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  if (!events_.is_open())
    return SystemFailure("watch $GROWLER_WAREHOUSE (see fs.inotify.max_user_instances)");
  folder_ = std::move(folder);
  WatchAllFolders();
  TakeEvents();
  return {};
}

bool FolderWatch::Changed() {
  if (!TakeEvents()) return !complete_;
  WatchAllFolders();  // Some may be new.
  return true;
}

bool FolderWatch::TakeEvents() {
  std::array<char, 1U << 14U> buffer;
  bool any = false;
  while (read(events_.get(), buffer.data(), buffer.size()) > 0) any = true;
  return any;
}

void FolderWatch::WatchAllFolders() {
  // A write through a memory map shows only when the file is closed.
  constexpr std::uint32_t kChanges =
      IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE;
  complete_ = inotify_add_watch(events_.get(), folder_.c_str(), kChanges) >= 0;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder_, error), end;
       !error && entry != end; entry.increment(error)) {
    if (std::error_code gone; entry->is_directory(gone))
      complete_ &= inotify_add_watch(events_.get(), entry->path().c_str(), kChanges) >= 0;
  }
  complete_ &= !error;
}

}  // namespace growler::race

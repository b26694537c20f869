#pragma once

#include <filesystem>

#include "growler/result.h"
#include "tools/race/process/descriptor.h"

namespace growler::race {

// Notices any change below a folder, even one that is undone again.
class FolderWatch {
 public:
  // Watches the folder as it is now, and forgets earlier changes.
  Status Begin(std::filesystem::path folder);
  // Whether there has been a change since the last call. A folder that cannot be watched in full
  // always may have changed.
  bool Changed();

 private:
  bool TakeEvents();
  void WatchAllFolders();

  Descriptor events_;
  std::filesystem::path folder_;
  bool complete_ = false;
};

}  // namespace growler::race

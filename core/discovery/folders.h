#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/check.h"
#include "growler/files.h"

namespace growler::lake {

struct FolderEntry {
  std::string name;
  bool is_folder = false;
  std::string link_target;    // Of a symbolic link to a folder: where it leads in the end.
  std::int64_t modified = 0;  // Of a file, in milliseconds, if times were asked for.
};

struct FolderListing {
  std::vector<FolderEntry> entries;  // In any order.
  std::string identity;              // Tells two paths to one folder. Empty where there are none.

  [[nodiscard]] const FolderEntry* Find(std::string_view name, bool is_folder) const {
    for (const FolderEntry& entry : entries) {
      if (entry.name == name && entry.is_folder == is_folder) return &entry;
    }
    return nullptr;
  }
};

// Somebody's lake, which is only read, and one folder at a time. No URL ends in a slash.
class Folders : public Files {
 public:
  enum class Times : std::uint8_t { kNotNeeded, kNeeded };

  // kFileNotFound if there is no such folder.
  virtual Result<FolderListing> Open(std::string_view folder, Times times) = 0;

  Status Create(std::string_view url, std::string_view /*contents*/) final { return Refuse(url); }
  Result<std::vector<std::string>> List(std::string_view url) final { return Refuse(url); }
  Status Delete(std::string_view url) final { return Refuse(url); }

 private:
  static Failure Refuse(std::string_view url) {
    return Fail(ErrorCode::kAccessDenied, "Discovery only reads, and so leaves {} alone", url);
  }
};

inline std::string_view LastSegmentOf(std::string_view url) {
  return url.substr(url.rfind('/') + 1);
}

}  // namespace growler::lake

// A RocksDB file system that fails on request, and knows what a loss of power would leave.
#pragma once

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include "core/base/split_mix.h"

namespace growler {

// Passes everything on to the real file system, and tracks the files that it creates. A file's
// bytes are safe once it is synced, and a name once its folder is.
class FaultyDisk final : public rocksdb::FileSystemWrapper {
 public:
  using IOStatus = rocksdb::IOStatus;
  enum class Action : std::uint8_t { kCreate, kAppend, kSync, kRename, kDelete, kSyncFolder };
  // Runs before each change, with the disk locked. An error is that change's result; a failed
  // append writes half.
  using Hook = std::function<IOStatus(Action action, const std::string& path)>;
  // Path under the root, and contents. A folder has none.
  using Image = std::map<std::string, std::optional<std::string>>;

  explicit FaultyDisk(std::string root)
      : FileSystemWrapper(rocksdb::FileSystem::Default()), root_(std::move(root)) {}

  [[nodiscard]] const char* Name() const override { return "FaultyDisk"; }

  void SetHook(Hook hook) {
    const std::lock_guard lock(mutex_);
    hook_ = std::move(hook);
  }

  // Appends fail once the files have that many bytes.
  void SetCapacity(std::uint64_t bytes) { capacity_ = bytes; }

  std::uint64_t UsedBytes() {
    const std::lock_guard lock(mutex_);
    std::uint64_t used = 0;
    for (const auto& [path, file] : names_) used += file ? file->bytes.size() : 0;
    return used;
  }

  // While it holds them, a flush waits before it creates its table file, so its log stays in use.
  void HoldFlushes(bool hold) {
    holds_flushes_ = hold;
    holds_flushes_.notify_all();
  }

  // One of the states that the disk may be in if the power goes now.
  Image AfterPowerLoss(SplitMix& random) {
    const std::lock_guard lock(mutex_);
    Names names = safe_names_;
    // A journal keeps the changes of each folder in order, and may have reached any of them.
    for (const auto& [folder, changes] : unsynced_changes_) {
      const std::size_t reached = random.Below(changes.size() + 1);
      for (std::size_t i = 0; i < reached; ++i) Apply(changes[i], names);
    }
    Image image;
    for (const auto& [path, file] : names) {
      const std::string name = path.substr(root_.size() + 1);
      const std::string folder = std::filesystem::path(name).parent_path();
      if (!folder.empty() && !image.contains(folder)) continue;
      image[name] = file ? std::optional(Surviving(*file, random)) : std::nullopt;
    }
    return image;
  }

  static void Write(const Image& image, const std::filesystem::path& root) {
    for (const auto& [name, bytes] : image) {
      if (bytes) {
        std::ofstream(root / name, std::ios::binary) << *bytes;
      } else {
        std::filesystem::create_directory(root / name);
      }
    }
  }

  IOStatus GetFreeSpace(const std::string& /*path*/, const rocksdb::IOOptions& /*options*/,
                        std::uint64_t* bytes, rocksdb::IODebugContext* /*debug*/) override {
    *bytes = Room();
    return {};
  }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file,
                           rocksdb::IODebugContext* debug) override {
    if (path.ends_with(".sst")) holds_flushes_.wait(true);
    return Change(Action::kCreate, path, [&] {
      IOStatus status = target()->NewWritableFile(path, options, file, debug);
      if (!status.ok()) return status;
      Record(path, {.added = path, .file = std::make_shared<File>()});
      *file = std::make_unique<Writable>(std::move(*file), *this, path);
      return status;
    });
  }

  IOStatus ReopenWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                              std::unique_ptr<rocksdb::FSWritableFile>* file,
                              rocksdb::IODebugContext* debug) override {
    const std::lock_guard lock(mutex_);
    IOStatus status = target()->ReopenWritableFile(path, options, file, debug);
    if (status.ok() && names_.contains(path))
      *file = std::make_unique<Writable>(std::move(*file), *this, path);
    return status;
  }

  IOStatus NewDirectory(const std::string& path, const rocksdb::IOOptions& /*options*/,
                        std::unique_ptr<rocksdb::FSDirectory>* folder,
                        rocksdb::IODebugContext* /*debug*/) override {
    *folder = std::make_unique<Folder>(*this, path);
    return {};
  }

  IOStatus CreateDirIfMissing(const std::string& path, const rocksdb::IOOptions& options,
                              rocksdb::IODebugContext* debug) override {
    if (std::filesystem::exists(path)) return {};
    return Change(Action::kCreate, path, [&] {
      Record(path, {.added = path});
      return target()->CreateDirIfMissing(path, options, debug);
    });
  }

  IOStatus RenameFile(const std::string& from, const std::string& to,
                      const rocksdb::IOOptions& options, rocksdb::IODebugContext* debug) override {
    return Change(Action::kRename, to, [&] {
      if (names_.contains(from)) Record(to, {.removed = from, .added = to, .file = names_[from]});
      return target()->RenameFile(from, to, options, debug);
    });
  }

  IOStatus DeleteFile(const std::string& path, const rocksdb::IOOptions& options,
                      rocksdb::IODebugContext* debug) override {
    return Change(Action::kDelete, path, [&] {
      Record(path, {.removed = path});
      return target()->DeleteFile(path, options, debug);
    });
  }

 private:
  struct File {
    std::string bytes;
    std::size_t synced = 0;
  };
  using Names = std::map<std::string, std::shared_ptr<File>>;  // Null for a folder.
  struct NameChange {
    std::string removed;
    std::string added;
    std::shared_ptr<File> file;
  };

  class Writable final : public rocksdb::FSWritableFileOwnerWrapper {
   public:
    Writable(std::unique_ptr<rocksdb::FSWritableFile> real, FaultyDisk& disk, std::string path)
        : FSWritableFileOwnerWrapper(std::move(real)),
          disk_(disk),
          path_(std::move(path)),
          file_(disk.names_.at(path_)) {}

    IOStatus Append(const rocksdb::Slice& data, const rocksdb::IOOptions& options,
                    rocksdb::IODebugContext* debug) override {
      const std::lock_guard lock(disk_.mutex_);
      if (data.size() > disk_.Room()) return IOStatus::NoSpace(path_);
      const IOStatus fault = disk_.Change(Action::kAppend, path_, [] { return IOStatus(); });
      const rocksdb::Slice written(data.data(), fault.ok() ? data.size() : data.size() / 2);
      file_->bytes += written.ToStringView();
      const IOStatus status = target()->Append(written, options, debug);
      return fault.ok() ? status : fault;
    }
    IOStatus Append(const rocksdb::Slice& data, const rocksdb::IOOptions& options,
                    const rocksdb::DataVerificationInfo& /*checksum*/,
                    rocksdb::IODebugContext* debug) override {
      return Append(data, options, debug);
    }
    IOStatus Sync(const rocksdb::IOOptions& /*options*/,
                  rocksdb::IODebugContext* /*debug*/) override {
      return disk_.Change(Action::kSync, path_, [this] {
        file_->synced = file_->bytes.size();
        return IOStatus();
      });
    }
    IOStatus Fsync(const rocksdb::IOOptions& options, rocksdb::IODebugContext* debug) override {
      return Sync(options, debug);
    }

   private:
    FaultyDisk& disk_;
    std::string path_;
    std::shared_ptr<File> file_;
  };

  class Folder final : public rocksdb::FSDirectory {
   public:
    Folder(FaultyDisk& disk, std::string path) : disk_(disk), path_(std::move(path)) {}

    IOStatus Fsync(const rocksdb::IOOptions& /*options*/,
                   rocksdb::IODebugContext* /*debug*/) override {
      return disk_.Change(Action::kSyncFolder, path_, [this] {
        for (const NameChange& change : std::exchange(disk_.unsynced_changes_[path_], {})) {
          Apply(change, disk_.safe_names_);
        }
        return IOStatus();
      });
    }
    IOStatus Close(const rocksdb::IOOptions& /*options*/,
                   rocksdb::IODebugContext* /*debug*/) override {
      return {};
    }

   private:
    FaultyDisk& disk_;
    std::string path_;
  };

  IOStatus Change(Action action, const std::string& path, const std::function<IOStatus()>& make) {
    const std::lock_guard lock(mutex_);
    const IOStatus fault = hook_ ? hook_(action, path) : IOStatus();
    return fault.ok() ? make() : fault;
  }

  std::uint64_t Room() {
    const std::uint64_t capacity = capacity_;
    return capacity - std::min(capacity, UsedBytes());
  }

  static void Apply(const NameChange& change, Names& names) {
    names.erase(change.removed);
    if (!change.added.empty()) names[change.added] = change.file;
  }

  void Record(const std::filesystem::path& path, NameChange change) {
    Apply(change, names_);
    unsynced_changes_[path.parent_path()].push_back(std::move(change));
  }

  // What was synced and some of the rest. It may also have its full length, with zeros for the
  // sectors that were never written.
  static std::string Surviving(const File& file, SplitMix& random) {
    constexpr std::size_t kSector = 512;
    const std::size_t kept = file.synced + random.Below(file.bytes.size() - file.synced + 1);
    const std::size_t sector_end = (kept + kSector - 1) / kSector * kSector;
    if (random.Below(2) == 0) return file.bytes.substr(0, kept);
    std::string bytes = file.bytes.substr(0, sector_end);
    bytes.resize(file.bytes.size());
    return bytes;
  }

  std::string root_;
  std::atomic<std::uint64_t> capacity_ = std::uint64_t{1} << 40;
  std::atomic<bool> holds_flushes_ = false;
  std::recursive_mutex mutex_;  // A hook may call AfterPowerLoss.
  Hook hook_;
  Names names_;
  Names safe_names_;
  std::map<std::string, std::vector<NameChange>> unsynced_changes_;  // By folder.
};

}  // namespace growler

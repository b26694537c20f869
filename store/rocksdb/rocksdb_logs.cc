#include "store/rocksdb/rocksdb_logs.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>

#include <boost/crc.hpp>
#include <boost/endian/conversion.hpp>
#include <fmt/core.h>
#include <rocksdb/file_system.h>

#include "core/base/check.h"
#include "core/base/parse_number.h"

namespace growler {
namespace {

// The format is that of RocksDB's "Write Ahead Log File Format". No record crosses a block's end.
constexpr std::size_t kLogBlockBytes = 32768;
constexpr std::size_t kLogHeaderBytes = 7;  // A checksum (4), a length (2) and a type (1).
constexpr unsigned kLastRecordType = 4;
constexpr std::size_t kDiskSectorBytes = 512;

using Crc32c = boost::crc_optimal<32, 0x1edc6f41, 0xffffffff, 0xffffffff, true, true>;

// `bytes` runs from a header to the end of its block, or of the file.
class LoggedRecord {
 public:
  explicit LoggedRecord(std::string_view bytes)
      : bytes_(reinterpret_cast<const unsigned char*>(bytes.data())), available_(bytes.size()) {}

  [[nodiscard]] std::size_t size() const {
    return kLogHeaderBytes + boost::endian::load_little_u16(bytes_ + 4);
  }

  [[nodiscard]] bool IsWhole() const {
    if (size() > available_) return false;
    Crc32c crc;
    crc.process_block(bytes_ + kTypeOffset, bytes_ + size());
    return HasChecksum(crc);
  }

  // False if the checksum fits some length, since then it is the length that is damaged.
  [[nodiscard]] bool MayBeUnfinished() const {
    if (bytes_[kTypeOffset] == 0 || bytes_[kTypeOffset] > kLastRecordType) return false;
    Crc32c crc;
    return std::none_of(bytes_ + kTypeOffset, bytes_ + available_, [&](unsigned char byte) {
      crc.process_byte(byte);
      return HasChecksum(crc);
    });
  }

 private:
  static constexpr std::size_t kTypeOffset = kLogHeaderBytes - 1;

  [[nodiscard]] bool HasChecksum(const Crc32c& crc) const {
    const std::uint32_t masked = std::rotr(std::uint32_t{crc.checksum()}, 15) + 0xa282ead8U;
    return masked == boost::endian::load_little_u32(bytes_);
  }

  const unsigned char* bytes_;
  std::size_t available_;
};

class SoundPart final : public rocksdb::FSSequentialFile {
 public:
  explicit SoundPart(std::string bytes) : bytes_(std::move(bytes)), rest_(bytes_) {}

  rocksdb::IOStatus Read(std::size_t count, const rocksdb::IOOptions& /*options*/,
                         rocksdb::Slice* result, char* scratch,
                         rocksdb::IODebugContext* /*debug*/) override {
    *result = rocksdb::Slice(scratch, rest_.copy(scratch, count));
    return Skip(count);
  }

  rocksdb::IOStatus Skip(std::uint64_t count) override {
    rest_.remove_prefix(std::min<std::uint64_t>(count, rest_.size()));
    return {};
  }

 private:
  std::string bytes_;
  std::string_view rest_;
};

bool IsManifest(const std::filesystem::path& path) {
  return path.filename().native().starts_with("MANIFEST-");
}

std::string NoteBeside(const std::filesystem::path& manifest) {
  return manifest.parent_path() / "GROWLER_SYNCED";
}

class NotedManifest final : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  NotedManifest(std::unique_ptr<rocksdb::FSWritableFile> file, rocksdb::FileSystem& disk,
                std::filesystem::path path)
      : FSWritableFileOwnerWrapper(std::move(file)), disk_(disk), path_(std::move(path)) {}

  // The note needs no sync of its own: one that is old, cut short or missing only promises less.
  rocksdb::IOStatus Sync(const rocksdb::IOOptions& options,
                         rocksdb::IODebugContext* debug) override {
    rocksdb::IOStatus synced = target()->Sync(options, debug);
    std::uint64_t length = 0;
    if (synced.ok() && disk_.GetFileSize(path_, options, &length, debug).ok()) {
      const std::string note = fmt::format("{} {}\n", path_.filename().native(), length);
      rocksdb::WriteStringToFile(&disk_, note, NoteBeside(path_)).PermitUncheckedError();
    }
    return synced;
  }

 private:
  rocksdb::FileSystem& disk_;
  std::filesystem::path path_;
};

class NotedLog final : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  NotedLog(std::unique_ptr<rocksdb::FSWritableFile> file, rocksdb::FileSystem& disk,
           std::filesystem::path path)
      : FSWritableFileOwnerWrapper(std::move(file)), disk_(disk), path_(std::move(path)) {}

  // This note needs no sync either.
  rocksdb::IOStatus Sync(const rocksdb::IOOptions& options,
                         rocksdb::IODebugContext* debug) override {
    rocksdb::IOStatus synced = target()->Sync(options, debug);
    if (synced.ok() && !noted_.exchange(true)) {
      rocksdb::WriteStringToFile(&disk_, path_.stem().native() + '\n',
                                 path_.parent_path() / kSyncedLogFile)
          .PermitUncheckedError();
    }
    return synced;
  }

 private:
  rocksdb::FileSystem& disk_;
  std::filesystem::path path_;
  std::atomic<bool> noted_ = false;
};

class LogChecker final : public rocksdb::FileSystemWrapper {
 public:
  LogChecker(const std::shared_ptr<rocksdb::FileSystem>& disk,
             std::function<void(const std::string&)> before_log)
      : FileSystemWrapper(disk), before_log_(std::move(before_log)) {}

  [[nodiscard]] const char* Name() const override { return "LogChecker"; }

  rocksdb::IOStatus NewSequentialFile(const std::string& path, const rocksdb::FileOptions& options,
                                      std::unique_ptr<rocksdb::FSSequentialFile>* file,
                                      rocksdb::IODebugContext* debug) override {
    if (!path.ends_with(".log") && !IsManifest(path)) {
      return target()->NewSequentialFile(path, options, file, debug);
    }
    std::string bytes;
    if (auto read = rocksdb::ReadFileToString(target(), path, &bytes); !read.ok()) return read;
    const LogExtent extent = ExtentOfLog(bytes);
    GROWLER_CHECK(extent.whole <= bytes.size());
    if (extent.damaged) {
      return rocksdb::IOStatus::Corruption(
          fmt::format("{} has a damaged record at byte {}", path, extent.whole));
    }
    if (IsManifest(path) && extent.whole < SyncedLengthOf(path))
      return rocksdb::IOStatus::Corruption(path + " has lost its end");
    if (!IsManifest(path)) before_log_(path);
    bytes.resize(extent.whole);
    *file = std::make_unique<SoundPart>(std::move(bytes));
    return {};
  }

  rocksdb::IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* file,
                                    rocksdb::IODebugContext* debug) override {
    rocksdb::IOStatus opened = target()->NewWritableFile(path, options, file, debug);
    if (opened.ok() && IsManifest(path))
      *file = std::make_unique<NotedManifest>(std::move(*file), *target(), path);
    if (opened.ok() && path.ends_with(".log"))
      *file = std::make_unique<NotedLog>(std::move(*file), *target(), path);
    return opened;
  }

 private:
  std::size_t SyncedLengthOf(const std::filesystem::path& manifest) {
    std::string note;
    rocksdb::ReadFileToString(target(), NoteBeside(manifest), &note).PermitUncheckedError();
    const std::string start = manifest.filename().native() + ' ';
    if (!note.starts_with(start)) return 0;
    return ParseNumber<std::size_t>(note.substr(0, note.find('\n')).substr(start.size()))
        .value_or(0);
  }

  std::function<void(const std::string&)> before_log_;
};

}  // namespace

LogExtent ExtentOfLog(std::string_view log) {
  const std::size_t zeros_begin = log.find_last_not_of('\0') + 1;
  // The sectors from here on may never have been written.
  const std::size_t written = std::min(
      log.size(), (zeros_begin + kDiskSectorBytes - 1) / kDiskSectorBytes * kDiskSectorBytes);
  std::size_t at = 0;
  while (at < zeros_begin && at + kLogHeaderBytes <= written) {
    const std::size_t room = kLogBlockBytes - at % kLogBlockBytes;
    if (room < kLogHeaderBytes) {
      at += room;
      continue;
    }
    GROWLER_CHECK(at + kLogHeaderBytes <= log.size());
    const LoggedRecord record(log.substr(at, room));
    if (!record.IsWhole()) {
      const bool cut_off = record.size() <= room && at + record.size() > written;
      return {at, !cut_off || !record.MayBeUnfinished()};
    }
    at += record.size();
  }
  return {at};
}

std::unique_ptr<rocksdb::Env> NewLogCheckingEnv(
    rocksdb::Env& base, std::function<void(const std::string& path)> before_log) {
  return rocksdb::NewCompositeEnv(
      std::make_shared<LogChecker>(base.GetFileSystem(), std::move(before_log)));
}

std::uint64_t LatestSyncedLog(rocksdb::Env& env, const std::string& folder) {
  std::string note;
  rocksdb::ReadFileToString(&env, folder + '/' + kSyncedLogFile, &note).PermitUncheckedError();
  return ParseNumber<std::uint64_t>(note.substr(0, note.find('\n'))).value_or(0);
}

}  // namespace growler

#include "store/rocksdb/rocksdb_folder.h"

#include <algorithm>
#include <memory>
#include <sstream>

#include "core/base/check.h"
#include "core/model/ordered_bytes.h"

namespace growler {
namespace {

constexpr const char* kSealFile = "GROWLER_SEAL";
constexpr const char* kScratchFile = "GROWLER_SCRATCH";
constexpr const char* kCurrentFile = "CURRENT";
constexpr std::size_t kProbeBytes = 4096;

bool IsLog(std::string_view name) { return name.ends_with(".log"); }
bool IsTableFile(std::string_view name) { return name.ends_with(".sst"); }
bool IsOptionsFile(std::string_view name) { return name.starts_with("OPTIONS-"); }

// Table files need no seal: the manifest has their sizes, and each block a checksum.
bool IsCoveredBySeal(std::string_view name) {
  return IsLog(name) || name == kCurrentFile || name.starts_with("MANIFEST-");
}

rocksdb::Status SyncFile(rocksdb::Env& env, const std::string& path) {
  std::unique_ptr<rocksdb::WritableFile> file;
  const rocksdb::Status opened = env.ReopenWritableFile(path, &file, {});
  return opened.ok() ? file->Sync() : opened;
}

}  // namespace

Status StatusFrom(const rocksdb::Status& status) {
  if (status.ok()) return {};
  return Fail(status.IsCorruption() ? ErrorCode::kCorruption : ErrorCode::kIo, "RocksDB: {}",
              status.ToString());
}

rocksdb::Status SyncNamesIn(rocksdb::Env& env, const std::string& folder) {
  std::unique_ptr<rocksdb::Directory> directory;
  const rocksdb::Status opened = env.NewDirectory(folder, &directory);
  return opened.ok() ? directory->Fsync() : opened;
}

Status RocksDbFolder::Verify() const {
  if (env_.FileExists(path_).IsNotFound()) {
    return Fail(ErrorCode::kCorruption, "the folder {} is missing", path_);
  }
  if (IsSealed()) return CompareWithSeal();
  std::vector<std::string> names;
  GROWLER_RETURN_IF_ERROR(StatusFrom(env_.GetChildren(path_, &names)));
  const bool has_log = std::ranges::any_of(names, IsLog);
  // RocksDB would start afresh, and delete these as leftovers.
  if (IsNew() && (has_log || std::ranges::any_of(names, IsTableFile))) {
    return Fail(ErrorCode::kCorruption, "{} is missing", PathOf(kCurrentFile));
  }
  // It would go on without the log's writes. The first log is there before any of these files.
  if (!has_log &&
      (std::ranges::any_of(names, IsTableFile) || std::ranges::any_of(names, IsOptionsFile))) {
    return Fail(
        ErrorCode::kCorruption,
        "the write-ahead log (*.log) is missing from {}; restore the directory from a copy, "
        "or copy it and create an empty 000001.log there to go on without the latest writes",
        path_);
  }
  return {};
}

bool RocksDbFolder::IsNew() const { return env_.FileExists(PathOf(kCurrentFile)).IsNotFound(); }

bool RocksDbFolder::IsSealed() const { return env_.FileExists(PathOf(kSealFile)).ok(); }

rocksdb::Status RocksDbFolder::Seal() const {
  std::map<std::string, std::string> fingerprints;
  rocksdb::Status status = Fingerprints(fingerprints);
  std::string text;
  for (const auto& [name, fingerprint] : fingerprints) {
    // Or else a loss of power could leave the seal, and less than it lists.
    if (status.ok() && IsLog(name)) status = SyncFile(env_, PathOf(name));
    text += fmt::format("{} {}\n", name, fingerprint);
  }
  if (status.ok()) status = rocksdb::WriteStringToFile(&env_, text, PathOf(kScratchFile), true);
  if (status.ok()) status = SyncNamesIn(env_, path_);
  return status.ok() ? env_.RenameFile(PathOf(kScratchFile), PathOf(kSealFile)) : status;
}

rocksdb::Status RocksDbFolder::Unseal() const {
  if (!IsSealed()) return {};
  const rocksdb::Status deleted = env_.DeleteFile(PathOf(kSealFile));
  return deleted.ok() ? SyncNamesIn(env_, path_) : deleted;
}

void RocksDbFolder::KeepOnlyLog(const std::string& kept) const {
  GROWLER_CHECK(IsLog(kept));
  std::vector<std::string> names;
  env_.GetChildren(path_, &names).PermitUncheckedError();
  for (const std::string& name : names) {
    if (IsLog(name) && name != kept) env_.DeleteFile(PathOf(name)).PermitUncheckedError();
  }
}

rocksdb::Status RocksDbFolder::Probe(std::uint64_t bytes) const {
  std::uint64_t room = 0;
  if (env_.GetFreeSpace(path_, &room).ok() && room < bytes) {
    return rocksdb::Status::NoSpace(
        fmt::format("writes resume when {} bytes are free in {}", bytes, path_));
  }
  const std::string scratch = PathOf(kScratchFile);
  const rocksdb::Status written =
      rocksdb::WriteStringToFile(&env_, std::string(kProbeBytes, 'x'), scratch, true);
  return written.ok() ? env_.DeleteFile(scratch) : written;
}

rocksdb::Status RocksDbFolder::Fingerprints(std::map<std::string, std::string>& found) const {
  std::vector<std::string> names;
  rocksdb::Status status = env_.GetChildren(path_, &names);
  for (const std::string& name : names) {
    if (!status.ok() || !IsCoveredBySeal(name)) continue;
    std::string bytes;
    status = rocksdb::ReadFileToString(&env_, PathOf(name), &bytes);
    found[name] = fmt::format("{}:{:016x}", bytes.size(), HashBytes(bytes));
  }
  return status;
}

Status RocksDbFolder::CompareWithSeal() const {
  std::string text;
  GROWLER_RETURN_IF_ERROR(StatusFrom(rocksdb::ReadFileToString(&env_, PathOf(kSealFile), &text)));
  std::map<std::string, std::string> found;
  GROWLER_RETURN_IF_ERROR(StatusFrom(Fingerprints(found)));
  const auto damaged = [this](const std::string& name, std::string_view how) {
    return Fail(
        ErrorCode::kCorruption,
        "{} {} since the database was closed; restore the directory from a copy, or copy it "
        "and delete {} there to try with what is left",
        PathOf(name), how, kSealFile);
  };
  if (text.empty()) return damaged(kSealFile, "has changed");
  std::istringstream lines(text);
  for (std::string name, fingerprint; lines >> name >> fingerprint;) {
    if (!IsCoveredBySeal(name)) return damaged(kSealFile, "has changed");
    if (!found.contains(name)) return damaged(name, "has disappeared");
    if (found.extract(name).mapped() != fingerprint) return damaged(name, "has changed");
  }
  return found.empty() ? Status() : damaged(found.begin()->first, "has appeared");
}

}  // namespace growler

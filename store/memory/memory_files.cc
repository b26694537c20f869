#include "store/memory/memory_files.h"

#include "core/base/check.h"

namespace growler {

MemoryFiles::State MemoryFiles::Save() const {
  const std::lock_guard lock(mutex_);
  return files_;
}

void MemoryFiles::Restore(State state) {
  const std::lock_guard lock(mutex_);
  files_ = std::move(state);
}

Result<std::string> MemoryFiles::Read(std::string_view url) {
  const std::lock_guard lock(mutex_);
  const auto file = files_.find(url);
  if (file == files_.end()) return Fail(ErrorCode::kFileNotFound, "No such file: {}", url);
  return *file->second;
}

Status MemoryFiles::Create(std::string_view url, std::string_view contents) {
  auto shared = std::make_shared<const std::string>(contents);
  const std::lock_guard lock(mutex_);
  if (!files_.try_emplace(std::string(url), std::move(shared)).second) {
    return Fail(ErrorCode::kFileExists, "File already exists: {}", url);
  }
  return {};
}

Result<std::vector<std::string>> MemoryFiles::List(std::string_view folder) {
  std::string prefix(folder);
  if (!prefix.ends_with('/')) prefix += '/';
  std::vector<std::string> urls;
  const std::lock_guard lock(mutex_);
  for (auto file = files_.lower_bound(prefix);
       file != files_.end() && file->first.starts_with(prefix); ++file) {
    urls.push_back(file->first);
  }
  return urls;
}

Status MemoryFiles::Delete(std::string_view url) {
  const std::lock_guard lock(mutex_);
  if (const auto file = files_.find(url); file != files_.end()) files_.erase(file);
  return {};
}

}  // namespace growler

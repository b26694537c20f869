#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "growler/files.h"

namespace growler {

// Files in memory, under any URL.
class MemoryFiles final : public Files {
 public:
  // All files at one moment, by URL. Copies share the contents.
  using State = std::map<std::string, std::shared_ptr<const std::string>, std::less<>>;

  MemoryFiles() = default;
  explicit MemoryFiles(State state) : files_(std::move(state)) {}

  [[nodiscard]] State Save() const;
  void Restore(State state);

  Result<std::string> Read(std::string_view url) override;
  Status Create(std::string_view url, std::string_view contents) override;
  Result<std::vector<std::string>> List(std::string_view folder) override;
  Status Delete(std::string_view url) override;

 private:
  mutable std::mutex mutex_;
  State files_;
};

}  // namespace growler

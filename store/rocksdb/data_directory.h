#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "growler/result.h"
#include "store/os/file_descriptor.h"

namespace rocksdb {
class Env;
}

namespace growler {

// A locked directory in a format that this build can read.
class DataDirectory {
 public:
  static constexpr int kFormat = 1;
  static constexpr const char* kFormatFile = "GROWLER_FORMAT";

  // Creates the directory if it is missing. A directory that is refused is left as it was.
  static Result<std::unique_ptr<DataDirectory>> Open(const std::string& path, rocksdb::Env& env);
  // Whether Open would start a new database there.
  static bool IsVacant(const std::string& path);

  DataDirectory(std::filesystem::path path, Descriptor lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  [[nodiscard]] std::filesystem::path rocksdb_path() const { return path_ / "rocksdb"; }

 private:
  Status CheckFormat(rocksdb::Env& env) const;
  Status WriteFormat(rocksdb::Env& env) const;

  std::filesystem::path path_;
  Descriptor lock_;  // The system drops the lock however the process ends.
};

}  // namespace growler

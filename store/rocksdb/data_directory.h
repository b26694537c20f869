#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "growler/result.h"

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

  DataDirectory(std::filesystem::path path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}
  DataDirectory(const DataDirectory&) = delete;
  DataDirectory& operator=(const DataDirectory&) = delete;
  ~DataDirectory();

  [[nodiscard]] std::filesystem::path rocksdb_path() const { return path_ / "rocksdb"; }

 private:
  Status CheckFormat(rocksdb::Env& env) const;
  Status WriteFormat(rocksdb::Env& env) const;

  std::filesystem::path path_;
  int descriptor_;  // Holds the lock, which the system drops however the process ends.
};

}  // namespace growler

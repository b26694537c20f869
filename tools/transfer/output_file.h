#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/codec/zlib_stream.h"
#include "growler/env.h"
#include "growler/result.h"
#include "tools/transfer/file.h"

namespace growler::transfer {

// A file that is being written, and compressed if asked.
class OutputFile {
 public:
  // `path` may be kStandardStream. Errors call the file `name`.
  static Result<OutputFile> Create(const std::string& path, std::string name, bool gzip);

  Status Write(std::string_view bytes);
  // Waits for the disk, if it is on one.
  Status Close();

 private:
  OutputFile(File file, std::string name) : file_(std::move(file)), name_(std::move(name)) {}

  Status WriteAsItIs(std::string_view bytes);

  File file_;
  std::optional<ZlibStream> gzip_;
  std::string name_;
};

// A place beside `target` at which to build a file or a folder. What is there takes the target's
// name at Publish, or is removed with this object.
class AtomicFile {
 public:
  AtomicFile(const std::filesystem::path& target, Env& env);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  // Gives the draft the permissions of what it will replace, if anything.
  void InheritPermissions() const;
  Status Publish() const;

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
};

}  // namespace growler::transfer

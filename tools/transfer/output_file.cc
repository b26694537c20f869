#include "tools/transfer/output_file.h"

#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "tools/transfer/file.h"

namespace growler::transfer {

Result<OutputFile> OutputFile::Create(const std::string& path, std::string name, bool gzip) {
  const int descriptor = path == kStandardStream
                             ? dup(STDOUT_FILENO)
                             : open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) return Cannot("create", name);
  File file(fdopen(descriptor, "w"));
  if (!file) return Cannot("write", name);
  OutputFile output(std::move(file), std::move(name));
  if (gzip) output.gzip_.emplace(ZlibStream::Mode::kGzip);
  return output;
}

Status OutputFile::Write(std::string_view bytes) {
  if (!gzip_) return WriteAsItIs(bytes);
  while (!bytes.empty()) {
    GROWLER_ASSIGN_OR_RETURN(const std::string piece, gzip_->Step(bytes));
    GROWLER_RETURN_IF_ERROR(WriteAsItIs(piece));
  }
  return {};
}

Status OutputFile::WriteAsItIs(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size()) return {};
  return Cannot("write", name_);
}

Status OutputFile::Close() {
  for (std::string_view nothing; gzip_ && !gzip_->ended();) {
    GROWLER_ASSIGN_OR_RETURN(const std::string piece, gzip_->Step(nothing, /*is_last=*/true));
    GROWLER_RETURN_IF_ERROR(WriteAsItIs(piece));
  }
  const File file = std::move(file_);
  // Pipes and terminals cannot be synced.
  if (std::fflush(file.get()) == 0 && (fsync(fileno(file.get())) == 0 || errno == EINVAL))
    return {};
  return Cannot("write", name_);
}

AtomicFile::AtomicFile(const std::filesystem::path& target, Env& env) {
  std::error_code unresolved;
  target_ = std::filesystem::weakly_canonical(target, unresolved);  // A symbolic link stays one.
  if (unresolved) target_ = target;
  path_ = target_.parent_path() / (".growler-unfinished-" + env.NewUuid());
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void AtomicFile::InheritPermissions() const {
  std::error_code error;
  const std::filesystem::file_status old = std::filesystem::status(target_, error);
  if (!error) std::filesystem::permissions(path_, old.permissions(), error);
}

Status AtomicFile::Publish() const {
  if (std::rename(path_.c_str(), target_.c_str()) != 0) return Cannot("create", target_.native());
  return {};
}

}  // namespace growler::transfer

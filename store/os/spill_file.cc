#include "store/os/spill_file.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <tuple>

#include <fcntl.h>

namespace growler {
namespace {

[[noreturn]] void ThrowSpillError(int number) {
  throw std::system_error(number, std::generic_category(),
                          "Large values go to a temporary file (see TMPDIR), which failed");
}

}  // namespace

SpillFile::Extent SpillFile::Write(std::string_view bytes) {
  const Extent extent = Allocate(bytes.size());
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(file_.get(), &bytes[done], bytes.size() - done,
                                 static_cast<off_t>(extent.offset + done));
    if (const int number = errno; count < 0) {
      Free(extent);
      ThrowSpillError(number);
    }
    done += count;
  }
  return extent;
}

std::string SpillFile::Read(Extent extent) const {
  std::string bytes(extent.size, '\0');
  const ssize_t count =
      pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(extent.offset));
  if (count != std::ssize(bytes)) ThrowSpillError(count < 0 ? errno : EIO);
  return bytes;
}

// A file system without holes gets its space back when the last extent goes.
void SpillFile::Free(Extent extent) noexcept {
  fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
            static_cast<off_t>(extent.offset), static_cast<off_t>(extent.size));
  const std::lock_guard lock(mutex_);
  if (--extents_ == 0 && ftruncate(file_.get(), 0) == 0) end_ = 0;
}

SpillFile::Extent SpillFile::Allocate(std::size_t size) {
  const std::lock_guard lock(mutex_);
  if (!file_.is_open()) {
    std::error_code error;
    std::string path = std::filesystem::temp_directory_path(error) / "growler-XXXXXX";
    if (error) ThrowSpillError(error.value());
    file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
    if (!file_.is_open()) ThrowSpillError(errno);
    unlink(path.c_str());
  }
  ++extents_;
  return {std::exchange(end_, end_ + size), size};
}

}  // namespace growler

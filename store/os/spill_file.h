#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "store/os/file_descriptor.h"

namespace growler {

// A temporary file without a name, for bytes that would not fit in memory. It is made on first use.
// Thread-safe. A failure of the disk makes it throw std::system_error.
class SpillFile {
 public:
  struct Extent {
    std::uint64_t offset;
    std::size_t size;
  };

  Extent Write(std::string_view bytes);
  [[nodiscard]] std::string Read(Extent extent) const;
  void Free(Extent extent) noexcept;

 private:
  Extent Allocate(std::size_t size);

  std::mutex mutex_;
  Descriptor file_;
  std::uint64_t end_ = 0;
  std::size_t extents_ = 0;
};

}  // namespace growler

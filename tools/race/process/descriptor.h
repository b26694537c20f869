#pragma once

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <system_error>
#include <vector>

#include <poll.h>

#include "core/base/check.h"
#include "store/os/file_descriptor.h"

namespace growler::race {

// Which of some descriptors are ready, so that the others need no system call.
class PollSet {
 public:
  void Add(const Descriptor& descriptor, short events = POLLIN) {
    if (descriptor.is_open()) watched_.push_back({descriptor.get(), events, 0});
  }
  void Wait(int milliseconds) { poll(watched_.data(), watched_.size(), milliseconds); }

  // One that was not watched may be.
  [[nodiscard]] bool MayBeReady(const Descriptor& descriptor) const {
    const auto found = std::ranges::find(watched_, descriptor.get(), &pollfd::fd);
    return descriptor.is_open() && (found == watched_.end() || found->revents != 0);
  }

 private:
  std::vector<pollfd> watched_;
};

inline Failure SystemFailure(std::string_view action, int code = errno) {
  return Fail(ErrorCode::kIo, "cannot {}: {}", action, std::generic_category().message(code));
}

}  // namespace growler::race

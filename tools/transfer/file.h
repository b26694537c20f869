#pragma once

#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "core/base/check.h"

namespace growler::transfer {

// The name that stands for standard input or output.
inline constexpr std::string_view kStandardStream = "-";

struct FileCloser {
  void operator()(std::FILE* file) const {
    if (file != stdin && file != stdout) std::fclose(file);
  }
};

using File = std::unique_ptr<std::FILE, FileCloser>;

inline Failure Cannot(std::string_view action, std::string_view path, int error = errno,
                      ErrorCode code = ErrorCode::kIo) {
  return Fail(code, "Cannot {} {}: {}", action, path, std::generic_category().message(error));
}

}  // namespace growler::transfer

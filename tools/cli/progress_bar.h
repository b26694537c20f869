#pragma once

#include <cstdint>
#include <cstdio>
#include <string>

#include <fmt/core.h>
#include <unistd.h>

namespace growler::cli {

// Drawn on standard error if that is a terminal, and erased at the end.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (percent_ >= 0) std::fputs("\r\x1b[K", stderr);
  }

  // From 0 to 1.
  void Show(double fraction) {
    constexpr int kWidth = 50;
    const int percent = static_cast<int>(fraction * 100);
    if (!visible_ || percent <= percent_ || percent > 100) return;
    percent_ = percent;
    fmt::print(stderr, "\r[{:{}}] {}%", std::string(percent * kWidth / 100, '#'), kWidth, percent);
  }

 private:
  bool visible_ = isatty(STDERR_FILENO) != 0;
  int percent_ = -1;
};

}  // namespace growler::cli

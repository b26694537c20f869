#pragma once

#include <cstddef>

namespace growler {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = kKiB * kKiB;

}  // namespace growler

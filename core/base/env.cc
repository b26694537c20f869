#include "growler/env.h"

#include <fmt/core.h>

namespace growler {

std::string Env::NewUuid() {
  const std::uint64_t high = Random();
  const std::uint64_t low = Random();
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, (high >> 16) & 0xffff,
                     high & 0xfff, 0x8000 | (low >> 50), low & 0xffff'ffff'ffff);
}

}  // namespace growler

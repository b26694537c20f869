#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/split_mix.h"
#include "tools/race/process/protocol.h"

namespace growler::race {

// The random bytes of one thread or process.
class RandomStream {
 public:
  explicit RandomStream(std::uint64_t seed = 0) : seed_(seed), bytes_(Mixed(seed, 0)) {}

  // For a thread or a process that this one starts.
  RandomStream Split() { return RandomStream(Mixed(~seed_, ++children_)); }

  void Fill(std::span<std::byte> bytes, const SharedPage& page) {
    if (page.round != round_) bytes_ = SplitMix(Mixed(seed_, 1 + page.variant));
    round_ = page.round;
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(bytes_.Next());
  }

 private:
  static std::uint64_t Mixed(std::uint64_t seed, std::uint64_t more) {
    return SplitMix(SplitMix(seed).Next() + more).Next();
  }

  std::uint64_t seed_;
  SplitMix bytes_;
  std::uint64_t children_ = 0;
  std::uint32_t round_ = 0;
};

}  // namespace growler::race

#pragma once

#include <algorithm>
#include <cstdint>

#include "core/base/split_mix.h"
#include "growler/env.h"
#include "store/seeded_env.h"

namespace growler::sim {

// The time of a simulated world, and its engine's randomness. A copy is a checkpoint.
class VirtualClock final : public Env {
 public:
  VirtualClock() = default;
  explicit VirtualClock(Time start) : now_(start) {}

  Time Now() override { return now_; }
  std::uint64_t Random() override { return random_.Next(); }
  void Sleep(Duration duration) override { now_ += duration; }

  void AdvanceTo(Time time) { now_ = std::max(now_, time); }

 private:
  Time now_ = SeededEnv::kStart;
  SplitMix random_{0};
};

}  // namespace growler::sim

#pragma once

#include <cstdint>
#include <mutex>

#include "core/base/split_mix.h"
#include "growler/env.h"

namespace growler {

// Randomness from a seed, and a clock that only Sleep moves. Thread-safe.
class SeededEnv final : public Env {
 public:
  static constexpr Time kStart{std::chrono::sys_days{std::chrono::year{2026} / 1 / 1}};

  explicit SeededEnv(std::uint64_t seed) : random_(seed) {}

  Time Now() override {
    const std::lock_guard lock(mutex_);
    return now_;
  }
  std::uint64_t Random() override {
    const std::lock_guard lock(mutex_);
    return random_.Next();
  }
  void Sleep(Duration duration) override {
    const std::lock_guard lock(mutex_);
    now_ += duration;
  }

 private:
  std::mutex mutex_;
  SplitMix random_;
  Time now_ = kStart;
};

}  // namespace growler

#include <cstdint>
#include <thread>

#include <unistd.h>

#include "core/base/check.h"
#include "growler/env.h"

namespace growler {
namespace {

class MachineEnv final : public Env {
 public:
  Time Now() override { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

  // From the kernel each time: a generator in memory would repeat its UUIDs after a fork.
  std::uint64_t Random() override {
    std::uint64_t bits = 0;
    GROWLER_CHECK(getentropy(&bits, sizeof bits) == 0);
    return bits;
  }

  void Sleep(Duration duration) override { std::this_thread::sleep_for(duration); }
};

}  // namespace

Env& SystemEnv() {
  static Env* const kEnv = new MachineEnv();
  return *kEnv;
}

}  // namespace growler

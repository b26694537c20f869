#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace growler {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

// Growler's only source of time and randomness, so that a test can supply both.
// An Env that several threads share must be safe for that.
class Env {
 public:
  virtual ~Env() = default;

  virtual Time Now() = 0;
  // 64 uniformly random bits.
  virtual std::uint64_t Random() = 0;
  virtual void Sleep(Duration duration) = 0;

  // A version 4 UUID in lower case, drawn from Random().
  std::string NewUuid();
};

// The machine's clock and randomness. Thread-safe, and never destroyed before its users.
Env& SystemEnv();

}  // namespace growler

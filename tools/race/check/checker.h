#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "tools/race/check/serial_oracle.h"

namespace growler::race {

// Decides whether runs are good, by the user's check or else by the serial oracle. Thread-safe.
class Checker {
 public:
  // Whether a violation that a tick of the clock could explain must come again in two more runs.
  enum class Confirm : std::uint8_t { kYes, kNo };

  // The first worker must be as the set-up left it.
  explicit Checker(const Fixture& fixture);

  // The worker is as the run left it.
  // It may put another run with the same choices, or a serial one, in its place.
  Status Check(Run& run, Worker& worker, Confirm confirm = Confirm::kYes);
  // See SerialOracle.
  Duration tolerance() { return oracle_ ? oracle_->tolerance() : Duration(); }

 private:
  Status AskTheCheck(Run& run, Worker& worker);
  Result<ExitInfo> RecallOrRunCheck(const Run& run, Worker& worker);
  Status AskTheOracle(Run& run, Worker& worker, Confirm confirm);

  const Fixture& fixture_;
  std::optional<SerialOracle> oracle_;
  std::mutex mutex_;                        // Guards the next.
  std::map<std::string, ExitInfo> judged_;  // By all that the check could see.
};

}  // namespace growler::race

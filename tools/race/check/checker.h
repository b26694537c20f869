#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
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
  Duration tolerance();

 private:
  Status AskTheCheck(Run& run, Worker& worker);
  Result<ExitInfo> RecallOrRunCheck(const Run& run, Worker& worker);
  std::shared_ptr<SerialOracle> OracleFor(const Run& run);
  Status AskTheOracle(SerialOracle& oracle, Run& run, Worker& worker, Confirm confirm);

  const Fixture& fixture_;
  std::set<std::string> constants_;         // The ids in what the set-up left.
  std::mutex mutex_;                        // Guards the rest.
  std::map<std::string, ExitInfo> judged_;  // By all that the check could see.
  std::map<std::uint32_t, std::shared_ptr<SerialOracle>> oracles_;  // By seed offset.
  Duration tolerance_{};
};

}  // namespace growler::race

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "tools/race/check/serial_oracle.h"

namespace growler::race {

// A program, such as "alice" or "the check", and something that Growler refused it.
using RefusalsByProgram = std::set<std::pair<std::string, std::string>>;

struct Finding {
  Run run;
  std::optional<sim::Violation> violation;
  bool by_oracle = false;
  RefusalsByProgram refusals;
  std::optional<std::string> doubt;  // Why the serial oracle cannot decide.
};

// Decides whether runs are good, by the user's check or else by the serial oracle. Thread-safe.
class Checker {
 public:
  // Whether a finding that a tick of the clock could explain must come again in two more runs.
  enum class Confirm : std::uint8_t { kYes, kNo };

  // The first worker must be as the set-up left it.
  explicit Checker(const Fixture& fixture);

  // The worker is as the run left it.
  Result<Finding> Check(Run run, Worker& worker, Confirm confirm = Confirm::kYes);

  // Runs the choices, as far as they fit, and assesses that.
  Result<Finding> Replay(const sim::Schedule& schedule, const Gating& gating, Worker& worker);
  // See SerialOracle.
  Duration tolerance() { return oracle_ ? oracle_->tolerance() : Duration(); }

 private:
  Status AskTheCheck(Finding& finding, Worker& worker) const;
  Status AskTheOracle(Finding& finding, Worker& worker, Confirm confirm);

  const Fixture& fixture_;
  std::optional<SerialOracle> oracle_;
};

}  // namespace growler::race

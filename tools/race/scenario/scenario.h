// What a user asks `growler race` to do.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "growler/env.h"
#include "growler/result.h"
#include "sim/runtime/anomaly.h"
#include "sim/search/shard.h"

namespace growler::race {

inline constexpr std::size_t kMaxActors = 16;
inline constexpr std::size_t kMaxActorsWithoutCheck = 6;  // Their serial orders number 720.
inline constexpr std::uint64_t kMaxSettleMilliseconds = 60'000;

struct Program {
  std::string name;
  std::string command;  // A line for /bin/sh.
  std::optional<bool> long_lived;
  std::optional<std::uint64_t> settle_milliseconds;
  std::vector<std::string> after;  // It starts once these actors have ended.
  std::optional<bool> may_fail;    // For the serial oracle, to fail is a fair way to lose a race.
};

// What is left empty has its default.
struct Scenario {
  std::string directory;  // Where the commands run.
  std::string setup;
  std::vector<Program> actors;
  Program check;  // Without a command, the serial oracle judges.
  std::vector<std::string> masks;
  std::string faults;
  std::string strategy;
  std::string shard;  // As "I/N".
  std::string clock;  // "virtual" or "real".
  bool long_lived = false;
  bool all_orders = false;
  bool may_fail = false;
  bool keep_going = false;
  std::optional<std::uint64_t> max_faults;
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> runs;
  std::optional<std::uint64_t> seconds;
  std::optional<std::uint64_t> jobs;
  std::optional<std::uint64_t> settle_milliseconds;
  std::optional<std::uint64_t> timeout_seconds;
  std::optional<std::uint64_t> max_polls;
  std::optional<std::uint64_t> max_wait_seconds;
  std::optional<std::uint64_t> shrink_runs;
  std::optional<Time> began;  // By the virtual clock, if not now.
  // Set if the clock is real only because this system cannot trace the programs.
  struct Fallback {
    std::string cause;
    sim::Faults untested;
  };
  std::optional<Fallback> fallback;

  // These need a scenario that Complete has passed.
  [[nodiscard]] bool has_check() const { return !check.command.empty(); }
  [[nodiscard]] bool is_traced() const { return clock == "virtual"; }
  [[nodiscard]] std::chrono::seconds max_wait() const {
    return std::chrono::seconds(max_wait_seconds.value());
  }
  [[nodiscard]] std::chrono::seconds timeout() const {
    return std::chrono::seconds(timeout_seconds.value());
  }
  [[nodiscard]] sim::Strategy search() const;
  [[nodiscard]] sim::FaultPlan plan() const;
  [[nodiscard]] sim::Shard part() const { return sim::ParseShard(shard).value(); }
  // The actors that must end before that one starts.
  [[nodiscard]] std::vector<std::size_t> Predecessors(std::size_t actor) const;
};

// One for each number that is both an option and a key of the scenario file.
struct NumberSetting {
  const char* name;
  std::optional<std::uint64_t> Scenario::* member;
  std::uint64_t min;
  std::uint64_t max;
  const char* help;
};

std::span<const NumberSetting> NumberSettings();

// alice, bob and so on.
std::string DefaultNameOf(std::size_t actor);

// Fills in the defaults, or says what is wrong.
Result<Scenario> Complete(Scenario scenario);

// A complete scenario, as it can be run without tracing.
Scenario WithRealClock(Scenario scenario, std::string cause);

}  // namespace growler::race

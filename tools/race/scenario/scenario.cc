#include "tools/race/scenario/scenario.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <thread>

#include "core/base/check.h"
#include "core/model/limits.h"
#include "sim/runtime/anomaly.h"

namespace growler::race {
namespace {

constexpr std::uint64_t kLargestCount = 1'000'000'000;
constexpr std::size_t kMaxNameBytes = 32;
constexpr std::size_t kMaxCommandBytes = 100 * kKiB;  // Linux takes 128 KB for one argument.
constexpr std::size_t kMaxMasks = 100;
constexpr unsigned kMostJobsByDefault = 8;

constexpr std::array kNumberSettings{
    NumberSetting{"max-faults", &Scenario::max_faults, 0, 1000,
                  "The most faults in one schedule (default 1)"},
    NumberSetting{"runs", &Scenario::runs, 1, kLargestCount,
                  "Stop after so many schedules (default 100; exhaustive: no limit)"},
    NumberSetting{"time", &Scenario::seconds, 1, kLargestCount,
                  "End the whole command after so many seconds"},
    NumberSetting{"seed", &Scenario::seed, 0, kLargestCount,
                  "For the programs' random numbers, and for random and pct (default 1)"},
    NumberSetting{"jobs", &Scenario::jobs, 1, 64,
                  "Schedules under way at once (default: one for each core, up to 8)"},
    NumberSetting{"settle", &Scenario::settle_milliseconds, 0, kMaxSettleMilliseconds,
                  "Milliseconds within which an actor's next request may overlap one that is held"},
    NumberSetting{"timeout", &Scenario::timeout_seconds, 1, 86'400,
                  "Real seconds after which a silent actor counts as stuck (default 30)"},
    NumberSetting{
        "max-polls", &Scenario::max_polls, 1, 1000,
        "How often a waiting actor may repeat a request while another is held (default 3)"},
    NumberSetting{"max-wait", &Scenario::max_wait_seconds, 1, 86'400,
                  "The most seconds for which an actor is stalled while others go on (default 6)"},
    NumberSetting{"shrink", &Scenario::shrink_runs, 0, kLargestCount,
                  "The most schedules to spend on shrinking a violation (default 40)"},
};

template <typename... Args>
Failure BadScenario(fmt::format_string<Args...> format, Args&&... args) {
  return Fail(ErrorCode::kInvalidArgument, format, std::forward<Args>(args)...);
}

Status CheckCommand(const std::string& owner, const std::string& command) {
  if (command.size() > kMaxCommandBytes)
    return BadScenario("the command of {} is longer than {} KB", owner, kMaxCommandBytes / kKiB);
  if (command.find('\0') == std::string::npos) return {};
  return BadScenario("the command of {} holds a zero byte", owner);
}

Status CheckActor(const Scenario& scenario, std::size_t position) {
  const Program& actor = scenario.actors[position];
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  if (actor.name.size() > kMaxNameBytes || !std::ranges::all_of(actor.name, fits)) {
    return BadScenario("an actor's name may have up to {} letters, digits, - and _, unlike {:?}",
                       kMaxNameBytes, actor.name);
  }
  if (std::ranges::count(scenario.actors, actor.name, &Program::name) > 1)
    return BadScenario("two actors are called {}", actor.name);
  if (actor.command.find_first_not_of(" \t\r\n") == std::string::npos)
    return BadScenario("{} has no command", actor.name);
  if (actor.settle_milliseconds > kMaxSettleMilliseconds)
    return BadScenario("the settle time of {} is too long", actor.name);
  for (const std::string& name : actor.after) {
    const auto earlier = std::span(scenario.actors).first(position);
    if (std::ranges::count(earlier, name, &Program::name) > 0) continue;
    return BadScenario("{} is to start after {:?}, which is not an actor listed before it",
                       actor.name, name);
  }
  return CheckCommand(actor.name, actor.command);
}

// An outage would take as long as the SDK backs off, so by the real clock `all` has none.
sim::Faults WithoutTime(sim::Faults faults) {
  if (std::ranges::includes(faults, sim::AllFaults())) faults.erase(sim::Fault::kOutage);
  faults.erase(sim::Fault::kClockSkew);
  faults.erase(sim::Fault::kLongPause);
  return faults;
}

Result<std::string> FaultsThatApply(const Scenario& scenario) {
  GROWLER_ASSIGN_OR_RETURN(const sim::Faults faults,
                           sim::ParseFaults(scenario.faults.empty() ? "none" : scenario.faults));
  if (scenario.is_traced()) return sim::Spell(faults);
  const bool names_skew =
      faults.contains(sim::Fault::kClockSkew) && !std::ranges::includes(faults, sim::AllFaults());
  if (names_skew || faults.contains(sim::Fault::kLongPause)) {
    return BadScenario("{} cannot be done to a program whose clock is real",
                       NameOf(names_skew ? sim::Fault::kClockSkew : sim::Fault::kLongPause));
  }
  return sim::Spell(WithoutTime(faults));
}

Status CheckLimits(const Scenario& scenario) {
  if (scenario.actors.empty()) return BadScenario("there is no actor: give --actor COMMAND");
  if (scenario.actors.size() > kMaxActors)
    return BadScenario("there may be at most {} actors", kMaxActors);
  if (!scenario.has_check() && scenario.actors.size() > kMaxActorsWithoutCheck) {
    return BadScenario("more than {} actors have too many serial orders: give a check",
                       kMaxActorsWithoutCheck);
  }
  if (scenario.masks.size() > kMaxMasks)
    return BadScenario("there may be at most {} masks", kMaxMasks);
  for (const NumberSetting& setting : kNumberSettings) {
    const std::optional<std::uint64_t>& value = scenario.*setting.member;
    if (value && (*value < setting.min || *value > setting.max))
      return BadScenario("{} must be from {} to {}", setting.name, setting.min, setting.max);
  }
  GROWLER_RETURN_IF_ERROR(CheckCommand("the set-up", scenario.setup));
  return CheckCommand("the check", scenario.check.command);
}

}  // namespace

sim::Strategy Scenario::search() const {
  if (strategy == "exhaustive") return sim::Strategy::kExhaustive;
  return strategy == "pct" ? sim::Strategy::kPct : sim::Strategy::kRandom;
}

sim::FaultPlan Scenario::plan() const {
  sim::Faults chosen = sim::ParseFaults(faults).value();
  const std::size_t most = chosen.empty() ? 0 : max_faults.value();
  return {std::move(chosen), most};
}

std::vector<std::size_t> Scenario::Predecessors(std::size_t actor) const {
  std::vector<std::size_t> found;
  for (std::size_t other = 0; other < actor; ++other) {
    if (std::ranges::count(actors[actor].after, actors[other].name) > 0) found.push_back(other);
  }
  return found;
}

std::span<const NumberSetting> NumberSettings() { return kNumberSettings; }

std::string DefaultNameOf(std::size_t actor) {
  constexpr std::array kNames{"alice", "bob", "carol", "dave", "erin", "frank"};
  return actor < kNames.size() ? kNames.at(actor) : fmt::format("actor{}", actor + 1);
}

Result<Scenario> Complete(Scenario scenario) {
  GROWLER_RETURN_IF_ERROR(CheckLimits(scenario));
  const auto fill = [](auto& setting, auto usual) { setting = setting.value_or(usual); };
  for (std::size_t i = 0; i < scenario.actors.size(); ++i) {
    Program& actor = scenario.actors[i];
    if (actor.name.empty()) actor.name = DefaultNameOf(i);
    fill(actor.long_lived, scenario.long_lived);
    fill(actor.may_fail, scenario.may_fail);
    fill(actor.settle_milliseconds, scenario.settle_milliseconds.value_or(0));
  }
  for (std::size_t i = 0; i < scenario.actors.size(); ++i)
    GROWLER_RETURN_IF_ERROR(CheckActor(scenario, i));
  scenario.check.name = "the check";
  fill(scenario.check.long_lived, scenario.long_lived);

  if (scenario.clock.empty()) scenario.clock = "virtual";
  if (!scenario.is_traced() && scenario.clock != "real")
    return BadScenario("the clock {:?} is not virtual or real", scenario.clock);
  GROWLER_ASSIGN_OR_RETURN(scenario.faults, FaultsThatApply(scenario));
  if (scenario.faults == "none" && scenario.max_faults > 0U)
    return BadScenario("max-faults needs faults to choose from, such as --faults all");
  if (scenario.shard.empty()) scenario.shard = "1/1";
  GROWLER_RETURN_IF_ERROR(sim::ParseShard(scenario.shard));
  if (scenario.strategy.empty()) scenario.strategy = "exhaustive";
  if (scenario.search() == sim::Strategy::kRandom && scenario.strategy != "random")
    return BadScenario("the strategy {:?} is not exhaustive, random or pct", scenario.strategy);
  if (scenario.search() != sim::Strategy::kExhaustive && !scenario.seconds)
    fill(scenario.runs, 100);
  fill(scenario.max_faults, scenario.faults == "none" ? 0 : 1);
  fill(scenario.seed, 1);
  fill(scenario.jobs, std::clamp(std::thread::hardware_concurrency(), 1U, kMostJobsByDefault));
  fill(scenario.timeout_seconds, 30);
  fill(scenario.max_polls, 3);
  fill(scenario.max_wait_seconds, 6);
  fill(scenario.shrink_runs, 40);
  return scenario;
}

Scenario WithRealClock(Scenario scenario, std::string cause) {
  sim::Faults untested = scenario.plan().faults;
  const sim::Faults tested = WithoutTime(untested);
  for (const sim::Fault fault : tested) untested.erase(fault);
  scenario.clock = "real";
  scenario.faults = sim::Spell(tested);
  scenario.fallback = {std::move(cause), std::move(untested)};
  return scenario;
}

}  // namespace growler::race

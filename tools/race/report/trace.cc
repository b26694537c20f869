#include "tools/race/report/trace.h"

#include <algorithm>
#include <set>

#include "sim/search/trace.h"
#include "sim/search/trace.pb.h"
#include "tools/race/run/quoting.h"

namespace growler::race {
namespace {

void WriteProgram(const Program& program, traced::Program& to) {
  to.set_name(program.name);
  to.set_command(program.command);
  to.set_long_lived(program.long_lived.value());
  to.set_settle_milliseconds(program.settle_milliseconds.value_or(0));
  for (const std::string& name : program.after) to.add_after(name);
  to.set_may_fail(program.may_fail.value_or(false));
}

Program ReadProgram(const traced::Program& from) {
  return {from.name(),
          from.command(),
          from.long_lived(),
          from.settle_milliseconds(),
          {from.after().begin(), from.after().end()},
          from.may_fail()};
}

Result<Scenario> ReadScenario(const traced::Trace& message) {
  const traced::ProgramRace& race = message.programs();
  Scenario scenario{.directory = race.directory(),
                    .setup = race.setup(),
                    .check = ReadProgram(race.check()),
                    .masks = {race.masks().begin(), race.masks().end()},
                    .faults = message.faults(),
                    .max_faults = message.max_faults(),
                    .timeout_seconds = race.timeout_seconds(),
                    .max_polls = race.max_polls()};
  scenario.clock = race.began_milliseconds() == 0 ? "real" : "virtual";
  if (scenario.is_traced()) {
    scenario.began = Time(Duration(race.began_milliseconds()));
    if (scenario.began < Time() || scenario.began > Time(std::chrono::years(120)))
      return Fail(ErrorCode::kInvalidArgument, "its date is not from 1970 to 2089");
    scenario.seed = race.seed();
    scenario.max_wait_seconds = race.max_wait_seconds();
  }
  for (const traced::Program& actor : race.actors()) {
    if (scenario.actors.size() <= kMaxActors) scenario.actors.push_back(ReadProgram(actor));
  }
  return Complete(std::move(scenario));
}

}  // namespace

void WriteProgramRace(const Trace& trace, traced::Trace& message) {
  const Scenario& scenario = trace.scenario;
  traced::ProgramRace& race = *message.mutable_programs();
  race.set_directory(scenario.directory);
  race.set_setup(scenario.setup);
  for (const Program& actor : scenario.actors) WriteProgram(actor, *race.add_actors());
  WriteProgram(scenario.check, *race.mutable_check());
  for (const std::string& mask : scenario.masks) race.add_masks(mask);
  race.set_timeout_seconds(scenario.timeout_seconds.value());
  race.set_max_polls(scenario.max_polls.value());
  for (const std::size_t actor : trace.gating.order.value_or(SerialOrder()).actors)
    race.add_serial_order(static_cast<std::uint32_t>(actor));
  for (const auto& [outline, request] : trace.steps) {
    message.add_steps(outline);
    race.add_requests(request);
  }
  if (scenario.is_traced()) {
    race.set_began_milliseconds(scenario.began.value().time_since_epoch().count());
    race.set_seed(scenario.seed.value());
    race.set_max_wait_seconds(scenario.max_wait_seconds.value());
  }
  race.set_seed_offset(trace.gating.seed_offset);
  race.set_timers_are_eager(trace.gating.timers == Timers::kEager);
  race.set_endless(trace.endless);
  race.set_starts_are_steps(trace.gating.starts);
  race.set_descriptions_are_steps(trace.gating.descriptions);
}

std::string Encode(const Trace& trace) {
  traced::Trace message = sim::NewTraceMessage(trace.scenario.plan(), trace.schedule);
  WriteProgramRace(trace, message);
  return sim::TraceFileOf(message);
}

Result<std::optional<Trace>> DecodeTrace(std::string_view bytes) {
  GROWLER_ASSIGN_OR_RETURN(const traced::Trace message, sim::MessageInTraceFile(bytes));
  if (!message.has_programs()) return std::optional<Trace>();
  const traced::ProgramRace& race = message.programs();
  Trace trace{.gating = {.starts = race.starts_are_steps(),
                         .descriptions = race.descriptions_are_steps(),
                         .timers = race.timers_are_eager() ? Timers::kEager : Timers::kSending,
                         .seed_offset = race.seed_offset()},
              .endless = race.endless()};
  GROWLER_ASSIGN_OR_RETURN(trace.scenario, ReadScenario(message));
  GROWLER_ASSIGN_OR_RETURN(trace.schedule, sim::ScheduleIn(message));
  const std::vector<std::size_t> order(race.serial_order().begin(), race.serial_order().end());
  const std::set<std::size_t> cast(order.begin(), order.end());
  const std::size_t actors = trace.scenario.actors.size();
  const bool has_each_once =
      order.size() == actors && cast.size() == actors && *cast.rbegin() < actors;
  if (message.steps_size() != race.requests_size() || (!order.empty() && !has_each_once))
    return Fail(ErrorCode::kInvalidArgument, "its parts do not fit each other");
  if (!order.empty()) trace.gating.order = {order};
  for (int step = 0; step < message.steps_size(); ++step)
    trace.steps.push_back({message.steps(step), race.requests(step)});
  return std::optional(std::move(trace));
}

std::optional<std::string> Divergence(const Trace& trace, const Run& run,
                                      const Normalizer& normalizer) {
  const std::vector<StepWords> steps = WordsOfSteps(run, normalizer);
  const auto agree = [](const StepWords& then, const StepWords& now) {
    return then.outline == now.outline && (then.request.empty() || then.request == now.request);
  };
  const auto [then, now] = std::ranges::mismatch(trace.steps, steps, agree);
  if (then == trace.steps.end() && (now == steps.end() || trace.endless)) return std::nullopt;
  const bool in_detail =
      then != trace.steps.end() && now != steps.end() && then->outline == now->outline;
  const auto say = [in_detail](auto step, auto end) {
    return step == end ? "no such step" : Printable(in_detail ? step->request : step->outline);
  };
  std::string text =
      fmt::format("it diverges at step {}.\n  Recorded: {}\n  Now:      {}",
                  now - steps.begin() + 1, say(then, trace.steps.end()), say(now, steps.end()));
  for (std::size_t actor = 0; actor < run.results.size(); ++actor) {
    const ActorResult& result = run.results[actor];
    if (!result.exit_info || result.succeeded()) continue;
    text += fmt::format("\n  {} exited with {}", trace.scenario.actors[actor].name,
                        result.exit_info->status);
    if (const std::string message = MessageOf(*result.exit_info); !message.empty())
      text += ": " + Printable(message);
  }
  return text;
}

}  // namespace growler::race

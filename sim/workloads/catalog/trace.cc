#include "sim/workloads/catalog/trace.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "core/base/check.h"
#include "sim/search/trace.pb.h"
#include "sim/search/trace_file.h"

namespace growler::sim {
namespace {

constexpr std::size_t kMaxActors = 16;
constexpr std::size_t kMaxNameBytes = 64;

using TracedOperations = google::protobuf::RepeatedPtrField<traced::Operation>;

Failure Refused(std::string why) { return FailWith(ErrorCode::kInvalidArgument, std::move(why)); }

// What a trace holds goes to a terminal.
bool IsPrintable(std::string_view text) {
  return std::ranges::all_of(
      text, [](char letter) { return letter == '\n' || (letter >= ' ' && letter <= '~'); });
}

bool IsName(std::string_view text) {
  return text.size() <= kMaxNameBytes &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.") == std::string_view::npos;
}

void Write(const std::vector<Operation>& operations, TracedOperations& to) {
  for (const auto& [verb, name, argument] : operations) {
    traced::Operation& operation = *to.Add();
    operation.set_verb(static_cast<std::uint32_t>(verb));
    operation.set_name(name);
    operation.set_argument(argument);
  }
}

Result<std::vector<Operation>> Read(const TracedOperations& from) {
  if (std::cmp_greater(from.size(), kMaxScriptLength)) return Refused("a script is too long");
  std::vector<Operation> operations;
  operations.reserve(from.size());
  for (const traced::Operation& operation : from) {
    if (operation.verb() >= kVerbCount || !IsName(operation.name()) ||
        !IsName(operation.argument())) {
      return Refused("it has an operation that this release does not know");
    }
    operations.push_back(
        {static_cast<Verb>(operation.verb()), operation.name(), operation.argument()});
  }
  return operations;
}

Result<Subject> SubjectOf(const traced::CatalogRace& race) {
  if (race.protocol() > static_cast<std::uint32_t>(Protocol::kIcebergJava)) {
    return Refused("it has a protocol that this release does not know");
  }
  Subject subject{static_cast<Protocol>(race.protocol())};
  if (race.mutant().empty()) return subject;
  const auto mutant = std::ranges::find(Mutants(), race.mutant(), &Mutant::name);
  if (mutant == Mutants().end()) return Refused("it has a mutant that this release does not know");
  subject.mutant = &*mutant;
  return subject;
}

Result<Scenario> ScenarioOf(const traced::CatalogRace& race) {
  Scenario scenario;
  GROWLER_ASSIGN_OR_RETURN(scenario.set_up, Read(race.set_up()));
  std::set<std::string_view> actors{"", kProbe};
  for (const traced::Script& script : race.scripts()) {
    if (!IsName(script.actor()) || !actors.insert(script.actor()).second) {
      return Refused("an actor has a bad name");
    }
    Script& own = scenario.scripts.emplace_back(Script{script.actor()});
    GROWLER_ASSIGN_OR_RETURN(own.operations, Read(script.operations()));
  }
  if (scenario.scripts.size() > kMaxActors || OperationsIn(scenario) == 0) {
    return Refused("it has too many actors, or none that does anything");
  }
  return scenario;
}

Result<Trace> FromMessage(const traced::Trace& message) {
  if (!IsPrintable(message.release() + message.origin() + message.faults()) ||
      !std::ranges::all_of(message.steps(), IsPrintable)) {
    return Refused("it has text that is not printable");
  }
  if (!message.has_catalog()) return Refused("it is of a kind that this release cannot run");
  Trace trace;
  trace.release = message.release();
  trace.steps.assign(message.steps().begin(), message.steps().end());
  Recording& recording = trace.recording;
  recording.origin = message.origin();
  recording.plan.max_faults = message.max_faults();
  GROWLER_ASSIGN_OR_RETURN(recording.plan.faults, ParseFaults(message.faults()));
  GROWLER_ASSIGN_OR_RETURN(recording.subject, SubjectOf(message.catalog()));
  GROWLER_ASSIGN_OR_RETURN(recording.scenario, ScenarioOf(message.catalog()));
  if (recording.subject.protocol == Protocol::kIcebergJava && UsesRest(recording.scenario)) {
    return Refused("it has an operation that its protocol lacks");
  }
  GROWLER_ASSIGN_OR_RETURN(recording.schedule, ChoicesIn(message));
  return trace;
}

}  // namespace

Trace TraceOf(const ReplayedRun& replayed) {
  Trace trace{GROWLER_VERSION, replayed.recording};
  const Timeline& timeline = replayed.timeline;
  trace.steps.reserve(timeline.entries.size());
  for (const Timeline::Entry& entry : timeline.entries) {
    trace.steps.push_back(
        fmt::format("{}\n{}", timeline.actors[entry.actor], fmt::join(LinesOf(entry), "\n")));
  }
  return trace;
}

std::string Encode(const Trace& trace) {
  const Recording& recording = trace.recording;
  traced::Trace message = NewTraceMessage(recording.plan, recording.schedule);
  message.set_release(trace.release);
  message.set_origin(recording.origin);
  for (const std::string& step : trace.steps) message.add_steps(step);
  traced::CatalogRace& race = *message.mutable_catalog();
  race.set_protocol(static_cast<std::uint32_t>(recording.subject.protocol));
  if (const Mutant* mutant = recording.subject.mutant) race.set_mutant(std::string(mutant->name));
  Write(recording.scenario.set_up, *race.mutable_set_up());
  for (const auto& [actor, operations] : recording.scenario.scripts) {
    traced::Script& script = *race.add_scripts();
    script.set_actor(actor);
    Write(operations, *script.mutable_operations());
  }
  return TraceFileOf(message);
}

Result<Trace> DecodeTrace(std::string_view bytes) {
  GROWLER_ASSIGN_OR_RETURN(const traced::Trace message, MessageInTraceFile(bytes));
  return FromMessage(message);
}

std::optional<std::string> Divergence(const Trace& trace, const ReplayedRun& again) {
  const std::vector<std::string> steps = TraceOf(again).steps;
  const auto [then, now] = std::ranges::mismatch(trace.steps, steps);
  if (then == trace.steps.end() && now == steps.end()) return std::nullopt;
  constexpr std::string_view kNone = "no such step";
  return fmt::format(
      "it goes another way from step {}.\nRelease {} recorded: {}\nRelease {} gives: {}",
      now - steps.begin() + 1, trace.release, then != trace.steps.end() ? *then : kNone,
      GROWLER_VERSION, now != steps.end() ? *now : kNone);
}

}  // namespace growler::sim

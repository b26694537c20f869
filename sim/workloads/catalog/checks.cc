#include "sim/workloads/catalog/checks.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <variant>

#include <fmt/format.h>

#include "sim/workloads/catalog/wording.h"

namespace growler::sim {
namespace {

using MaybeViolation = std::optional<Violation>;

std::span<const CatalogEvent> Raced(const CatalogRun& run) {
  return std::span(run.events).first(run.raced_operations);
}

OperationId IdOf(const CatalogRun& run, const CatalogEvent& event) {
  return &event - run.events.data();
}

const Span& SpanOf(const CatalogRun& run, const CatalogEvent& event) {
  return run.log.operations[IdOf(run, event)];
}

std::size_t LastStepOf(const CatalogRun& run, const CatalogEvent& event) {
  return SpanOf(run, event).end.value_or(run.log.steps.size()) - 1;
}

// Those of the event's steps that `wanted` picks, with any of its late requests.
std::vector<std::size_t> StepsOf(const CatalogRun& run, const CatalogEvent& event, auto wanted) {
  std::vector<std::size_t> steps;
  for (std::size_t i = SpanOf(run, event).begin.value_or(run.raced_steps); i < run.raced_steps;
       ++i) {
    const Step& step = run.log.steps[i];
    if (step.operation == IdOf(run, event) && std::invoke(wanted, step)) steps.push_back(i);
  }
  return steps;
}

std::size_t LastWrite(const CatalogRun& run) {
  std::size_t step = run.raced_steps - 1;
  while (step > 0 && !run.log.steps[step].wrote) --step;
  return step;
}

// As in: alice's "commit db.a on top of {setup2}".
std::string Mention(const CatalogRun& run, const CatalogEvent& event) {
  return fmt::format("{}'s \"{}\"", run.log.actors[SpanOf(run, event).actor], Describe(event));
}

std::string MentionWithOutcome(const CatalogRun& run, const CatalogEvent& event) {
  const bool crashed = !SpanOf(run, event).end;
  return fmt::format("{} {}", Mention(run, event),
                     crashed ? "never returned" : Describe(event, event.outcome));
}

bool MayHaveDone(const CatalogRun& run, Verb verb) {
  return std::ranges::any_of(Raced(run), [verb](const CatalogEvent& event) {
    return event.operation.verb == verb && !event.failed();
  });
}

bool MayHaveLostATable(const CatalogRun& run) {
  return MayHaveDone(run, Verb::kDropTable) || MayHaveDone(run, Verb::kOverwrite);
}

// One UpdateItem, with no token.
bool IsLoneCommit(Verb verb) {
  return verb == Verb::kCommitTable || verb == Verb::kAppend || verb == Verb::kSetProperty;
}

MaybeViolation CheckEnd(const CatalogRun& run) { return CheckEnding(run.log); }

MaybeViolation CheckPointers(const CatalogRun& run) {
  if (!run.dangling) return std::nullopt;
  const auto& [owner, step] = *run.dangling;
  return Violation{"every pointer names a file that exists",
                   {fmt::format("After step {}, {} points at a metadata file that does not exist.",
                                step + 1, owner)},
                   step};
}

MaybeViolation CheckWrites(const CatalogRun& run) {
  for (const CatalogEvent& event : Raced(run)) {
    if (!event.failed() && !IsLoneCommit(event.operation.verb)) continue;
    const std::vector<std::size_t> writes = StepsOf(run, event, &Step::wrote);
    if (event.failed() && !writes.empty()) {
      return Violation{"no landed write is reported as failed",
                       {MentionWithOutcome(run, event) + ',',
                        fmt::format("but its write landed in step {}.", writes[0] + 1)},
                       std::max(writes[0], LastStepOf(run, event))};
    }
    if (writes.size() > 1) {
      return Violation{"no commit is applied twice",
                       {fmt::format("{} was applied in step {}, and again in step {}.",
                                    Mention(run, event), writes[0] + 1, writes[1] + 1)},
                       writes[1]};
    }
  }
  return std::nullopt;
}

// Tables or views.
struct EntryKind {
  std::string_view noun;
  CatalogState::Entries CatalogState::* entries;
};
constexpr EntryKind kTableKind{"table", &CatalogState::tables};
constexpr EntryKind kViewKind{"view", &CatalogState::views};

std::vector<std::string_view> NamesWith(const std::string& mark,
                                        const CatalogState::Entries& entries) {
  std::vector<std::string_view> names;
  for (const auto& [name, marks] : entries) {
    if (marks.contains(mark)) names.emplace_back(name);
  }
  return names;
}

// On tables or views.
std::vector<std::string> MarksLeftBy(const CatalogEvent& event) {
  using enum Verb;
  const Verb verb = event.operation.verb;
  if (WritesBoth(verb)) return {event.mark, SecondMark(event.mark)};
  if (IsLoneCommit(verb) || verb == kGuardedAppend || verb == kCreateTable ||
      verb == kCreateStaged || verb == kCreateView || verb == kReplaceView) {
    return {event.mark};
  }
  return {};
}

bool FailedOnAFile(const Step& step) { return step.error == ErrorCode::kIo; }

// A deletion that did not happen, or a write that may come after it.
bool MayLeaveAFile(const Step& step) {
  const auto was_applied = [](Anomaly anomaly) {
    return anomaly == Anomaly::kErrorApplied || anomaly == Anomaly::kLostReply;
  };
  return FailedOnAFile(step) && std::ranges::none_of(step.anomalies, was_applied);
}

// Litter does no harm, so only our own catalog is held to this.
MaybeViolation CheckLitter(const CatalogRun& run) {
  if (run.protocol != Protocol::kGrowler) return std::nullopt;
  for (const CatalogEvent& event : Raced(run)) {
    if (!event.failed() || !StepsOf(run, event, MayLeaveAFile).empty()) continue;
    for (const std::string& mark : MarksLeftBy(event)) {
      if (!run.filed.contains(mark)) continue;
      return Violation{"a refused write leaves no file",
                       {MentionWithOutcome(run, event) + ',',
                        fmt::format("but a file with its mark, {}, is still there.", mark)},
                       LastStepOf(run, event)};
    }
  }
  return std::nullopt;
}

// Where a drop or a second registration makes one of the next three checks moot, linearizability
// decides.
MaybeViolation CheckTransactions(const CatalogRun& run) {
  for (const CatalogEvent& event : Raced(run)) {
    if (!WritesBoth(event.operation.verb) || MayHaveLostATable(run)) continue;
    const bool first = !NamesWith(event.mark, run.after.tables).empty();
    const bool second = !NamesWith(SecondMark(event.mark), run.after.tables).empty();
    if (first == second) continue;
    return Violation{
        "a transaction is all or nothing",
        {MentionWithOutcome(run, event) + ',',
         fmt::format("and only its {} table has the change.", first ? "first" : "second"),
         "The catalog ends as: " + Describe(run.after)},
        LastWrite(run)};
  }
  return std::nullopt;
}

MaybeViolation CheckCommitsKept(const CatalogRun& run) {
  for (const CatalogEvent& event : Raced(run)) {
    const bool view = IsOnViews(event.operation.verb);
    if (!event.succeeded() || (view ? MayHaveDone(run, Verb::kDropView) : MayHaveLostATable(run))) {
      continue;
    }
    const EntryKind& kind = view ? kViewKind : kTableKind;
    for (const std::string& mark : MarksLeftBy(event)) {
      if (!NamesWith(mark, run.after.*kind.entries).empty()) continue;
      return Violation{
          "no acknowledged commit is lost",
          {fmt::format("{} succeeded and no {} was dropped,", Mention(run, event), kind.noun),
           fmt::format("but no {} holds its mark, {}.", kind.noun, mark),
           "The catalog ends as: " + Describe(run.after)},
          LastWrite(run)};
    }
  }
  return std::nullopt;
}

MaybeViolation CheckOneName(const CatalogRun& run) {
  if (MayHaveDone(run, Verb::kRegisterTable) || MayHaveDone(run, Verb::kOverwrite)) {
    return std::nullopt;
  }
  for (const auto& [noun, entries] : {kTableKind, kViewKind}) {
    for (const auto& [name, marks] : run.after.*entries) {
      for (const std::string& mark : marks) {
        const auto names = NamesWith(mark, run.after.*entries);
        if (names.size() <= std::max<std::size_t>(1, NamesWith(mark, run.before.*entries).size()))
          continue;
        return Violation{fmt::format("no {} has two names", noun),
                         {fmt::format("One {} ends up as {}.", noun, fmt::join(names, " and "))},
                         LastWrite(run)};
      }
    }
  }
  return std::nullopt;
}

MaybeViolation CheckOneOwner(const CatalogRun& run) {
  for (const auto& [name, marks] : run.after.views) {
    if (!run.after.tables.contains(name)) continue;
    return Violation{"no table and view share a name",
                     {fmt::format("At the end {} is both a table and a view.", name)},
                     LastWrite(run)};
  }
  return std::nullopt;
}

MaybeViolation CheckParents(const CatalogRun& run) {
  for (const auto* entries : {&run.after.tables, &run.after.views, &run.after.namespaces}) {
    for (const auto& [name, marks] : *entries) {
      const std::string_view parent = ParentOf(name);
      if (parent.empty() || run.after.namespaces.contains(parent)) continue;
      return Violation{"nothing is outside a namespace",
                       {fmt::format("At the end \"{}\" exists, but its namespace \"{}\" does not.",
                                    name, parent)},
                       LastWrite(run)};
    }
  }
  return std::nullopt;
}

// From when the event's actor last moved before it.
Duration TimeTaken(const CatalogRun& run, const CatalogEvent& event) {
  const Span& span = SpanOf(run, event);
  std::size_t start = 0;
  for (std::size_t i = 0; i < span.begin.value(); ++i) {
    if (run.log.steps[i].actor == span.actor) start = i;
  }
  return run.log.steps[LastStepOf(run, event)].at - run.log.steps[start].at;
}

// A commit has no token, so its failed condition may be the echo of its own success. The namespace
// tells which it was, until it is dropped or eight more tables have left it.
bool LostItsEvidence(const CatalogRun& run, const CatalogEvent& event) {
  constexpr std::ptrdiff_t kDeparturesKept = 8;
  const auto is_echo = [](const Step& step) {
    return step.error == ErrorCode::kConditionalCheckFailed;
  };
  if (!IsLoneCommit(event.operation.verb) || StepsOf(run, event, is_echo).empty()) return false;
  const std::string_view parent = ParentOf(event.operation.name);
  std::ptrdiff_t departures = 0;
  for (const CatalogEvent& other : Raced(run)) {
    const auto& [verb, name, argument] = other.operation;
    if (other.failed()) continue;
    if (verb == Verb::kDropNamespace && name == parent) return true;
    const bool departs =
        verb == Verb::kDropTable || verb == Verb::kRenameTable || verb == Verb::kOverwrite;
    if (departs && ParentOf(name) == parent) ++departures;
  }
  return departures > kDeparturesKept;
}

// Any history is linearizable if every operation gives up or does not know, so Growler's catalog
// needs one of the excuses that docs/reference/catalog.md lists.
MaybeViolation CheckExcuses(const CatalogRun& run) {
  constexpr std::size_t kTries = 10;
  constexpr std::size_t kStepsOfAllRaces = 40 * 2;
  constexpr Duration kPatience = std::chrono::seconds(59);
  if (run.protocol != Protocol::kGrowler) return std::nullopt;
  for (const CatalogEvent& event : Raced(run)) {
    if (!SpanOf(run, event).end || (event.outcome && !event.outcome->gave_up())) continue;
    const std::size_t errors =
        StepsOf(run, event, [](const Step& step) { return step.error.has_value(); }).size();
    // Files has made its own attempts. To be in doubt also takes a failed write to DynamoDB.
    const std::size_t file_errors = StepsOf(run, event, FailedOnAFile).size();
    if (file_errors > 0 && (event.outcome || errors > file_errors)) continue;
    if (event.outcome && event.outcome->error == ErrorCode::kTransactionConflict) {
      if (StepsOf(run, event, [](const Step& /*any*/) { return true; }).size() >= kStepsOfAllRaces)
        continue;
    } else if (errors >= kTries || (errors > 0 && TimeTaken(run, event) >= kPatience) ||
               (!event.outcome && LostItsEvidence(run, event))) {
      continue;
    }
    return Violation{"an operation that can finish does",
                     {MentionWithOutcome(run, event) + ',',
                      fmt::format("though only {} of its requests failed.", errors)},
                     LastStepOf(run, event)};
  }
  return std::nullopt;
}

// A listing is no snapshot while a transaction is under way, and an index may lag.
bool IsWeakListing(const CatalogRun& run, const CatalogEvent& event) {
  if (!Lists(event.operation.verb) || !event.succeeded()) return false;
  const auto weakens = [id = IdOf(run, event)](const Step& step) {
    return std::ranges::count(step.anomalies, Anomaly::kSlowCall) > 0 ||
           (step.operation == id && std::ranges::count(step.anomalies, Anomaly::kIndexLag) > 0);
  };
  return run.protocol == Protocol::kIcebergJava || std::ranges::any_of(run.log.steps, weakens);
}

bool Makes(const Operation& operation, std::string_view name) {
  const Verb verb = operation.verb;
  if (Renames(verb)) return operation.argument == name;
  if (verb == Verb::kCreateBoth) return operation.name == name || operation.argument == name;
  return operation.name == name &&
         (verb == Verb::kCreateNamespace || verb == Verb::kCreateTable || Registers(verb) ||
          verb == Verb::kCreateStaged || verb == Verb::kCreateView);
}

bool Removes(const Operation& operation, std::string_view name) {
  const Verb verb = operation.verb;
  return operation.name == name && (verb == Verb::kDropNamespace || verb == Verb::kDropTable ||
                                    verb == Verb::kDropView || Renames(verb));
}

// Even a weak listing shows nothing that never was, and all that always was.
MaybeViolation CheckListing(const CatalogRun& run, const CatalogEvent& listing) {
  const Verb verb = listing.operation.verb;
  const auto may_have = [&](auto does, std::string_view name) {
    return std::ranges::any_of(Raced(run), [&](const CatalogEvent& event) {
      const std::optional<std::size_t> begin = SpanOf(run, event).begin;
      return does(event.operation, name) && IsOnViews(event.operation.verb) == IsOnViews(verb) &&
             !event.failed() && begin && begin < SpanOf(run, listing).end;
    });
  };
  const auto wrong = [&](std::string why) {
    return Violation{"a listing shows what exists",
                     {MentionWithOutcome(run, listing) + ',', std::move(why)},
                     LastStepOf(run, listing)};
  };
  const auto& entries = verb == Verb::kListViews ? run.before.views : run.before.tables;
  const auto& before = verb == Verb::kListNamespaces ? run.before.namespaces : entries;
  const std::vector<std::string>& listed = listing.outcome.value().values;
  for (const std::string& name : listed) {
    if (before.contains(name) || may_have(Makes, name)) continue;
    return wrong(fmt::format("but {} had never existed.", name));
  }
  for (const auto& [name, marks] : before) {
    if (ParentOf(name) != listing.operation.name || std::ranges::count(listed, name) > 0) continue;
    if (!may_have(Removes, name)) return wrong(fmt::format("but {} existed all along.", name));
  }
  return std::nullopt;
}

MaybeViolation CheckWeakListings(const CatalogRun& run) {
  for (const CatalogEvent& event : Raced(run)) {
    if (!IsWeakListing(run, event)) continue;
    if (MaybeViolation finding = CheckListing(run, event)) return finding;
  }
  return std::nullopt;
}

MaybeViolation CheckLinearizability(const CatalogRun& run) {
  constexpr std::size_t kMaxShown = 5;
  const auto history = HistoryOf(run);
  const Linearization<CatalogState> closest = Linearize<CatalogModel>(run.before, history);
  if (!closest.stuck) return std::nullopt;

  Violation violation{.check = std::string(kLinearizability)};
  std::vector<std::string>& lines = violation.explanation;
  if (const auto* const* stuck = std::get_if<const CatalogEvent*>(&history[*closest.stuck].event)) {
    violation.step = LastStepOf(run, **stuck);
    lines = {MentionWithOutcome(run, **stuck) + ',',
             fmt::format("but should have {}.", Describe(**stuck, Answer(closest.state, **stuck)))};
  } else {
    violation.step = LastWrite(run);
    lines = {"The catalog ends as: " + Describe(run.after),
             "but should have been: " + Describe(closest.state)};
  }
  if (closest.order.empty()) return violation;
  const std::size_t shown = std::min(kMaxShown, closest.order.size());
  lines.emplace_back("No order gives all the results. In the closest, these come just before:");
  for (const std::size_t placed : std::span(closest.order).last(shown)) {
    lines.push_back("  " +
                    MentionWithOutcome(run, *std::get<const CatalogEvent*>(history[placed].event)));
  }
  return violation;
}

MaybeViolation CheckProbe(const CatalogRun& run) {
  for (const CatalogEvent& event : std::span(run.events).subspan(run.raced_operations)) {
    if (event.succeeded()) continue;
    return Violation{kProgressCheck,
                     {"With no rival and no fault, " + MentionWithOutcome(run, event) + '.'},
                     LastStepOf(run, event)};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Violation> Check(const CatalogRun& run) {
  for (const auto check : {CheckEnd, CheckPointers, CheckWrites, CheckTransactions,
                           CheckCommitsKept, CheckOneName, CheckOneOwner, CheckParents, CheckLitter,
                           CheckExcuses, CheckWeakListings, CheckLinearizability, CheckProbe}) {
    if (MaybeViolation finding = check(run)) return finding;
  }
  return std::nullopt;
}

std::vector<Timed<CatalogModel::Event>> HistoryOf(const CatalogRun& run) {
  std::vector<Timed<CatalogModel::Event>> history;
  for (const CatalogEvent& event : Raced(run)) {
    const Span& span = SpanOf(run, event);
    if (!span.begin || IsWeakListing(run, event)) continue;
    history.push_back({&event, *span.begin, event.outcome ? span.end : std::nullopt});
  }
  // The search prefers earlier entries, so of two orders it shows the one more like the steps.
  std::ranges::stable_sort(
      history, {}, [&run](const auto& timed) { return timed.end.value_or(run.raced_steps); });
  history.push_back({&run.after, run.raced_steps, run.raced_steps + 1});
  return history;
}

}  // namespace growler::sim

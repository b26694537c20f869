#include "sim/catalog/checks.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <utility>
#include <variant>

#include <fmt/core.h>

#include "sim/catalog/wording.h"
#include "sim/linearizability.h"

namespace growler::sim {
namespace {

// Empty if the check passes.
using Explanation = std::vector<std::string>;

// As in: alice's "commit db.a on top of {setup2}".
std::string Mention(const CatalogRun& run, OperationId id) {
  return fmt::format("{}'s \"{}\"", run.log.actors[run.log.operations[id].actor],
                     Describe(run.events[id]));
}

Explanation CheckProgress(const CatalogRun& run) {
  if (run.finished) return {};
  Explanation lines{fmt::format("The actors were not done after {} steps.", kMaxSteps)};
  for (OperationId id = 0; id < run.events.size(); ++id) {
    if (!run.log.operations[id].end) lines.push_back(Mention(run, id) + " never returned.");
  }
  return lines;
}

// A write outside a transaction has no token, so its failed condition may be the echo of its own
// success, on a retry that the catalog did not see.
bool LeftInDoubt(const Step& step) {
  const auto* call = std::get_if<DynamoCall>(&step.call);
  if (call == nullptr || call->reply) return false;
  const Error& error = call->reply.error();
  return error.outcome_unknown() || error.code == ErrorCode::kConditionalCheckFailed;
}

// Any history is linearizable if all its outcomes are unknown, so each needs a cause.
Explanation CheckUnknownOutcomes(const CatalogRun& run) {
  for (OperationId id = 0; id < run.events.size(); ++id) {
    if (run.events[id].outcome) continue;
    const auto is_cause = [id](const Step& step) {
      return step.operation == id && LeftInDoubt(step);
    };
    if (std::ranges::none_of(run.log.steps, is_cause)) {
      return {Mention(run, id) + " reported an unknown outcome,",
              "though each of its requests had a clear reply."};
    }
  }
  return {};
}

std::string MentionWithOutcome(const CatalogRun& run, OperationId id) {
  return fmt::format("{} {}", Mention(run, id), Describe(run.events[id], run.events[id].outcome));
}

Explanation CheckLinearizability(const CatalogRun& run) {
  // The search prefers earlier entries, so of two orders it shows the one more like the steps.
  std::vector<OperationId> ids(run.events.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::ranges::stable_sort(ids, {}, [&](OperationId id) { return run.log.operations[id].end; });
  std::vector<Timed<CatalogEvent>> history;
  history.reserve(ids.size());
  for (const OperationId id : ids) {
    const CatalogEvent& event = run.events[id];
    const Span& span = run.log.operations[id];
    history.push_back({event, span.begin, event.outcome ? span.end : std::nullopt});
  }
  const Linearization<CatalogState> closest = Linearize<CatalogModel>(run.before, history);
  if (closest.legal()) return {};

  const OperationId stuck = ids[*closest.stuck];
  CatalogState after = closest.state;
  const Outcome right = CatalogModel::Apply(after, run.events[stuck]);
  const std::string should_have = Describe(run.events[stuck], right);
  Explanation lines{
      MentionWithOutcome(run, stuck) + ',', fmt::format("but should have {}.", should_have),
      "No order of the operations, one at a time, gives all their results. The closest legal one:"};
  for (const std::size_t placed : closest.order) {
    lines.push_back("  " + MentionWithOutcome(run, ids[placed]));
  }
  lines.push_back(fmt::format("  {} {}", Mention(run, stuck), should_have));
  lines.push_back("That leaves: " + Describe(after));
  return lines;
}

struct NamedCheck {
  std::string_view name;
  Explanation (*check)(const CatalogRun& run);
};

constexpr auto kChecks = std::to_array<NamedCheck>({
    {"progress", CheckProgress},
    {"known outcomes", CheckUnknownOutcomes},
    {"linearizability", CheckLinearizability},
});

}  // namespace

std::optional<Violation> Check(const CatalogRun& run) {
  for (const auto& [name, check] : kChecks) {
    if (Explanation lines = check(run); !lines.empty()) return Violation{name, std::move(lines)};
  }
  return std::nullopt;
}

}  // namespace growler::sim

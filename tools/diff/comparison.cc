#include "tools/diff/comparison.h"

#include <algorithm>
#include <utility>

#include "core/base/check.h"
#include "tools/diff/report.h"
#include "tools/diff/script.h"

namespace growler::diff {
namespace {

class ComparisonRun {
 public:
  ComparisonRun(const Settings& settings, const Callbacks& callbacks, DiffContext& context,
                Stats& stats)
      : settings_(settings), callbacks_(callbacks), context_(context), stats_(stats) {}

  Status Run() {
    GROWLER_RETURN_IF_ERROR(context_.sandbox.Greet(settings_.endpoint));
    while (stats_.runs < settings_.runs && (settings_.keep_going || stats_.findings.empty())) {
      GROWLER_RETURN_IF_ERROR(PlaySeed(settings_.seed + stats_.runs++));
      // Only now, since each attempt empties the sandbox.
      for (auto& [position, shortcut] : std::exchange(shortcuts_, {})) {
        GROWLER_RETURN_IF_ERROR(Shrink(context_, stats_.findings[position].example,
                                       std::move(shortcut), settings_.shrink_attempts));
      }
    }
    return {};
  }

 private:
  Status PlaySeed(std::uint64_t seed) {
    DiffRun diff_run(context_);
    for (const auto& [step, call] : Script(seed, settings_.steps, settings_.skipped)) {
      const double of_run = static_cast<double>(step) / static_cast<double>(settings_.steps);
      callbacks_.show_progress((static_cast<double>(stats_.runs - 1) + of_run) /
                               static_cast<double>(settings_.runs));
      GROWLER_ASSIGN_OR_RETURN(std::optional<Disagreement> found, diff_run.Play(call));
      if (!context_.lacking.contains(call.operation)) ++stats_.requests;
      if (!found) continue;
      Note({{{call}, std::move(*found)}, seed, std::max<std::uint64_t>(step, 1)}, diff_run);
      if (!settings_.keep_going) break;
      GROWLER_ASSIGN_OR_RETURN(const bool reconciled, diff_run.Reconcile(call));
      if (!reconciled) break;
    }
    return {};
  }

  void Note(Finding finding, const DiffRun& diff_run) {
    const auto kind = [](const Finding& of) { return of.example.disagreement.difference.kind; };
    const auto known = std::ranges::find(stats_.findings, kind(finding), kind);
    if (known != stats_.findings.end()) {
      ++known->times;
      return;
    }
    std::vector<Call>& calls = finding.example.calls;
    calls.insert(calls.begin(), diff_run.history().begin(), diff_run.history().end());
    shortcuts_.emplace_back(stats_.findings.size(), diff_run.Shortcut());
    stats_.findings.push_back(std::move(finding));
  }

  const Settings& settings_;
  const Callbacks& callbacks_;
  DiffContext& context_;
  Stats& stats_;
  // For the findings of the present run, by their position in the tally.
  std::vector<std::pair<std::size_t, std::vector<Call>>> shortcuts_;
};

}  // namespace

Verdict CompareWithEndpoint(const Settings& settings, Env& env, const Callbacks& callbacks) {
  Stats stats;
  const auto note = [&stats](const auto& outcome) {
    if (!outcome) stats.failures.push_back(outcome.error());
  };
  const Result<std::unique_ptr<Endpoint>> endpoint =
      ConnectEndpoint(settings.endpoint, settings.token);
  note(endpoint);
  if (endpoint) {
    Sandbox sandbox(**endpoint, env, callbacks.interrupted);
    DiffContext context{sandbox, env, settings.messages, settings.settle};
    note(ComparisonRun(settings, callbacks, context, stats).Run());
    note(sandbox.Close());
    stats.lacking = context.lacking;
  }
  return {settings.json ? JsonReport(settings, stats) : TextReport(settings, stats),
          stats.findings.empty() && stats.failures.empty(), stats.failures};
}

}  // namespace growler::diff

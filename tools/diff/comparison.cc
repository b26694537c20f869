#include "tools/diff/comparison.h"

#include <algorithm>
#include <utility>

#include "core/base/check.h"
#include "tools/diff/report.h"
#include "tools/diff/script.h"

namespace growler::compare {
namespace {

class Campaign {
 public:
  Campaign(const Settings& settings, const Oversight& oversight, Arena& arena, Tally& tally)
      : settings_(settings), oversight_(oversight), arena_(arena), tally_(tally) {}

  Status Run() {
    GROWLER_RETURN_IF_ERROR(arena_.sandbox.Greet(settings_.endpoint));
    while (tally_.runs < settings_.runs && (settings_.keep_going || tally_.findings.empty())) {
      GROWLER_RETURN_IF_ERROR(PlaySeed(settings_.seed + tally_.runs++));
      // Only now, since each attempt empties the sandbox.
      for (auto& [position, shortcut] : std::exchange(shortcuts_, {})) {
        GROWLER_RETURN_IF_ERROR(Shrink(arena_, tally_.findings[position].example,
                                       std::move(shortcut), settings_.shrink_attempts));
      }
    }
    return {};
  }

 private:
  Status PlaySeed(std::uint64_t seed) {
    Duel duel(arena_);
    for (const auto& [step, call] : Script(seed, settings_.steps, settings_.skipped)) {
      const double of_run = static_cast<double>(step) / static_cast<double>(settings_.steps);
      oversight_.show_progress((static_cast<double>(tally_.runs - 1) + of_run) /
                               static_cast<double>(settings_.runs));
      GROWLER_ASSIGN_OR_RETURN(std::optional<Disagreement> found, duel.Play(call));
      if (!arena_.lacking.contains(call.operation)) ++tally_.requests;
      if (!found) continue;
      Note({{{call}, std::move(*found)}, seed, std::max<std::uint64_t>(step, 1)}, duel);
      if (!settings_.keep_going) break;
      GROWLER_ASSIGN_OR_RETURN(const bool reconciled, duel.Reconcile(call));
      if (!reconciled) break;
    }
    return {};
  }

  void Note(Finding finding, const Duel& duel) {
    const auto kind = [](const Finding& of) { return of.example.disagreement.difference.kind; };
    const auto known = std::ranges::find(tally_.findings, kind(finding), kind);
    if (known != tally_.findings.end()) {
      ++known->times;
      return;
    }
    std::vector<Call>& calls = finding.example.calls;
    calls.insert(calls.begin(), duel.history().begin(), duel.history().end());
    shortcuts_.emplace_back(tally_.findings.size(), duel.Shortcut());
    tally_.findings.push_back(std::move(finding));
  }

  const Settings& settings_;
  const Oversight& oversight_;
  Arena& arena_;
  Tally& tally_;
  // For the findings of the present run, by their position in the tally.
  std::vector<std::pair<std::size_t, std::vector<Call>>> shortcuts_;
};

}  // namespace

Verdict CompareWithEndpoint(const Settings& settings, Env& env, const Oversight& oversight) {
  Tally tally;
  const auto note = [&tally](const auto& outcome) {
    if (!outcome) tally.failures.push_back(outcome.error());
  };
  const Result<std::unique_ptr<Peer>> endpoint = ConnectPeer(settings.endpoint, settings.token);
  note(endpoint);
  if (endpoint) {
    Sandbox sandbox(**endpoint, env, oversight.interrupted);
    Arena arena{sandbox, env, settings.messages, settings.settle};
    note(Campaign(settings, oversight, arena, tally).Run());
    note(sandbox.Close());
    tally.lacking = arena.lacking;
  }
  return {settings.json ? JsonReport(settings, tally) : TextReport(settings, tally),
          tally.findings.empty() && tally.failures.empty(), tally.failures};
}

}  // namespace growler::compare

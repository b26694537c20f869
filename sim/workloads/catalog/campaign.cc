#include "sim/workloads/catalog/campaign.h"

#include <algorithm>
#include <atomic>
#include <limits>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <tuple>
#include <utility>

#include "core/base/check.h"
#include "sim/search/exhaustive.h"
#include "sim/search/shrink.h"
#include "sim/workloads/catalog/agenda.h"
#include "sim/workloads/catalog/checks.h"
#include "sim/workloads/catalog/history_json.h"

namespace growler::sim {
namespace {

constexpr std::size_t kStepsPerOperation = 4;
// Of runs that look different before they are minimised.
constexpr std::size_t kMaxSuspects = 300;

struct Suspect {
  Recording recording;
  std::string check;
};

// What a violation takes.
struct Needs {
  std::string check;
  std::size_t faults;
  std::size_t actors;
  std::multiset<Verb> verbs;

  // Whether `other` takes all that this does, and so may be the same mistake with more around it.
  [[nodiscard]] bool Explains(const Needs& other) const {
    return check == other.check && faults <= other.faults && actors <= other.actors &&
           std::ranges::includes(other.verbs, verbs);
  }
};

Needs NeedsOf(const Suspect& suspect) {
  const std::vector<Script>& scripts = suspect.recording.scenario.scripts;
  Needs needs{suspect.check, FaultsIn(suspect.recording.schedule), scripts.size()};
  for (const Script& script : scripts) {
    for (const Operation& operation : script.operations) needs.verbs.insert(operation.verb);
  }
  return needs;
}

// The violations that no earlier one explains.
class Suspects {
 public:
  void Add(Suspect suspect) {
    Needs needs = NeedsOf(suspect);
    const auto explains = [&needs](const Needs& known) { return known.Explains(needs); };
    if (all_.size() == kMaxSuspects || std::ranges::any_of(needs_, explains)) return;
    needs_.push_back(std::move(needs));
    all_.push_back(std::move(suspect));
  }

  std::vector<Suspect> Take() { return std::move(all_); }

 private:
  std::vector<Needs> needs_;
  std::vector<Suspect> all_;
};

struct BatchResult {
  Batch batch;
  Status status;
  Stats stats;
  bool exhausted = false;
  Suspects suspects;
  std::optional<Recording> sample;
  std::string histories;
};

class Campaigner {
 public:
  Campaigner(const Campaign& campaign, const Callbacks& callbacks, Agenda agenda)
      : campaign_(campaign), callbacks_(callbacks), agenda_(std::move(agenda)) {
    result_.stats_by_workload.resize(campaign.workloads.size());
    result_.scenarios = agenda_.scenarios();
    if (exhaustive()) result_.exhausted.resize(campaign.plan.max_faults + 1);
  }

  Result<CampaignResult> Run() && {
    std::vector<std::jthread> helpers(campaign_.jobs - 1);
    for (std::jthread& helper : helpers) helper = std::jthread([this] { Work(); });
    Work();
    helpers.clear();
    GROWLER_RETURN_IF_ERROR(status_);
    result_.stopped = stopped_;
    GROWLER_RETURN_IF_ERROR(Explain());
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool exhaustive() const { return campaign_.strategy == Strategy::kExhaustive; }

  void Work() {
    Runner runner(campaign_.store, campaign_.subject);
    std::unique_lock lock(mutex_);
    while (!stopped_ && dealt_ <= last_wanted_) {
      const std::optional<Batch> batch = agenda_.Next();
      if (!batch) return;
      const std::uint64_t number = dealt_++;
      lock.unlock();
      BatchResult done{*batch};
      done.status = exhaustive() ? Exhaust(runner, number, done) : Sample(runner, number, done);
      lock.lock();
      if (Ends(done)) last_wanted_ = std::min(last_wanted_.load(), number);
      waiting_.emplace(number, std::move(done));
      while (merged_ <= last_wanted_ && waiting_.contains(merged_)) {
        Merge(std::move(waiting_.extract(merged_++).mapped()));
      }
    }
  }

  [[nodiscard]] bool Ends(const BatchResult& done) const {
    return !done.status || (done.stats.failing_runs > 0 && !campaign_.keep_going);
  }

  bool GoesOn(std::uint64_t number, const BatchResult& done) {
    if (Ends(done) || number > last_wanted_) return false;
    if (!callbacks_.go_on()) stopped_ = true;
    return !stopped_;
  }

  Status Sample(Runner& runner, std::uint64_t number, BatchResult& done) {
    const Batch& batch = done.batch;
    for (std::uint64_t i = 0; i < batch.seeds && GoesOn(number, done); ++i) {
      const std::uint64_t seed = batch.first_seed + i;
      const Scenario scenario = agenda_.ScenarioOf(batch, seed);
      const std::unique_ptr<Scheduler> scheduler = SamplingScheduler(
          campaign_.strategy, seed, campaign_.plan, OperationsIn(scenario) * kStepsPerOperation);
      GROWLER_RETURN_IF_ERROR(RunOnce(runner, scenario, campaign_.plan, *scheduler, seed, done));
    }
    return {};
  }

  Status Exhaust(Runner& runner, std::uint64_t number, BatchResult& done) {
    const Scenario scenario = agenda_.ScenarioOf(done.batch, 0);
    const FaultPlan plan{campaign_.plan.faults, done.batch.max_faults};
    ExhaustiveScheduler scheduler;
    while (!done.exhausted && done.stats.runs < campaign_.runs && GoesOn(number, done)) {
      GROWLER_RETURN_IF_ERROR(RunOnce(runner, scenario, plan, scheduler, 0, done));
      done.exhausted = !scheduler.Advance();
    }
    GROWLER_CHECK(!scheduler.diverged());
    return {};
  }

  Status RunOnce(Runner& runner, const Scenario& scenario, const FaultPlan& plan,
                 Scheduler& scheduler, std::uint64_t seed, BatchResult& done) const {
    GROWLER_ASSIGN_OR_RETURN(const CatalogRun run, runner.Run(scenario, plan, scheduler));
    done.stats.Add(run);
    if (callbacks_.histories) done.histories += HistoryJson(run) + '\n';
    const auto record = [&] {
      return Recording{campaign_.subject, plan, scenario, scheduler.schedule(),
                       agenda_.CommandFor(done.batch, seed)};
    };
    if (std::optional<Violation> violation = Check(run)) {
      ++done.stats.failing_runs;
      done.suspects.Add({record(), std::move(violation->check)});
    } else if (campaign_.keep_first_runs && seed == campaign_.first_seed) {
      done.sample = record();
      done.sample->origin += " --steps";
    }
    return {};
  }

  void Merge(BatchResult done) {
    if (!done.status) status_ = std::move(done.status);
    result_.total.Add(done.stats);
    result_.stats_by_workload[done.batch.workload].Add(done.stats);
    if (done.exhausted) ++result_.exhausted[done.batch.max_faults];
    for (Suspect& suspect : done.suspects.Take()) suspects_.Add(std::move(suspect));
    if (done.sample) samples_.push_back(std::move(*done.sample));
    if (callbacks_.histories) callbacks_.histories(done.histories);
    if (!callbacks_.progress) return;
    if (exhaustive()) {
      callbacks_.progress(merged_, result_.scenarios * result_.exhausted.size());
    } else {
      callbacks_.progress(result_.total.runs, campaign_.runs / campaign_.shards);
    }
  }

  // Any store gives the same runs, and memory is the quickest.
  Status Explain() {
    Runner runner(Store::kMemory, campaign_.subject);
    for (Recording& sample : samples_) {
      GROWLER_ASSIGN_OR_RETURN(result_.samples.emplace_back(), Replay(runner, std::move(sample)));
    }
    std::vector<Suspect> suspects = suspects_.Take();
    for (Suspect& suspect : suspects) {
      GROWLER_ASSIGN_OR_RETURN(ReplayedRun least,
                               Replay(runner, Minimise(runner, suspect.recording, suspect.check)));
      suspect = {std::move(least.recording), least.check.value()};
    }
    std::ranges::stable_sort(suspects, {}, [](const Suspect& suspect) {
      const Needs needs = NeedsOf(suspect);
      return std::tuple(needs.faults, needs.verbs.size(), needs.actors);
    });
    Suspects unlike;
    for (Suspect& suspect : suspects) unlike.Add(std::move(suspect));
    for (Suspect& suspect : unlike.Take()) {
      GROWLER_ASSIGN_OR_RETURN(result_.findings.emplace_back(),
                               Replay(runner, std::move(suspect.recording)));
    }
    return {};
  }

  const Campaign& campaign_;
  const Callbacks& callbacks_;
  std::atomic<bool> stopped_ = false;
  // The first task known to end the campaign. Later ones are dropped, as if never begun.
  std::atomic<std::uint64_t> last_wanted_ = std::numeric_limits<std::uint64_t>::max();

  std::mutex mutex_;  // Guards the rest, but for the agenda's const methods.
  Agenda agenda_;
  std::uint64_t dealt_ = 0;
  std::uint64_t merged_ = 0;
  std::map<std::uint64_t, BatchResult> waiting_;  // For an earlier task to finish.
  Status status_;
  Suspects suspects_;
  std::vector<Recording> samples_;
  CampaignResult result_;
};

}  // namespace

std::vector<std::string> GapsIn(const Campaign& campaign, const CampaignResult& result) {
  if (!result.findings.empty()) return {};
  const bool exhaustive = campaign.strategy == Strategy::kExhaustive;
  std::vector<std::string> gaps;
  if (result.stopped && (!campaign.open_ended || result.total.runs == 0)) {
    gaps.push_back(fmt::format(
        "--time or a signal stopped the search. Give it more time, {}, or split it with --shard.",
        exhaustive ? "lower --max-faults" : "lower --runs"));
  } else if (!result.exhausted_all()) {
    gaps.emplace_back(
        "--runs stopped the search of some scenarios. Raise it, or lower --max-faults.");
  }
  if (exhaustive && result.total.held_back_runs > 0) {
    gaps.push_back(fmt::format(
        "In {}, an actor kept trying again while another stood still, and was cut off. Sample with "
        "--strategy random.",
        Counted(result.total.held_back_runs, "run")));
  }
  return gaps;
}

Result<CampaignResult> RunCampaign(const Campaign& campaign, const Callbacks& callbacks) {
  GROWLER_CHECK(!campaign.workloads.empty() && campaign.jobs > 0);
  GROWLER_ASSIGN_OR_RETURN(Agenda agenda, Agenda::Of(campaign));
  return Campaigner(campaign, callbacks, std::move(agenda)).Run();
}

}  // namespace growler::sim

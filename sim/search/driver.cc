#include "sim/search/driver.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "core/base/check.h"
#include "sim/search/batches.h"
#include "sim/search/parallel_search.h"
#include "sim/search/sampling.h"

namespace growler::sim {
namespace {

struct BatchResult {
  Batch batch;
  std::uint64_t place = 0;  // Among the batches that were dealt.
  Status status;
  Stats stats;
  DistinctViolations violations;
  std::optional<Recording> sample;
  Workload::Runs runs;  // If the caller wants them.
  std::unique_ptr<ScenarioSearch> search;
};

class Driver {
 public:
  Driver(std::span<const Workload> workloads, const SearchOptions& options,
         const Callbacks& callbacks)
      : workloads_(workloads),
        options_(options),
        callbacks_(callbacks),
        batches_(workloads, options) {
    result_.by_workload.resize(workloads.size());
    if (!exhaustive()) return;
    result_.scenarios = options.one_scenario ? 1 : batches_.scenarios();
    result_.exhausted.resize(options.plan.max_faults + 1);
  }

  Result<SearchResult> Run() && {
    if (Begin()) {
      std::vector<std::jthread> others;
      for (std::size_t job = 1; job < options_.jobs; ++job)
        others.emplace_back([this, job] { Work(job); });
      Work(0);
    }
    if (thrown_) std::rethrow_exception(thrown_);
    GROWLER_RETURN_IF_ERROR(status_);
    // The last schedules of a pass may have been run and not checked.
    if (shared_ && !met_bound_ && !parallel_.value().is_behind())
      NoteCoverage(shared_->search(), 0);
    NoteGaps();
    result_.violations = violations_.Take();
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool exhaustive() const { return options_.strategy == Strategy::kExhaustive; }

  // Returns whether there is a search to follow.
  bool Begin() {
    for (std::size_t i = 0; i < workloads_.size(); ++i) {
      if (!workloads_[i].begin) continue;
      BatchResult done{{i, exhaustive() ? 0 : options_.first_seed, 0, options_.plan.max_faults}};
      Result<Workload::Runs> runs = workloads_[i].begin();
      if (!runs) done.status = Failure(runs.error());
      const std::shared_ptr<Subject> subject = workloads_[i].subject(done.batch.number);
      for (const auto& run : runs.value_or(Workload::Runs())) {
        if (run->violation) {
          Note(run, subject, {options_.plan, subject->sampling_bounds()}, done.batch.number, done);
        } else if (callbacks_.checked) {
          done.runs.push_back(run);
        }
      }
      // Every later run would show such a violation again.
      const bool ends =
          !done.status || Ends(done) || (done.stats.failing_runs > 0 && options_.one_scenario);
      Merge(std::move(done));
      if (ends) return false;
    }
    if (exhaustive() && options_.one_scenario) {
      shared_subject_ = workloads_.front().subject(0);
      shared_.emplace(*shared_subject_, options_.plan, 0, options_.shard);
      parallel_.emplace(*shared_, *shared_subject_, options_.jobs, options_.runs);
    }
    return true;
  }

  void Work(std::size_t job) {
    try {
      while (std::optional<BatchResult> done = shared_ ? DoSharedRun(job) : DoBatch(job)) {
        const std::lock_guard lock(mutex_);
        if (Ends(*done)) last_wanted_ = std::min(last_wanted_.load(), done->place);
        // One that met a bound does not hide the violation of a later one that is under way.
        if (!done->status) dealing_ = false;
        waiting_.emplace(done->place, std::move(*done));
        while (merged_ <= last_wanted_ && waiting_.contains(merged_))
          Merge(std::move(waiting_.extract(merged_++).mapped()));
        ShowProgress();
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      dealing_ = false;
      changed_.notify_all();
      if (!thrown_) thrown_ = std::current_exception();
    }
  }

  [[nodiscard]] bool Ends(const BatchResult& done) const {
    if (done.stats.failing_runs > 0 && !options_.keep_going) return true;
    return !done.status && done.status.error().code != kBoundMet;
  }

  // Under the mutex.
  [[nodiscard]] bool MayDeal() const { return dealing_ && !stopped_ && dealt_ <= last_wanted_; }

  bool GoesOn(const BatchResult& done) {
    if ((done.stats.failing_runs > 0 && !options_.keep_going) || done.place > last_wanted_)
      return false;
    if (!callbacks_.go_on()) stopped_ = true;
    return !stopped_;
  }

  std::optional<BatchResult> DoBatch(std::size_t job) {
    std::unique_lock lock(mutex_);
    const std::optional<Batch> batch = MayDeal() ? batches_.Next() : std::nullopt;
    if (!batch) return std::nullopt;
    BatchResult done{*batch, dealt_++};
    lock.unlock();
    done.status = exhaustive() ? Exhaust(job, done) : Sample(job, done);
    return done;
  }

  Status Sample(std::size_t job, BatchResult& done) {
    const Batch& batch = done.batch;
    for (std::uint64_t seed = batch.number; seed < batch.number + batch.seeds && GoesOn(done);
         ++seed) {
      const std::shared_ptr<Subject> subject = workloads_[batch.workload].subject(seed);
      const RunSettings settings{
          .plan = options_.plan, .bounds = subject->sampling_bounds(), .job = job, .seed = seed};
      GROWLER_ASSIGN_OR_RETURN(const auto run, Draw(*subject, seed, settings));
      GROWLER_RETURN_IF_ERROR(subject->Check(*run, settings));
      Note(run, subject, settings, seed, done);
    }
    return {};
  }

  // A run that is dropped is drawn again.
  Result<std::shared_ptr<RunResult>> Draw(Subject& subject, std::uint64_t seed,
                                          const RunSettings& settings) const {
    constexpr int kMostDraws = 100;
    for (int draws = 1;; ++draws, seed = SplitMix(seed).Next()) {
      const std::unique_ptr<Scheduler> scheduler =
          SamplingScheduler(options_.strategy, seed, options_.plan, subject.usual_steps());
      GROWLER_ASSIGN_OR_RETURN(auto run, subject.Execute(*scheduler, settings));
      if (!run->dropped) return run;
      if (draws == kMostDraws) return FailWith(kBoundMet, *run->dropped);
    }
  }

  Status Exhaust(std::size_t job, BatchResult& done) {
    const Batch& batch = done.batch;
    const std::shared_ptr<Subject> subject = workloads_[batch.workload].subject(batch.number);
    const FaultPlan plan{options_.plan.faults, batch.max_faults};
    done.search = std::make_unique<ScenarioSearch>(*subject, plan, plan.max_faults, Shard());
    while (!done.search->search().finished() && done.stats.runs < options_.runs && GoesOn(done)) {
      GROWLER_ASSIGN_OR_RETURN(const auto executed, done.search->ExecuteNext(job));
      if (!executed.run) continue;
      const RunSettings settings{plan, executed.bounds, job};
      GROWLER_RETURN_IF_ERROR(subject->Check(*executed.run, settings));
      Note(executed.run, subject, settings, batch.number, done);
    }
    return {};
  }

  std::optional<BatchResult> DoSharedRun(std::size_t job) {
    std::unique_lock lock(mutex_);
    ParallelSearch& search = parallel_.value();
    for (BatchResult done; MayDeal() && !search.finished() && GoesOn(done);) {
      if (const auto next = search.TakeNext()) {
        done.place = dealt_++;
        if (*next) {
          Note((*next)->run, shared_subject_, {options_.plan, (*next)->bounds}, 0, done);
        } else {
          done.status = Failure(next->error());
        }
        if (!done.status || Ends(done)) dealing_ = false;
        changed_.notify_all();
        return done;
      }
      if (const std::shared_ptr<ParallelSearch::Task> task = search.Claim()) {
        lock.unlock();
        search.Execute(*task, job);
        lock.lock();
        search.NoteExecuted(*task);
        changed_.notify_all();
        lock.unlock();
        search.Check(*task, job);
        lock.lock();
        ParallelSearch::NoteChecked(*task);
      } else {
        changed_.wait(lock);
      }
    }
    changed_.notify_all();
    return std::nullopt;
  }

  void Note(const std::shared_ptr<RunResult>& run, const std::shared_ptr<Subject>& subject,
            const RunSettings& settings, std::uint64_t number, BatchResult& done) const {
    ++done.stats.runs;
    done.stats.held_back_runs += run->log.cutoffs.empty() ? 0 : 1;
    done.stats.faults.Add(run->log);
    subject->Count(*run, done.stats);
    if (callbacks_.checked) done.runs.push_back(run);
    const auto record = [&] {
      const auto& command = workloads_[done.batch.workload].command;
      return Recording{subject, settings.plan, settings.bounds, run,
                       command ? command(number, settings.plan.max_faults) : ""};
    };
    if (run->violation) {
      ++done.stats.failing_runs;
      done.violations.Add(record());
    } else if (options_.keep_first_runs && number == options_.first_seed) {
      done.sample = record();
      done.sample->origin += " --steps";
    }
  }

  void Merge(BatchResult done) {
    result_.total.Add(done.stats);
    result_.by_workload[done.batch.workload].Add(done.stats);
    for (const auto& run : done.runs) callbacks_.checked(workloads_[done.batch.workload], *run);
    for (Recording& recording : done.violations.Take()) violations_.Add(std::move(recording));
    if (done.sample) result_.samples.push_back(std::move(*done.sample));
    if (done.search) NoteCoverage(done.search->search(), done.batch.max_faults);
    if (done.status) return;

    const Error& error = done.status.error();
    // A subject that breaks its rules after a violation does not undo that finding.
    const bool is_gap = error.code == kBoundMet || (error.code == ErrorCode::kInvalidArgument &&
                                                    result_.total.failing_runs > 0);
    met_bound_ |= is_gap;
    if (!is_gap) {
      status_ = std::move(done.status);
    } else if (callbacks_.go_on()) {
      AddGap(error.message);
    } else {
      stopped_ = true;
    }
  }

  void NoteCoverage(const ExhaustiveSearch& search, std::size_t first_pass) {
    for (std::size_t faults = first_pass; faults <= search.faults_covered(); ++faults)
      ++result_.exhausted[faults];
    result_.waiters.insert(search.waiters().begin(), search.waiters().end());
    result_.max_polls = std::max(result_.max_polls, search.bounds().max_polls);
    if (search.gap()) AddGap(fmt::format("{} {}", *search.gap(), options_.advice.sample));
    unfinished_ |= !search.finished();
  }

  void NoteGaps() {
    result_.stopped = stopped_;
    const bool ended_by_violation =
        result_.total.failing_runs > 0 && (!options_.keep_going || dealt_ == 0);
    if (ended_by_violation) {
      result_.gaps.clear();
    } else if (result_.stopped) {
      if (!options_.open_ended || result_.total.runs == 0) AddGap(options_.advice.stopped);
    } else if (unfinished_) {
      AddGap(options_.advice.out_of_runs);
    }
    if (!ended_by_violation && !exhaustive() && result_.gaps.empty()) NoteUnsampled();
  }

  void NoteUnsampled() {
    // Another shard then has a turn of each.
    if (options_.shard.count > 1 && options_.runs >= workloads_.size() && !stopped_) return;
    std::vector<std::string_view> names;
    for (std::size_t i = 0; i < workloads_.size(); ++i) {
      if (result_.by_workload[i].runs == 0) names.push_back(workloads_[i].name);
    }
    if (names.empty() || result_.total.runs == 0) return;
    AddGap(fmt::format("No run was made of {}. Allow more runs or more time.",
                       fmt::join(names, ", ")));
  }

  void AddGap(std::string gap) {
    constexpr std::size_t kMostGaps = 10;
    std::vector<std::string>& gaps = result_.gaps;
    if (gaps.size() < kMostGaps && std::ranges::count(gaps, gap) == 0)
      gaps.push_back(std::move(gap));
  }

  void ShowProgress() const {
    if (!callbacks_.progress) return;
    if (exhaustive() && !shared_) {
      callbacks_.progress(merged_, result_.scenarios * result_.exhausted.size());
    } else {
      callbacks_.progress(result_.total.runs, options_.runs / options_.shard.count);
    }
  }

  std::span<const Workload> workloads_;
  const SearchOptions& options_;
  const Callbacks& callbacks_;
  std::atomic<bool> stopped_ = false;
  // The first batch known to end the search. Later ones are dropped, as if never begun.
  std::atomic<std::uint64_t> last_wanted_ = std::numeric_limits<std::uint64_t>::max();

  std::shared_ptr<Subject> shared_subject_;

  std::mutex mutex_;  // Guards the rest.
  std::optional<ScenarioSearch> shared_;
  std::optional<ParallelSearch> parallel_;
  std::condition_variable changed_;  // Of those two.
  Batches batches_;
  bool dealing_ = true;
  std::uint64_t dealt_ = 0;
  std::uint64_t merged_ = 0;
  std::map<std::uint64_t, BatchResult> waiting_;  // For an earlier batch to finish.
  Status status_;
  std::exception_ptr thrown_;
  bool met_bound_ = false;
  bool unfinished_ = false;  // Some exhaustive search is.
  DistinctViolations violations_;
  SearchResult result_;
};

}  // namespace

Verdict::Kind SearchResult::kind() const {
  if (total.failing_runs > 0) return Verdict::Kind::kViolation;
  return gaps.empty() ? Verdict::Kind::kClean : Verdict::Kind::kInconclusive;
}

std::optional<std::size_t> SearchResult::faults_covered() const {
  const auto short_one = std::ranges::find_if(exhausted, [this](auto n) { return n < scenarios; });
  if (short_one == exhausted.begin()) return std::nullopt;
  return short_one - exhausted.begin() - 1;
}

Result<SearchResult> Search(std::span<const Workload> workloads, const SearchOptions& options,
                            const Callbacks& callbacks) {
  GROWLER_CHECK(!workloads.empty() && options.jobs > 0);
  GROWLER_CHECK(!options.one_scenario || workloads.size() == 1);
  return Driver(workloads, options, callbacks).Run();
}

}  // namespace growler::sim

#include "sim/search/parallel_search.h"

#include <algorithm>
#include <utility>
#include <variant>
#include <vector>

#include "core/base/check.h"

namespace growler::sim {
namespace {

constexpr std::size_t kMostRunsAhead = 128;

// Passes everything on to another scheduler, and can later tell a third the same.
class Transcript final : public Scheduler {
 public:
  explicit Transcript(std::unique_ptr<Scheduler> scheduler) : scheduler_(std::move(scheduler)) {}

  // False as soon as that answers otherwise.
  bool RepeatTo(Scheduler& other) const {
    return std::ranges::all_of(events_, [&other](const auto& event) {
      if (const auto* footprint = std::get_if<Footprint>(&event)) {
        other.Observe(*footprint);
        return true;
      }
      const auto& asked = std::get<Asked>(event);
      return asked.answer == other.Choose({asked.kind, asked.options, asked.candidates,
                                           asked.anomalies, asked.held_back, asked.is_tick});
    });
  }

  [[nodiscard]] bool observes() const override { return scheduler_->observes(); }
  [[nodiscard]] bool enumerates() const override { return scheduler_->enumerates(); }
  void Observe(const Footprint& footprint) override {
    events_.emplace_back(footprint);
    scheduler_->Observe(footprint);
  }

 private:
  struct Asked {
    ChoicePoint::Kind kind;
    std::size_t options;
    std::vector<Candidate> candidates;
    std::vector<Anomaly> anomalies;
    std::vector<Candidate> held_back;
    bool is_tick;
    std::size_t answer;
  };

  std::size_t Answer(const ChoicePoint& point) override {
    const std::size_t answer = scheduler_->Choose(point);
    events_.emplace_back(Asked{point.kind,
                               point.options,
                               {point.candidates.begin(), point.candidates.end()},
                               {point.anomalies.begin(), point.anomalies.end()},
                               {point.held_back.begin(), point.held_back.end()},
                               point.is_tick,
                               answer});
    return answer;
  }

  std::unique_ptr<Scheduler> scheduler_;
  std::vector<std::variant<Asked, Footprint>> events_;
};

}  // namespace

struct ParallelSearch::Task {
  FaultPlan plan;
  PollBounds bounds;
  Scheduler* scheduler = nullptr;
  bool is_probe = false;
  std::optional<Transcript> transcript;
  bool is_executed = false;
  bool is_checked = false;

  // A check may put another run in the place of the one that the search must learn from.
  Result<std::shared_ptr<RunResult>> as_executed;
  Result<std::shared_ptr<RunResult>> checked;
  Status accepted;
};

ParallelSearch::ParallelSearch(ScenarioSearch& search, Subject& subject, std::size_t jobs,
                               std::uint64_t max_runs)
    : search_(search), subject_(subject), jobs_(jobs), runs_left_(max_runs) {}

std::optional<Result<ScenarioSearch::Executed>> ParallelSearch::TakeNext() {
  if (accepted_.empty() || !accepted_.front()->is_checked) return std::nullopt;
  const std::shared_ptr<Task> task = std::move(accepted_.front());
  accepted_.pop_front();
  if (!task->accepted) return Failure(task->accepted.error());
  if (!task->checked) return Failure(task->checked.error());
  return ScenarioSearch::Executed{*task->checked, task->bounds};
}

void ParallelSearch::NoteExecuted(Task& task) {
  task.is_executed = true;
  while (const std::shared_ptr<Task> next = goes_on() ? NextExecuted() : nullptr) {
    const Result<ScenarioSearch::Executed> executed = search_.Accept(std::move(next->as_executed));
    if (executed && !executed->run) continue;
    runs_left_ = executed ? runs_left_ - 1 : 0;
    if (!executed) next->accepted = Failure(executed.error());
    accepted_.push_back(next);
  }
}

std::shared_ptr<ParallelSearch::Task> ParallelSearch::NextExecuted() {
  if (direct_) return direct_->is_executed ? std::exchange(direct_, nullptr) : nullptr;
  ExhaustiveSearch& search = search_.search();
  if (ahead_.empty() || search.phase() == ExhaustiveSearch::Phase::kProbe) return nullptr;
  const ExhaustiveSearch::Upcoming upcoming = search.upcoming();
  const auto next = ahead_.find({upcoming.stage, upcoming.runs->position()});
  if (next == ahead_.end() || !next->second->is_executed) return nullptr;
  std::shared_ptr<Task> task = std::move(ahead_.extract(next).mapped());
  if (!task->transcript.value().RepeatTo(*upcoming.runs->Clone())) return nullptr;
  GROWLER_CHECK(task->transcript.value().RepeatTo(search.scheduler()));
  return task;
}

std::shared_ptr<ParallelSearch::Task> ParallelSearch::Claim() {
  if (!goes_on() || accepted_.size() >= kMostRunsAhead) return nullptr;
  ExhaustiveSearch& search = search_.search();
  const bool is_probe = search.phase() == ExhaustiveSearch::Phase::kProbe;
  if (!direct_ && (is_probe || jobs_ == 1)) {
    direct_ =
        std::make_shared<Task>(Task{search.plan(), search.bounds(), &search.scheduler(), is_probe});
    return direct_;
  }
  const ExhaustiveSearch::Upcoming upcoming = search.upcoming();
  if (upcoming.runs == nullptr) return nullptr;
  // The serial faults come in the middle of a pass.
  std::erase_if(ahead_, [&](const auto& each) {
    return each.first.first < upcoming.stage - 1 ||
           (upcoming.stage % 2 == 0 && each.first.first != upcoming.stage);
  });
  std::unique_ptr<Enumeration> runs = upcoming.runs->Clone();
  while (ahead_.contains({upcoming.stage, runs->position()})) {
    if (ahead_.size() >= kMostRunsAhead || !runs->Skip()) return nullptr;
  }
  const auto task = std::make_shared<Task>(Task{upcoming.plan, search.bounds()});
  ahead_.emplace(Key(upcoming.stage, runs->position()), task);
  task->scheduler = &task->transcript.emplace(std::move(runs));
  return task;
}

void ParallelSearch::Execute(Task& task, std::size_t job) const {
  const RunSettings settings{task.plan, task.bounds, job};
  task.as_executed = task.checked = subject_.Execute(*task.scheduler, settings);
  if (!task.checked || (*task.checked)->dropped) return;
  RunResult& run = **task.checked;
  if (task.is_probe) ExcuseProbe(run);
  task.as_executed = std::make_shared<RunResult>(
      RunResult{.log = {.cutoffs = run.log.cutoffs, .owners = run.log.owners},
                .schedule = run.schedule,
                .violation = run.violation,
                .outlines = run.outlines,
                .changes_steps = run.changes_steps});
}

void ParallelSearch::Check(Task& task, std::size_t job) const {
  if (!task.checked || (*task.checked)->dropped) return;
  if (const Status checked = subject_.Check(**task.checked, {task.plan, task.bounds, job});
      !checked)
    task.checked = Failure(checked.error());
}

void ParallelSearch::NoteChecked(Task& task) { task.is_checked = true; }

}  // namespace growler::sim

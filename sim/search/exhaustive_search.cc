#include "sim/search/exhaustive_search.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/check.h"

namespace growler::sim {
namespace {

// Enough for the plainest races, which are best shown without a fault.
constexpr std::size_t kRunsBeforeSerialFaults = 8;
constexpr std::size_t kMaxRaises = 12;

}  // namespace

ExhaustiveSearch::ExhaustiveSearch(Settings settings)
    : settings_(std::move(settings)),
      plan_(settings_.plan),
      bounds_(settings_.bounds),
      pass_faults_(settings_.first_pass) {
  GROWLER_CHECK(pass_faults_ <= plan_.max_faults);
  BeginPass();
}

void ExhaustiveSearch::BeginPass() {
  ++passes_begun_;
  pass_ = settings_.new_scheduler();
  pass_->RestrictTo(settings_.shard, pass_faults_);
}

void ExhaustiveSearch::Abandon(std::string why) {
  gap_ = std::move(why);
  probe_.reset();
  pass_.reset();
}

ExhaustiveSearch::Phase ExhaustiveSearch::phase() const {
  if (probe_) return Phase::kProbe;
  return serial_faults_ ? Phase::kSerialFaults : Phase::kPass;
}

Scheduler& ExhaustiveSearch::scheduler() {
  if (probe_) return *probe_;
  if (serial_faults_) return *serial_faults_;
  return *pass_;
}

const FaultPlan& ExhaustiveSearch::plan() {
  plan_.max_faults = serial_faults_ ? 1 : pass_faults_;
  return probe_ ? settings_.plan : plan_;
}

ExhaustiveSearch::Upcoming ExhaustiveSearch::upcoming() const {
  if (serial_faults_) return {&*serial_faults_, {plan_.faults, 1}, (2 * passes_begun_) + 1};
  return {pass_.get(), {plan_.faults, pass_faults_}, 2 * passes_begun_};
}

bool ExhaustiveSearch::Advance(const Log& log) {
  if (probe_) {
    LearnFromProbe(log);
  } else if (serial_faults_) {
    if (!serial_faults_->Advance()) serial_faults_.reset();
  } else if (!AdvancePass(log)) {
    return Diverged();
  }
  BeginNextProbe();
  return true;
}

bool ExhaustiveSearch::Diverged() {
  if (raises_ == 0) return false;
  gap_ = fmt::format(
      "{} gives up waiting after a number of requests that differs from run to run, so not every "
      "order around that moment was tried.",
      last_raised_for_);
  probes_ = false;
  raises_ = 0;
  bounds_ = settings_.bounds;
  RestartPass();
  return true;
}

void ExhaustiveSearch::ProbeFailed(const std::string& why) {
  gap_ = fmt::format("{} seemed to be waiting, but a run to make sure of that failed: {}.",
                     probe_->cutoff().name, why);
  probes_ = false;
  BeginNextProbe();
}

void ExhaustiveSearch::RestartPass() {
  probe_.reset();
  suspects_.clear();
  if (serial_faults_) {
    serial_faults_.reset();
    serial_faults_begun_ = false;
  }
  // Other shards may not come to the same steps, and would then divide another search.
  settings_.shard = {};
  BeginPass();
}

bool ExhaustiveSearch::AdvancePass(const Log& log) {
  for (const Cutoff& cutoff : log.cutoffs) {
    if (NeedsProbe(cutoff)) suspects_.push_back({pass_->schedule(), cutoff});
  }
  const bool more = pass_->Advance();
  if (pass_->diverged()) return false;
  if (!more) pass_.reset();
  fault_free_runs_ += pass_faults_ == 0 ? 1 : 0;
  // With only one order, the next pass does the same.
  const bool due = more ? fault_free_runs_ >= kRunsBeforeSerialFaults : fault_free_runs_ > 1;
  if (due && pass_faults_ == 0 && settings_.plan.max_faults > 0 && !serial_faults_begun_ &&
      settings_.shard.count == 1) {
    serial_faults_begun_ = true;
    serial_faults_.emplace(log.owners);
  }
  return true;
}

void ExhaustiveSearch::LearnFromProbe(const Log& log) {
  using enum ProbeScheduler::Result;
  const Cutoff& cutoff = probe_->cutoff();
  const ProbeScheduler::Result result = probe_->result();
  const bool can_pause =
      settings_.plan.max_faults > 0 && settings_.plan.faults.contains(Fault::kLongPause);
  if (result == kWaits && cutoff.watches_clock && !can_pause) {
    gap_ = fmt::format(
        "{} reads the clock while it waits, and had met no deadline after a thousand polls. To "
        "test a longer lease or time-out, add the fault long-pause.",
        cutoff.name);
    probes_ = false;
  } else if (result == kWaits) {
    const auto is_same = [&cutoff](const Cutoff& again) {
      return again.place == cutoff.place && again.knowledge == cutoff.knowledge;
    };
    const bool repeats = std::ranges::any_of(log.cutoffs, is_same);
    waits_.emplace(cutoff.place, repeats ? std::optional(cutoff.knowledge) : std::nullopt);
    waiters_.insert(cutoff.name);
  } else if (result == kGoesOn && probe_->polls_needed() > settings_.max_polls_followed) {
    gap_ = fmt::format(
        "{} gives up waiting after {} polls, too many to try every order of. Have it poll less "
        "often, or give up sooner.",
        cutoff.name, probe_->polls_needed());
  } else if (result == kGoesOn && raises_ < kMaxRaises) {
    ++raises_;
    last_raised_for_ = cutoff.name;
    bounds_.Allow(probe_->polls_needed(), probe_->steps_needed());
    RestartPass();
  } else if (result == kMissed) {
    probes_ = false;
    gap_ = fmt::format("{} seemed to be waiting, but did not do so again in a run to make sure.",
                       cutoff.name);
  } else {
    probes_ = false;
    gap_ = fmt::format(
        "While another actor stood still, {} neither ended nor settled down to waiting, so it was "
        "cut off after {} steps or {} repeats of a request.",
        cutoff.name, bounds_.max_steps, bounds_.max_polls);
  }
}

// A pass has ended only once all its cutoffs have been probed.
void ExhaustiveSearch::BeginNextProbe() {
  probe_.reset();
  for (; !probe_ && !suspects_.empty(); suspects_.pop_front()) {
    auto& [run, cutoff] = suspects_.front();
    if (!NeedsProbe(cutoff)) continue;
    probe_ = std::make_unique<ProbeScheduler>(std::move(run), std::move(cutoff),
                                              settings_.new_stop_rule());
  }
  if (probe_ || pass_) return;
  if (!gap_) faults_covered_ = pass_faults_;
  if (pass_faults_ == settings_.plan.max_faults) return;
  ++pass_faults_;
  BeginPass();
}

bool ExhaustiveSearch::NeedsProbe(const Cutoff& cutoff) const {
  return probes_ && !waits_.contains({cutoff.place, cutoff.knowledge}) &&
         !waits_.contains({cutoff.place, std::nullopt});
}

}  // namespace growler::sim

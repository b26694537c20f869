#include "tools/race/check/serial_oracle.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "sim/search/shrink.h"
#include "tools/race/run/quoting.h"

namespace growler::race {
namespace {

constexpr Duration kOverASecond(1010);
constexpr Duration kOverAMillisecond(11);

bool RespectsStarts(const Scenario& scenario, const std::vector<std::size_t>& order) {
  for (auto actor = order.begin(); actor != order.end(); ++actor) {
    for (const std::size_t earlier : scenario.Predecessors(*actor)) {
      if (std::find(actor, order.end(), earlier) != order.end()) return false;
    }
  }
  return true;
}

constexpr std::size_t kMostExpiriesPlaced = 2;

// The same order, slower, over a second later and with other random bytes.
SerialOrder TwinOf(SerialOrder order) {
  order.delay = kOverASecond;
  order.pause = kOverAMillisecond;
  return order;
}

// Time to live may delete an item between any two actors, or not at all. Many go together.
std::vector<SerialOrder> WithExpiriesOf(const Run& run, const std::vector<std::size_t>& cast) {
  std::vector<std::set<std::string>> groups{run.expired};
  if (run.expired.size() <= kMostExpiriesPlaced) {
    groups.clear();
    for (const std::string& key : run.expired) groups.push_back({key});
  }
  std::vector<SerialOrder> orders{{cast}};
  for (const std::set<std::string>& keys : groups) {
    for (const SerialOrder& without : std::vector(orders)) {
      for (std::size_t place = 0; place <= cast.size(); ++place) {
        SerialOrder& order = orders.emplace_back(without);
        order.expiries[place].insert(keys.begin(), keys.end());
        order.expired_by = run.check_time();
      }
    }
  }
  return orders;
}

bool HaveOtherFacts(const std::optional<Mismatch>& mismatch) {
  return mismatch && mismatch->kind == Mismatch::Kind::kFacts;
}

// Long enough for the coarsest of its clocks to tick.
Duration PauseFor(const Outcome& outcome) {
  Duration tick(0);
  for (const Fact& fact : outcome.facts) {
    for (const std::string& time : fact.times) tick = std::max(tick, TickOf(time));
  }
  return tick + Duration(10);
}

auto DistanceOf(const Mismatch& mismatch) {
  return std::pair(mismatch.kind, mismatch.raced.size() + mismatch.serial.size());
}

// The other facts are known to fit, so any long word in them may be taken for an id.
Outcome WithLeftovers(const Outcome& outcome) {
  Outcome all{.facts = outcome.facts};
  all.facts.insert(all.facts.end(), outcome.leftover_facts.begin(), outcome.leftover_facts.end());
  return RandomIds::Any().Blanked(std::move(all));
}

std::optional<std::string> DoubtAboutLeftovers(const Outcome& raced, const Outcome& serial,
                                               const std::set<std::size_t>& ignored) {
  std::vector<std::pair<std::string, std::size_t>> unlike;
  std::ranges::set_symmetric_difference(raced.leftovers, serial.leftovers,
                                        std::back_inserter(unlike));
  if (unlike.empty() && !raced.leftover_facts.empty() &&
      HaveOtherFacts(Compare(WithLeftovers(raced), WithLeftovers(serial), ignored))) {
    unlike.push_back(*raced.leftovers.begin());
  }
  if (unlike.empty()) return std::nullopt;
  return Printable(
      fmt::format("A run differs from a serial order only in files such as {}, which may be "
                  "results or only what a loser left behind. Give a check.",
                  unlike.front().first));
}

std::string DoubtAboutFailure(const std::string& name, const WayOfFailing& way) {
  return fmt::format(
      "{} failed with the message of a serial order, but with other lines on standard error:{}. "
      "If that is a fair way to lose a race, give --may-fail.",
      name, Printable(way.errors));
}

bool HasFault(const Run& run) { return sim::FaultsIn(run.schedule) > 0; }

sim::Violation NewFailureOf(const std::string& name, const ActorResult& result) {
  sim::Violation violation{"an actor fails only as it does in some serial order",
                           Quoted(result.exit_info.value()), result.last_step};
  violation.explanation.insert(violation.explanation.begin(),
                               fmt::format("{} exited with {}, though no fault was injected.", name,
                                           result.exit_info->status));
  violation.explanation.emplace_back("If that is a fair way to lose a race, give --may-fail.");
  return violation;
}

void AddFacts(std::string_view heading, const std::vector<std::string>& facts,
              std::vector<std::string>& lines) {
  constexpr std::size_t kMostShown = 4;
  for (std::size_t i = 0; i < std::min(facts.size(), kMostShown); ++i)
    lines.push_back(fmt::format("{} {}", heading, facts[i]));
  if (facts.size() > kMostShown)
    lines.push_back(fmt::format("{} {} more", heading, facts.size() - kMostShown));
}

std::string NotRepeatable(const std::string& order, const Mismatch& mismatch) {
  std::vector<std::string> lines;
  AddFacts("First: ", mismatch.serial, lines);
  AddFacts("Second:", mismatch.raced, lines);
  std::ranges::transform(lines, lines.begin(), Printable);
  return fmt::format(
      "two runs of {} differ, so serial orders cannot be compared. Give --mask for what is "
      "random, or --check\n  {}",
      order, fmt::join(lines, "\n  "));
}

}  // namespace

void SerialOracle::Remember(const Run& serial_run, Worker& worker) {
  Keep({serial_run.gating.order.value().actors}, OutcomeIfFinished(serial_run, worker));
}

Result<std::optional<SerialOracle::Dissent>> SerialOracle::Check(const Run& run, Worker& worker) {
  const Outcome outcome = OutcomeOf(worker, run, fixture_.normalizer(), constants_);
  Inquiry inquiry{run, outcome, worker};
  Result<std::optional<Dissent>> objection = Examine(run, inquiry);
  if (!inquiry.trouble) return objection;
  return std::optional(
      Dissent{.violation = inquiry.trouble->trouble.value(), .serial_run = inquiry.trouble});
}

void SerialOracle::ForgetTimes() {
  const std::lock_guard lock(mutex_);
  std::set<std::vector<std::size_t>> timed;
  for (const auto& [order, outcome] : outcomes_) {
    if (order.delay > Duration::zero()) timed.insert(order.actors);
  }
  std::erase_if(outcomes_,
                [&timed](const auto& known) { return timed.contains(known.first.actors); });
}

Duration SerialOracle::tolerance() {
  const std::lock_guard lock(mutex_);
  return tolerance_;
}

Result<std::optional<SerialOracle::Dissent>> SerialOracle::Examine(const Run& run,
                                                                   Inquiry& inquiry) {
  GROWLER_ASSIGN_OR_RETURN(const std::optional<WayOfFailing> way, FindNewFailure(run, inquiry));
  if (run.expired.size() > kMostExpiriesPlaced) {
    inquiry.doubt =
        "Time to live deleted too many items for the serial oracle to place. Give a check.";
  }
  const std::string name = way ? fixture_.scenario().actors[way->actor].name : "";
  if (way && !IsSerialGist(*way) && !inquiry.doubt)
    return std::optional(Dissent{NewFailureOf(name, run.results[way->actor])});
  // An order that was given up on may only have been waiting for a lease to run out.
  for (const bool patient : {false, true}) {
    inquiry.patient = patient;
    GROWLER_ASSIGN_OR_RETURN(const bool fits, FitsSomeCast(run, inquiry));
    if (fits && way) return std::optional(Dissent{.doubt = DoubtAboutFailure(name, *way)});
    if (fits) return std::optional<Dissent>();
  }
  if (inquiry.doubt) return std::optional(Dissent{.doubt = inquiry.doubt});
  if (!inquiry.nearest) {
    return Fail(ErrorCode::kInvalidArgument,
                "the actors finish in no serial order, so a run has nothing to be compared with: "
                "give --check");
  }
  const auto& [order, mismatch] = *inquiry.nearest;
  GROWLER_RETURN_IF_ERROR(CheckRepeatable(order, inquiry));
  if (mismatch.kind == Mismatch::Kind::kRandomTimes) {
    return std::optional(
        Dissent{{.check = NotRepeatable(NameOf(order.actors), mismatch)}, mismatch.kind});
  }
  std::vector<std::string> lines{fmt::format("The nearest is {}.", NameOf(order.actors))};
  AddFacts("Only in this run:  ", mismatch.raced, lines);
  AddFacts("Only in that order:", mismatch.serial, lines);
  if (mismatch.kind == Mismatch::Kind::kTimes) lines.push_back(mismatch.note);
  return std::optional(
      Dissent{{"the outcome is that of some serial order", std::move(lines)}, mismatch.kind});
}

bool SerialOracle::IsSerialGist(const WayOfFailing& way) {
  const std::lock_guard lock(mutex_);
  const auto nearest = failures_.lower_bound({way.actor, way.gist});
  return nearest != failures_.end() && nearest->actor == way.actor && nearest->gist == way.gist;
}

// One with a new gist, if there is any.
Result<std::optional<WayOfFailing>> SerialOracle::FindNewFailure(const Run& run, Inquiry& inquiry) {
  const Scenario& scenario = fixture_.scenario();
  const auto unexplained = [&] {
    std::optional<WayOfFailing> found;
    for (const WayOfFailing& way : inquiry.outcome.failures) {
      if (*scenario.actors[way.actor].may_fail || (found && !IsSerialGist(*found))) continue;
      if (const std::lock_guard lock(mutex_); !failures_.contains(way)) found = way;
    }
    return found;
  };
  if (HasFault(run)) return std::optional<WayOfFailing>();
  std::vector<std::size_t> all(scenario.actors.size());
  std::iota(all.begin(), all.end(), 0);
  for (const bool patient : {false, true}) {
    inquiry.patient = patient;
    do {
      if (!unexplained()) return std::optional<WayOfFailing>();
      if (!RespectsStarts(scenario, all)) continue;
      for (SerialOrder& order : WithExpiriesOf(run, all))
        GROWLER_RETURN_IF_ERROR(RecallOrWait(order, inquiry));
    } while (std::ranges::next_permutation(all).found);
  }
  return unexplained();
}

Result<bool> SerialOracle::FitsSomeCast(const Run& run, Inquiry& inquiry) {
  unsigned failed = 0;
  for (std::size_t actor = 0; actor < run.results.size(); ++actor)
    failed |= run.results[actor].succeeded() ? 0 : 1U << actor;
  for (unsigned left_out = 0; left_out <= failed; ++left_out) {
    if ((left_out & ~failed) != 0) continue;
    std::vector<std::size_t> cast;
    std::set<std::size_t> ignored;  // One that was killed may have had its whole effect.
    for (std::size_t actor = 0; actor < run.results.size(); ++actor) {
      const bool absent = (left_out >> actor & 1U) != 0;
      if (!absent) cast.push_back(actor);
      if (absent || run.results[actor].killed) ignored.insert(actor);
    }
    GROWLER_ASSIGN_OR_RETURN(const bool fits, FitsAnOrder(cast, ignored, inquiry));
    if (fits) return true;
  }
  return false;
}

Result<bool> SerialOracle::FitsAnOrder(std::vector<std::size_t> cast,
                                       const std::set<std::size_t>& ignored, Inquiry& inquiry) {
  do {
    if (!RespectsStarts(fixture_.scenario(), cast)) continue;
    for (SerialOrder& order : WithExpiriesOf(inquiry.run, cast)) {
      GROWLER_ASSIGN_OR_RETURN(const Known serial, RecallOrWait(order, inquiry));
      if (!serial) continue;
      GROWLER_ASSIGN_OR_RETURN(auto mismatch, CompareWith(order, *serial, ignored, inquiry));
      if (!mismatch) {
        inquiry.doubt = DoubtAboutLeftovers(inquiry.outcome, *serial, ignored);
        if (!inquiry.doubt) return true;
      } else if (!inquiry.nearest ||
                 DistanceOf(*mismatch) < DistanceOf(inquiry.nearest->mismatch)) {
        inquiry.nearest = {order, std::move(*mismatch)};
      }
    }
  } while (std::ranges::next_permutation(cast).found);
  return false;
}

Result<std::optional<Mismatch>> SerialOracle::CompareWith(const SerialOrder& order,
                                                          const Outcome& serial,
                                                          const std::set<std::size_t>& ignored,
                                                          Inquiry& inquiry) {
  GROWLER_ASSIGN_OR_RETURN(auto mismatch, CompareBlanked(order, serial, {}, ignored, inquiry));
  const RandomIds any = RandomIds::Any();
  if (!HaveOtherFacts(mismatch) ||
      HaveOtherFacts(Compare(any.Blanked(inquiry.outcome), any.Blanked(serial), ignored))) {
    return mismatch;
  }
  GROWLER_ASSIGN_OR_RETURN(const Known twin, Recall(TwinOf(order), inquiry));
  if (!twin) return mismatch;
  return CompareBlanked(order, serial, RandomIds(serial, *twin), ignored, inquiry);
}

Result<std::optional<Mismatch>> SerialOracle::CompareBlanked(SerialOrder order,
                                                             const Outcome& plain,
                                                             const RandomIds& ids,
                                                             const std::set<std::size_t>& ignored,
                                                             Inquiry& inquiry) {
  const Outcome raced = ids.Blanked(inquiry.outcome);
  const Outcome serial = ids.Blanked(plain);
  std::optional<Mismatch> mismatch = Compare(raced, serial, ignored);
  if (mismatch && mismatch->kind == Mismatch::Kind::kTies) {  // They may have tied by chance.
    order.pause = PauseFor(serial);
    GROWLER_ASSIGN_OR_RETURN(const Known slow, Recall(order, inquiry));
    if (slow) mismatch = Compare(raced, ids.Blanked(*slow), ignored);
  }
  if (mismatch || HaveEqualTimes(raced, serial, ignored)) return mismatch;
  GROWLER_ASSIGN_OR_RETURN(const Known later, Recall(TwinOf(order), inquiry));
  if (!later) return CompareTimes(raced, serial, serial, ignored);
  if (const std::lock_guard lock(mutex_); ToleranceOf(raced, serial) > tolerance_)
    tolerance_ = ToleranceOf(raced, serial);
  return CompareTimes(raced, serial, ids.Blanked(*later), ignored);
}

SerialOracle::Known SerialOracle::OutcomeIfFinished(const Run& run, Worker& worker) const {
  if (run.trouble) return nullptr;
  return std::make_shared<const Outcome>(OutcomeOf(worker, run, fixture_.normalizer(), constants_));
}

Result<SerialOracle::Known> SerialOracle::RunAfresh(const SerialOrder& order,
                                                    Inquiry& inquiry) const {
  sim::ReplayScheduler plainest;
  GROWLER_ASSIGN_OR_RETURN(Run run,
                           ExecuteWhole(inquiry.worker, fixture_.normalizer(), plainest, {},
                                        {.order = order, .seed_offset = seed_offset_}));
  // One that only polls may be waiting for an actor that comes later, or is left out.
  if (!run.trouble || !run.log.finished || order.actors.size() < run.results.size())
    return OutcomeIfFinished(run, inquiry.worker);
  inquiry.trouble = std::move(run);
  return Fail(ErrorCode::kInvalidArgument, "a serial order has a violation");
}

Result<SerialOracle::Known> SerialOracle::Recall(const SerialOrder& order, Inquiry& inquiry) {
  if (const std::lock_guard lock(mutex_); outcomes_.contains(order)) return outcomes_.at(order);
  GROWLER_ASSIGN_OR_RETURN(const Known outcome, RunAfresh(order, inquiry));
  return Keep(order, outcome);
}

// A patient inquiry gets only the orders that a hasty one did not.
Result<SerialOracle::Known> SerialOracle::RecallOrWait(SerialOrder& order, Inquiry& inquiry) {
  GROWLER_ASSIGN_OR_RETURN(Known hasty, Recall(order, inquiry));
  if (!inquiry.patient) return hasty;
  order.patient = true;
  return hasty ? Known() : Recall(order, inquiry);
}

SerialOracle::Known SerialOracle::Keep(const SerialOrder& order, const Known& outcome) {
  const std::lock_guard lock(mutex_);
  if (outcome) failures_.insert(outcome->failures.begin(), outcome->failures.end());
  return outcomes_.try_emplace(order, outcome).first->second;
}

// Or else every run would be a violation.
Status SerialOracle::CheckRepeatable(const SerialOrder& order, Inquiry& inquiry) {
  if (const std::lock_guard lock(mutex_); repeatable_.contains(order)) return {};
  GROWLER_ASSIGN_OR_RETURN(const Known first, Recall(order, inquiry));
  GROWLER_ASSIGN_OR_RETURN(const Known second, Recall(TwinOf(order), inquiry));
  std::optional<Mismatch> mismatch = Mismatch{.raced = {"it does not finish"}};
  if (first && second) {
    const RandomIds ids(*first, *second);
    mismatch = Compare(ids.Blanked(*second), ids.Blanked(*first), {});
  }
  if (mismatch && mismatch->kind == Mismatch::Kind::kFacts)
    return FailWith(ErrorCode::kInvalidArgument, NotRepeatable(NameOf(order.actors), *mismatch));
  const std::lock_guard lock(mutex_);
  repeatable_.insert(order);
  return {};
}

std::string SerialOracle::NameOf(const std::vector<std::size_t>& order) const {
  std::vector<std::string> names;
  names.reserve(order.size());
  for (const std::size_t actor : order) names.push_back(fixture_.scenario().actors[actor].name);
  if (names.size() < 2) return names.empty() ? "no actor at all" : names.front() + " alone";
  return fmt::to_string(fmt::join(names, ", then "));
}

}  // namespace growler::race

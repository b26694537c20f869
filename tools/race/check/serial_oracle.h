#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/race/check/comparison.h"
#include "tools/race/check/random_ids.h"
#include "tools/race/run/fixture.h"

namespace growler::race {

// Holds a run to be as good as some order of its actors, one after another, in which those that
// failed may be left out. But unless a fault or the user excuses it, an actor may fail only as it
// does in some such order. It runs each order when it is first needed. Thread-safe.
class SerialOracle {
 public:
  struct Dissent {
    sim::Violation violation;
    // For kRandomTimes the violation's check is the message of an error.
    Mismatch::Kind kind = Mismatch::Kind::kFacts;
    std::optional<Run> serial_run;  // If set, the violation is not the race's but this run's.
    // If set, there is no violation. It says what cannot be judged, and the way on.
    std::optional<std::string> doubt;
  };

  // For the runs with that offset. `constants` are as OutcomeOf takes them, and must outlive it.
  SerialOracle(const Fixture& fixture, const std::set<std::string>& constants,
               std::uint32_t seed_offset)
      : fixture_(fixture), constants_(constants), seed_offset_(seed_offset) {}

  // In both, the worker is as the run left it.
  void Remember(const Run& serial_run, Worker& worker);
  // This one then uses the worker.
  Result<std::optional<Dissent>> Check(const Run& run, Worker& worker);
  // Has the orders whose times were compared run anew, since a coarse clock may have moved.
  void ForgetTimes();
  // The most by which two times that follow the clock were allowed to differ.
  Duration tolerance();

 private:
  using Known = std::shared_ptr<const Outcome>;  // Null if the order does not finish.

  struct Nearest {
    SerialOrder order;
    Mismatch mismatch;
  };

  // One comparison of a run with all the orders.
  struct Inquiry {
    const Run& run;
    const Outcome& outcome;
    Worker& worker;
    bool patient = false;
    std::optional<Nearest> nearest;
    std::optional<std::string> doubt;
    std::optional<Run> trouble;  // A serial run in which an actor hung, crashed or objected.
  };

  Result<std::optional<Dissent>> Examine(const Run& run, Inquiry& inquiry);
  Result<std::optional<WayOfFailing>> FindNewFailure(const Run& run, Inquiry& inquiry);
  bool IsSerialGist(const WayOfFailing& way);
  Result<bool> FitsSomeCast(const Run& run, Inquiry& inquiry);
  Result<bool> FitsAnOrder(std::vector<std::size_t> cast, const std::set<std::size_t>& ignored,
                           Inquiry& inquiry);
  Result<std::optional<Mismatch>> CompareWith(const SerialOrder& order, const Outcome& serial,
                                              const std::set<std::size_t>& ignored,
                                              Inquiry& inquiry);
  Result<std::optional<Mismatch>> CompareBlanked(SerialOrder order, const Outcome& plain,
                                                 const RandomIds& ids,
                                                 const std::set<std::size_t>& ignored,
                                                 Inquiry& inquiry);
  Known Keep(const SerialOrder& order, const Known& outcome);
  [[nodiscard]] Known OutcomeIfFinished(const Run& run, Worker& worker) const;
  Result<Known> RunAfresh(const SerialOrder& order, Inquiry& inquiry) const;
  Result<Known> Recall(const SerialOrder& order, Inquiry& inquiry);
  Result<Known> RecallOrWait(SerialOrder& order, Inquiry& inquiry);
  Status CheckRepeatable(const SerialOrder& order, Inquiry& inquiry);
  [[nodiscard]] std::string NameOf(const std::vector<std::size_t>& order) const;

  const Fixture& fixture_;
  const std::set<std::string>& constants_;
  std::uint32_t seed_offset_;
  std::mutex mutex_;
  std::map<SerialOrder, Known> outcomes_;
  std::set<WayOfFailing> failures_;  // In any of those.
  std::set<SerialOrder> repeatable_;
  Duration tolerance_{};
};

}  // namespace growler::race

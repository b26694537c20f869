#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/os/temporary_directory.h"
#include "tools/race/endpoint/normalizer.h"
#include "tools/race/run/worker.h"

namespace growler::race {

// A scenario that has been set up, with a worker for each job. Its programs and its files go when
// it does.
class Fixture {
 public:
  // The scenario must be complete, and outlive this. Its --time counts from here.
  static Result<std::unique_ptr<Fixture>> Open(const Scenario& scenario, std::size_t jobs);

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const Normalizer& normalizer() const { return normalizer_.value(); }
  // The first holds what the set-up left, until it is used.
  [[nodiscard]] const std::vector<std::unique_ptr<Worker>>& workers() const { return workers_; }
  // When the set-up did.
  [[nodiscard]] Time began() const { return began_; }
  [[nodiscard]] bool out_of_time() const { return Clock::now() >= deadline_; }
  [[nodiscard]] const Refusals& set_up_refusals() const { return set_up_refusals_; }
  // Why there are fewer workers than jobs, if so.
  [[nodiscard]] const std::string& shortfall() const { return shortfall_; }
  // What the set-up left in each service.
  [[nodiscard]] const std::vector<MemoryStorage::State>& first_states() const {
    return initial_.services;
  }

  // Calls `work` with each number below `count`, on all the workers at once.
  void Share(std::size_t count, const std::function<void(std::size_t, Worker&)>& work) const;

 private:
  explicit Fixture(const Scenario& scenario)
      : scenario_(scenario),
        deadline_(scenario.seconds ? Clock::now() + std::chrono::seconds(*scenario.seconds)
                                   : Clock::time_point::max()) {}

  Status SetUp();
  Status AddWorkers(std::size_t jobs);
  [[nodiscard]] bool SetUpStoredTheWarehousePath() const;

  const Scenario& scenario_;
  Clock::time_point deadline_;
  Time began_ = scenario_.began.value_or(SystemEnv().Now());
  TemporaryDirectory root_;
  std::optional<Normalizer> normalizer_;
  InitialState initial_;
  std::vector<std::unique_ptr<Worker>> workers_;
  Refusals set_up_refusals_;
  std::string shortfall_;
};

// Why this system cannot trace a program, if so.
std::optional<std::string> ObstacleToTracing();

}  // namespace growler::race

#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/actors/world.h"
#include "store/memory/memory_storage.h"
#include "tools/race/process/folder_watch.h"
#include "tools/race/run/actor_process.h"

namespace growler::race {

// What the set-up left.
struct InitialState {
  MemoryStorage::State tables;
  sim::VirtualClock clock;
  std::filesystem::path files;  // A copy of the warehouse, if that has any.
};

// The error for a bound that a search has met, which makes its verdict inconclusive.
inline constexpr ErrorCode kBoundMet = ErrorCode::kLimitExceeded;

// Where one schedule after another runs: a database, a warehouse, and the programs. For one thread
// at a time.
class Worker {
 public:
  struct Paths {
    std::filesystem::path folder;           // Its own, which it creates.
    std::filesystem::path shown_warehouse;  // If not empty, programs find the warehouse there.
  };

  // The scenario and the baseline must outlive it.
  static Result<std::unique_ptr<Worker>> Open(const Scenario& scenario, const InitialState& initial,
                                              Paths paths, Clock::time_point deadline);

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] std::filesystem::path warehouse() const { return paths_.folder / "warehouse"; }
  [[nodiscard]] std::filesystem::path results_file() const {
    return paths_.folder / "results.json";
  }
  [[nodiscard]] const std::filesystem::path& first_files() const { return initial_.files; }
  sim::Backend backend() { return {*engine_, storage_, files_, clock_}; }
  [[nodiscard]] MemoryStorage::State tables() const { return storage_.Save(); }
  ActorProcess& actor(std::size_t position) { return *processes_[position]; }

  // As AwaitNews. Once the worker's deadline has passed, it fails with kBoundMet.
  Result<PollSet> Await(std::span<ActorProcess* const> processes, Clock::time_point until) const;
  // Whether anything has changed the warehouse since the last call, or since Reset.
  bool WarehouseChanged() { return warehouse_watch_.Changed(); }

  // Ends what still runs, has long-lived programs ready, and goes back to the baseline.
  Status Reset();
  // These serve the program at once and without faults.
  Result<ExitInfo> RunCommand(const std::string& name, const std::string& command);
  Result<ExitInfo> RunCheck();

 private:
  Worker(const Scenario& scenario, const InitialState& initial, Paths paths,
         Clock::time_point deadline)
      : scenario_(scenario), initial_(initial), paths_(std::move(paths)), deadline_(deadline) {}

  Result<std::unique_ptr<ActorProcess>> OpenProcess(const Program& program) const;
  Status RunUngated(std::span<ActorProcess* const> processes, std::chrono::seconds limit);
  Status WarmUp();
  Status Restore();

  const Scenario& scenario_;
  const InitialState& initial_;
  Paths paths_;
  Clock::time_point deadline_;
  FolderWatch warehouse_watch_;
  MemoryStorage storage_;
  MemoryFiles files_;  // The simulator wants some. Programs use the real ones.
  sim::VirtualClock clock_;
  std::unique_ptr<engine::Engine> engine_;
  std::vector<std::unique_ptr<ActorProcess>> processes_;  // The actors, and then any check.
};

// Makes `to`, which keeps its inode, hold what `from` does, or nothing if that is empty.
Status MirrorFolder(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace growler::race

#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/runtime/virtual_clock.h"
#include "store/memory/memory_storage.h"
#include "tools/race/process/folder_watch.h"
#include "tools/race/run/actor_process.h"

namespace growler::race {

// What a request takes by the virtual clock, unless it is held.
inline constexpr Duration kLatency{1};

// What the set-up left.
struct InitialState {
  std::vector<MemoryStorage::State> services;  // Empty until the set-up has run.
  sim::VirtualClock clock;
  std::filesystem::path files;  // A copy of the warehouse, if that has any.
  std::filesystem::path python_hook;
  // All that any run has changed beyond its services, as bits of SharedPage::Effect.
  mutable std::atomic<std::uint32_t> effects = 0;
};

// Where one schedule after another runs: the services, a warehouse, and the programs. For one
// thread at a time.
class Worker {
 public:
  struct Paths {
    std::filesystem::path folder;           // Its own, which it creates.
    std::filesystem::path shown_warehouse;  // If not empty, programs find the warehouse there.
  };

  // The scenario and the initial state must outlive it.
  static Result<std::unique_ptr<Worker>> Open(const Scenario& scenario, const InitialState& initial,
                                              Paths paths, Clock::time_point deadline);

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] std::filesystem::path warehouse() const { return paths_.folder / "warehouse"; }
  [[nodiscard]] std::filesystem::path results_file() const {
    return paths_.folder / "results.json";
  }
  // The caller makes it before any program runs.
  [[nodiscard]] std::filesystem::path file_times() const { return paths_.folder / "file-times"; }
  [[nodiscard]] const std::filesystem::path& first_files() const { return initial_.files; }
  sim::VirtualClock& clock() { return clock_; }
  [[nodiscard]] Endpoint::Services services() const { return services_; }
  // All that the services hold, in `before`.
  [[nodiscard]] sim::DetailedLog Rows() const;
  ActorProcess& actor(std::size_t position) { return *processes_[position]; }

  // As AwaitNews. Once the worker's deadline has passed, it fails with sim::kBoundMet.
  Result<PollSet> Await(std::span<ActorProcess* const> processes, Clock::time_point until) const;
  // Whether anything has changed the warehouse since the last call, or since Reset.
  bool WarehouseChanged();
  // As in InitialState, and up to date. All of them unless the programs are traced.
  std::uint32_t Effects();
  // Whether none of those can change what a program does as it starts.
  bool StartsRepeat() {
    return (Effects() | SharedPage::kInTemporaryFile) == SharedPage::kInTemporaryFile;
  }
  // A digest of all that the services can show.
  [[nodiscard]] std::string State() const;

  // Ends what still runs, has long-lived programs ready, and goes back to the initial state.
  Status Reset();
  // These serve the program at once and without faults.
  Result<ExitInfo> RunCommand(const std::string& name, const std::string& command);
  Result<ExitInfo> RunCheck(Time start);

 private:
  Worker(const Scenario& scenario, const InitialState& initial, Paths paths,
         Clock::time_point deadline)
      : scenario_(scenario), initial_(initial), paths_(std::move(paths)), deadline_(deadline) {}

  Result<std::unique_ptr<ActorProcess>> OpenProcess(const Program& program) const;
  Status RunUngated(std::span<ActorProcess* const> processes, const Beginning& beginning,
                    std::chrono::seconds limit);
  void Serve(ActorProcess& process, const PendingRequest& pending);
  Status WarmUp();
  Status Restore();

  const Scenario& scenario_;
  const InitialState& initial_;
  Paths paths_;
  Clock::time_point deadline_;
  FolderWatch warehouse_watch_;
  bool warehouse_changed_ = false;  // And nobody has been told.
  sim::VirtualClock clock_;
  std::vector<std::unique_ptr<Service>> services_;
  std::vector<std::unique_ptr<ActorProcess>> processes_;  // The actors, and then any check.
};

void ForEachRecord(const MemoryStorage::State& state,
                   const std::function<void(std::string_view key, std::string_view record)>& visit);

// Makes `to`, which keeps its inode, hold what `from` does, or nothing if that is empty. Files and
// folders keep their times of modification.
Status MirrorFolder(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace growler::race

#include "tools/race/run/fixture.h"

#include <atomic>
#include <fstream>
#include <future>
#include <sstream>

#include <fmt/format.h>

#include "tools/race/process/file_time_table.h"
#include "tools/race/process/quick_start.h"
#include "tools/race/run/quoting.h"

namespace growler::race {

Result<std::unique_ptr<Fixture>> Fixture::Open(const Scenario& scenario, std::size_t jobs) {
  try {
    std::unique_ptr<Fixture> fixture(new Fixture(scenario));
    GROWLER_ASSIGN_OR_RETURN(
        fixture->normalizer_,
        Normalizer::With(scenario.masks, fixture->root_.path(), fixture->began_));
    GROWLER_RETURN_IF_ERROR(fixture->SetUp());
    GROWLER_RETURN_IF_ERROR(fixture->AddWorkers(jobs));
    return fixture;
  } catch (const std::system_error& error) {
    return SystemFailure("use a temporary directory (see TMPDIR)", error.code().value());
  }
}

Status Fixture::SetUp() {
  const std::filesystem::path root = std::filesystem::absolute(root_.path());
  initial_.python_hook = root / "python";
  GROWLER_RETURN_IF_ERROR(WritePythonHook(initial_.python_hook));
  GROWLER_ASSIGN_OR_RETURN(workers_.emplace_back(),
                           Worker::Open(scenario_, initial_, {root / "0"}, deadline_));
  Worker& worker = *workers_.front();
  worker.clock() = sim::VirtualClock(began_);
  GROWLER_RETURN_IF_ERROR(FileTimeTable::Create(worker.file_times(), began_));
  if (!scenario_.setup.empty()) {
    GROWLER_ASSIGN_OR_RETURN(const ExitInfo exit_info,
                             worker.RunCommand("the set-up", scenario_.setup));
    if (exit_info.status != 0)
      return BlameWithOutput(fmt::format("the set-up exited with {}", exit_info.status), exit_info);
    set_up_refusals_ = exit_info.refusals;
  }
  for (const auto& service : worker.services()) initial_.services.push_back(service->Save());
  initial_.clock = worker.clock();
  // So that a short run lies within one second, as most real ones do.
  if (scenario_.is_traced())
    initial_.clock.AdvanceTo(
        std::chrono::ceil<std::chrono::seconds>(worker.clock().Now() + kLatency));
  if (std::filesystem::is_empty(worker.warehouse())) return {};
  initial_.files = root / "baseline";
  std::filesystem::create_directory(initial_.files);
  return MirrorFolder(worker.warehouse(), initial_.files);
}

// A path that the set-up has stored must lead each worker's programs to that worker's own
// warehouse.
Status Fixture::AddWorkers(std::size_t jobs) {
  const std::filesystem::path shown =
      jobs > 1 && SetUpStoredTheWarehousePath() ? workers_.front()->warehouse() : "";
  while (workers_.size() < jobs) {
    const auto folder = std::filesystem::absolute(root_.path()) / std::to_string(workers_.size());
    GROWLER_ASSIGN_OR_RETURN(auto worker,
                             Worker::Open(scenario_, initial_, {folder, shown}, deadline_));
    std::filesystem::copy_file(workers_.front()->file_times(), worker->file_times());
    if (!shown.empty()) {
      GROWLER_ASSIGN_OR_RETURN(const ExitInfo trial, worker->RunCommand("a trial", ":"));
      if (trial.status != 0) {
        shortfall_ = fmt::format(
            "schedules run one at a time: the set-up stored the warehouse's path, and this system "
            "allows no private mounts ({})",
            fmt::join(LastLines(trial.errors, 1), ""));
        break;
      }
    }
    workers_.push_back(std::move(worker));
  }
  return {};
}

void Fixture::Share(std::size_t count,
                    const std::function<void(std::size_t, Worker&)>& work) const {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> jobs;
  jobs.reserve(workers_.size());
  for (const std::unique_ptr<Worker>& worker : workers_) {
    jobs.push_back(std::async(std::launch::async, [&, own = worker.get()] {
      for (std::size_t number = next++; number < count; number = next++) work(number, *own);
    }));
  }
  for (std::future<void>& job : jobs) job.get();
}

bool Fixture::SetUpStoredTheWarehousePath() const {
  const std::string name = std::filesystem::path(root_.path()).filename();
  bool found = false;
  for (const MemoryStorage::State& state : initial_.services) {
    ForEachRecord(state, [&](std::string_view /*key*/, std::string_view record) {
      found = found || record.find(name) != std::string_view::npos;
    });
  }
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(workers_.front()->warehouse())) {
    if (found) break;
    std::ostringstream contents;
    if (entry.is_symlink()) {
      contents << std::filesystem::read_symlink(entry);
    } else if (entry.is_regular_file()) {
      contents << std::ifstream(entry.path(), std::ios::binary).rdbuf();
    }
    found = contents.view().find(name) != std::string_view::npos;
  }
  return found;
}

std::optional<std::string> ObstacleToTracing() {
  Result<std::unique_ptr<Child>> opened = Child::Open({{.command = ":", .traced = true}, "/"});
  if (!opened) return opened.error().message;
  Child& trial = **opened;
  for (trial.Start({}); !trial.status(); trial.Pump()) {
    PollSet poll_set;
    trial.AddTo(poll_set);
    poll_set.Wait(-1);
  }
  if (trial.status() == 0) return std::nullopt;
  const std::string cause = trial.errors().substr(0, trial.errors().find('\n'));
  return cause.empty() ? fmt::format("a trial ended with {}", trial.status().value())
                       : Printable(cause);
}

}  // namespace growler::race

#include "tools/race/run/worker.h"

#include <algorithm>
#include <array>

#include "tools/race/run/quoting.h"

namespace growler::race {
namespace {

namespace fs = std::filesystem;

// A set-up may have much to load, and runs only once.
constexpr int kTimeoutsForACommand = 10;

}  // namespace

Status MirrorFolder(const fs::path& from, const fs::path& to) {
  try {
    for (const fs::path& path : std::vector<fs::path>(fs::directory_iterator(to), {}))
      fs::remove_all(path);
    if (!from.empty())
      fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    return {};
  } catch (const fs::filesystem_error& error) {
    return Fail(ErrorCode::kIo, "cannot save or restore $GROWLER_WAREHOUSE: {}", error.what());
  }
}

Result<std::unique_ptr<Venue>> Venue::Open(const Scenario& scenario, const Baseline& baseline,
                                           Paths paths, Clock::time_point deadline) {
  std::unique_ptr<Venue> venue(new Venue(scenario, baseline, std::move(paths), deadline));
  std::error_code error;
  fs::create_directories(venue->warehouse(), error);
  if (error) return SystemFailure("make a warehouse", error.value());
  GROWLER_ASSIGN_OR_RETURN(venue->engine_, engine::Engine::Open(venue->storage_, venue->clock_));
  for (const Program& actor : scenario.actors) {
    GROWLER_ASSIGN_OR_RETURN(venue->guests_.emplace_back(), venue->Invite(actor));
  }
  if (scenario.has_check()) {
    GROWLER_ASSIGN_OR_RETURN(venue->guests_.emplace_back(), venue->Invite(scenario.check));
  }
  return venue;
}

Result<Watch> Venue::Await(std::span<Guest* const> guests, Clock::time_point until) const {
  if (Clock::now() < deadline_) return AwaitNews(guests, std::min(until, deadline_));
  return Fail(kBoundMet, "--time stopped it after {} s. Give it more time.",
              scenario_.seconds.value());
}

Status Venue::Reset() {
  for (const auto& guest : guests_) {
    guest->Kill();
    guest->Pump();  // A long-lived one may have ended since.
  }
  GROWLER_RETURN_IF_ERROR(WarmUp());
  GROWLER_RETURN_IF_ERROR(Restore());
  return warehouse_watch_.Begin(warehouse());
}

Result<Ending> Venue::RunCommand(const std::string& name, const std::string& command) {
  GROWLER_ASSIGN_OR_RETURN(const auto guest, Invite({name, command, /*long_lived=*/false}));
  GROWLER_RETURN_IF_ERROR(
      RunUngated(std::array{guest.get()}, kTimeoutsForACommand * scenario_.timeout()));
  return guest->ending().value();
}

Result<Ending> Venue::RunCheck() {
  GROWLER_RETURN_IF_ERROR(RunUngated(std::array{guests_.back().get()}, scenario_.timeout()));
  return guests_.back()->ending().value();
}

Result<std::unique_ptr<Guest>> Venue::Invite(const Program& program) const {
  Launch launch{.directory = scenario_.directory};
  if (!paths_.shown_warehouse.empty()) launch.mount = {warehouse(), paths_.shown_warehouse};
  std::map<std::string, std::string> variables{
      {"GROWLER_WAREHOUSE", launch.mount.empty() ? warehouse() : paths_.shown_warehouse}};
  if (&program == &scenario_.check) variables["GROWLER_RESULTS"] = results_file();
  return Guest::Open(program, std::move(launch), std::move(variables));
}

Status Venue::RunUngated(std::span<Guest* const> guests, std::chrono::seconds limit) {
  for (Guest* guest : guests) GROWLER_RETURN_IF_ERROR(guest->Begin());
  for (const Clock::time_point deadline = Clock::now() + limit;;) {
    GROWLER_ASSIGN_OR_RETURN(const Watch watch, Await(guests, deadline));
    for (Guest* guest : guests) {
      guest->Pump(watch);
      for (const Arrival& arrival : guest->gate().Receive(watch))
        guest->gate().Answer(arrival, engine_->Call(arrival.request));
    }
    const auto busy = std::ranges::find_if(guests, [](Guest* guest) { return !guest->ending(); });
    if (busy == guests.end()) return {};
    if (Clock::now() < deadline) continue;
    Guest& late = **busy;
    const char* missed = late.needs_warming() ? "print `growler: ready`" : "end";
    late.Kill();
    return BlameWithOutput(fmt::format("{} did not {} within {} s (--timeout)", late.program().name,
                                       missed, limit.count()),
                           late.ending().value());
  }
}

Status Venue::WarmUp() {
  std::vector<Guest*> cold;
  for (const auto& guest : guests_) {
    if (guest->needs_warming()) cold.push_back(guest.get());
  }
  if (cold.empty()) return {};
  GROWLER_RETURN_IF_ERROR(Restore());
  GROWLER_RETURN_IF_ERROR(RunUngated(cold, scenario_.timeout()));
  for (const Guest* guest : cold) {
    if (!guest->needs_warming()) continue;
    return BlameWithOutput(
        fmt::format("{} is long-lived, but exited with {} instead of printing `growler: ready` and "
                    "waiting for a line",
                    guest->program().name, guest->ending()->status),
        *guest->ending());
  }
  return {};
}

Status Venue::Restore() {
  storage_.Restore(baseline_.tables);
  clock_ = baseline_.clock;
  GROWLER_RETURN_IF_ERROR(engine_->Reload());
  return MirrorFolder(baseline_.files, warehouse());
}

}  // namespace growler::race

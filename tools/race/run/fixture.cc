#include "tools/race/run/fixture.h"

#include <fstream>
#include <sstream>

#include <fmt/format.h>

#include "tools/race/run/quoting.h"

namespace growler::race {

Result<std::unique_ptr<Grounds>> Grounds::Open(const Scenario& scenario, std::size_t jobs) {
  try {
    std::unique_ptr<Grounds> grounds(new Grounds(scenario));
    GROWLER_ASSIGN_OR_RETURN(grounds->ids_, Ids::With(scenario.masks, grounds->root_.path()));
    GROWLER_RETURN_IF_ERROR(grounds->SetUp());
    GROWLER_RETURN_IF_ERROR(grounds->AddVenues(jobs));
    return grounds;
  } catch (const std::system_error& error) {
    return SystemFailure("use a temporary directory (see TMPDIR)", error.code().value());
  }
}

Status Grounds::SetUp() {
  const std::filesystem::path root = std::filesystem::absolute(root_.path());
  GROWLER_ASSIGN_OR_RETURN(venues_.emplace_back(),
                           Venue::Open(scenario_, baseline_, {root / "0"}, deadline_));
  if (scenario_.setup.empty()) return {};
  Venue& venue = *venues_.front();
  GROWLER_ASSIGN_OR_RETURN(const Ending ending, venue.RunCommand("the set-up", scenario_.setup));
  if (ending.status != 0)
    return BlameWithOutput(fmt::format("the set-up exited with {}", ending.status), ending);
  set_up_refusals_ = ending.refusals;
  baseline_.tables = venue.tables();
  baseline_.clock = venue.backend().clock;
  if (std::filesystem::is_empty(venue.warehouse())) return {};
  baseline_.files = root / "baseline";
  std::filesystem::create_directory(baseline_.files);
  return MirrorFolder(venue.warehouse(), baseline_.files);
}

// A path that the set-up has stored must lead each venue's programs to that venue's own warehouse.
Status Grounds::AddVenues(std::size_t jobs) {
  const std::filesystem::path shown =
      jobs > 1 && BaselineNamesTheWarehouse() ? venues_.front()->warehouse() : "";
  while (venues_.size() < jobs) {
    const auto folder = std::filesystem::absolute(root_.path()) / std::to_string(venues_.size());
    GROWLER_ASSIGN_OR_RETURN(auto venue,
                             Venue::Open(scenario_, baseline_, {folder, shown}, deadline_));
    if (!shown.empty()) {
      GROWLER_ASSIGN_OR_RETURN(const Ending trial, venue->RunCommand("a trial", ":"));
      if (trial.status != 0) {
        shortfall_ = fmt::format(
            "schedules run one at a time: the set-up stored the warehouse's path, and this system "
            "allows no private mounts ({})",
            fmt::join(LastLines(trial.errors, 1), ""));
        break;
      }
    }
    venues_.push_back(std::move(venue));
  }
  return {};
}

bool Grounds::BaselineNamesTheWarehouse() const {
  const std::string name = std::filesystem::path(root_.path()).filename();
  bool found = false;
  MemoryStorage(baseline_.tables)
      .Scan({"", "\xff"}, Direction::kForward,
            [&](std::string_view /*key*/, std::string_view record) {
              found = record.find(name) != std::string_view::npos;
              return !found;
            })
      .value();
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(venues_.front()->warehouse())) {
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

}  // namespace growler::race

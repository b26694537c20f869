#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <unistd.h>

#include "sim/catalog/campaign.h"
#include "sim/catalog/report.h"
#include "tools/cli/commands.h"

namespace growler::cli {
namespace {

constexpr std::uint64_t kDefaultRuns = 10'000;
// Every seed and count then fits a double, so any reader of the JSON gets it right.
constexpr std::uint64_t kMaxNumber = 1'000'000'000'000'000;

struct SimArguments {
  std::string workload;
  std::string mutant;
  std::string store = "memory";
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> runs;
  bool steps = false;
  bool list = false;
  bool json = false;
};

template <typename Entry>
std::vector<std::string> NamesOf(std::span<const Entry> entries) {
  std::vector<std::string> names;
  for (const Entry& entry : entries) names.emplace_back(entry.name);
  return names;
}

template <typename Entry>
const Entry* Named(std::string_view name, std::span<const Entry> entries) {
  const auto found = std::ranges::find(entries, name, &Entry::name);
  return found != entries.end() ? &*found : nullptr;
}

sim::Campaign CampaignOf(const SimArguments& arguments) {
  const sim::Workload* only = Named(arguments.workload, sim::Workloads());
  const std::span workloads = only != nullptr ? std::span(only, 1) : sim::Workloads();
  return {.workloads = workloads,
          .mutant = Named(arguments.mutant, sim::Mutants()),
          .store = arguments.store == "rocksdb" ? sim::Store::kRocksDb : sim::Store::kMemory,
          .first_seed = arguments.seed.value_or(1),
          .runs = arguments.runs.value_or(arguments.steps ? workloads.size() : kDefaultRuns),
          .keep_first_runs = arguments.steps};
}

// Drawn only on a terminal, and erased at the end.
class ProgressBar {
 public:
  explicit ProgressBar(std::uint64_t total) : total_(total) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (visible_) std::fputs("\r\x1b[K", stderr);
  }

  void Show(std::uint64_t done) const {
    constexpr std::uint64_t kWidth = 40;
    if (!visible_) return;
    fmt::print(stderr, "\r[{:{}}] {} of {} runs", std::string(done * kWidth / total_, '#'), kWidth,
               done, total_);
  }

 private:
  std::uint64_t total_;
  bool visible_ = isatty(STDERR_FILENO) != 0;
};

volatile std::sig_atomic_t stop_signal = 0;

// A signal waits for the end of the turn, so that the temporary directory is removed.
Result<sim::CampaignResult> RunUntilSignalled(const sim::Campaign& campaign) {
  for (const int stop : {SIGINT, SIGTERM}) {
    std::signal(stop, [](int received) { stop_signal = received; });
  }
  const ProgressBar bar(campaign.runs);
  return sim::RunCampaign(campaign, [&bar](std::uint64_t done) {
    bar.Show(done);
    return stop_signal == 0;
  });
}

ExitStatus Simulate(const SimArguments& arguments) {
  if (arguments.list) {
    fmt::print("{}", arguments.json ? sim::JsonListing() : sim::TextListing());
    return ExitStatus::kSuccess;
  }
  const sim::Campaign campaign = CampaignOf(arguments);
  const auto start = std::chrono::steady_clock::now();
  const Result<sim::CampaignResult> result = RunUntilSignalled(campaign);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  if (!result) return Report(result.error());

  fmt::print("{}", (arguments.json ? sim::JsonReport : sim::TextReport)(campaign, *result));
  std::fflush(stdout);
  fmt::print(stderr, "{} of {} runs in {:.2f} s, {:.0f} a second\n", result->runs, campaign.runs,
             elapsed.count(), static_cast<double>(result->runs) / elapsed.count());
  if (stop_signal != 0) {  // Half a campaign must not pass for a whole one.
    std::signal(stop_signal, SIG_DFL);
    std::raise(stop_signal);
  }
  return result->failure ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

}  // namespace

void DeclareSim(Command& root) {
  const auto arguments = std::make_shared<SimArguments>();
  Command sim = root.Subcommand("sim", "Race the catalog in a deterministic simulator",
                                "growler sim commit-rename --mutant split-rename");
  sim.Text("WORKLOAD", "NAME", arguments->workload, "Run only this workload (default: all)")
      .OneOf(NamesOf(sim::Workloads()));
  sim.Number("--seed", arguments->seed, 0, kMaxNumber,
             "The seed of each workload's first run (default 1)");
  sim.Number("--runs", arguments->runs, 1, kMaxNumber,
             fmt::format("How many runs, shared among the workloads (default {})", kDefaultRuns));
  sim.Text("--mutant", "NAME", arguments->mutant, "Break the catalog in this way")
      .OneOf(NamesOf(sim::Mutants()));
  sim.Text("--store", "NAME", arguments->store,
           "memory (default), or rocksdb in a temporary directory")
      .OneOf({"memory", "rocksdb"});
  sim.Flag("--steps", arguments->steps,
           "Show each workload's first run, and without --runs stop there");
  sim.Flag("--list", arguments->list, "Name the workloads and mutants");
  sim.Flag("--json", arguments->json, "Print one JSON object");
  sim.OnRun([arguments] { return Simulate(*arguments); });
}

}  // namespace growler::cli

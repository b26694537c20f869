#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include <fmt/format.h>

#include "core/base/check.h"
#include "core/base/parse_number.h"
#include "sim/workloads/catalog/campaign.h"
#include "sim/workloads/catalog/report.h"
#include "sim/workloads/lake/workloads.h"
#include "store/os/interrupt.h"
#include "tools/cli/commands.h"
#include "tools/cli/progress_bar.h"
#include "tools/cli/run_files.h"

namespace growler::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::uint64_t kDefaultRuns = 20'000;
// Every seed and count then fits a double, so any reader of the JSON gets it right.
constexpr std::uint64_t kMaxCount = 1'000'000'000'000'000;
constexpr std::uint64_t kMaxFaults = 1000;
constexpr std::uint64_t kMaxJobs = 1024;
constexpr std::uint64_t kMaxShards = 1'000'000;

struct SimArguments {
  std::vector<std::string> workloads;
  std::string mutant;
  std::string protocol = "growler";
  std::string strategy = "random";
  std::string faults = "all";
  std::string store = "memory";
  std::string shard = "1/1";
  std::string histories;
  std::optional<std::uint64_t> max_faults;
  std::optional<std::uint64_t> max_actors;
  std::optional<std::uint64_t> scenario;
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> runs;
  std::optional<std::uint64_t> seconds;
  std::optional<std::uint64_t> jobs;
  RunFiles files;
  bool keep_going = false;
  bool steps = false;
  bool list = false;
  bool json = false;

  [[nodiscard]] bool exhaustive() const { return strategy == "exhaustive"; }
};

std::vector<std::string> NamesOf(const auto& of_catalog, const auto& of_lake) {
  std::vector<std::string> names;
  for (const auto& entry : of_catalog) names.emplace_back(entry.name);
  for (const auto& entry : of_lake) names.emplace_back(entry.name);
  return names;
}

bool IsOfLake(std::string_view name) { return name.starts_with("lake-"); }

Failure BadUsage(std::string why) { return FailWith(ErrorCode::kInvalidArgument, std::move(why)); }

Status CheckCombination(const SimArguments& arguments) {
  if (!arguments.mutant.empty() && arguments.protocol != "growler") {
    return BadUsage("--mutant breaks Growler's catalog, so it does not go with another --protocol");
  }
  if (arguments.scenario && arguments.workloads.size() != 1)
    return BadUsage("--scenario needs one workload");
  if (arguments.exhaustive() &&
      (arguments.seed || arguments.steps || !arguments.histories.empty())) {
    return BadUsage("--seed, --steps and --histories do not go with --strategy exhaustive");
  }
  if (arguments.max_actors && !arguments.exhaustive())
    return BadUsage("--max-actors needs --strategy exhaustive");
  return {};
}

Status ParseShard(const std::string& text, sim::Campaign& campaign) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const std::uint64_t index = ParseNumber<std::uint64_t>(text.substr(0, slash)).value_or(0);
  campaign.shards =
      slash < text.size() ? ParseNumber<std::uint64_t>(text.substr(slash + 1)).value_or(0) : 0;
  if (index == 0 || index > campaign.shards || campaign.shards > kMaxShards) {
    return BadUsage(
        fmt::format("--shard: '{}' is not I/N with 1 <= I <= N <= {}", text, kMaxShards));
  }
  campaign.shard = index - 1;
  return {};
}

std::vector<const sim::Workload*> WorkloadsOf(const SimArguments& arguments) {
  std::vector<const sim::Workload*> chosen;
  for (const sim::Workload& workload : sim::Workloads()) {
    const bool fits = (!arguments.exhaustive() || workload.list != nullptr) &&
                      (!workload.rest || arguments.protocol == "growler");
    if (arguments.workloads.empty() ? fits
                                    : std::ranges::count(arguments.workloads, workload.name) > 0) {
      chosen.push_back(&workload);
    }
  }
  return chosen;
}

Result<sim::Campaign> CampaignOf(const SimArguments& arguments) {
  GROWLER_RETURN_IF_ERROR(CheckCombination(arguments));
  sim::Campaign campaign{
      .workloads = WorkloadsOf(arguments),
      .scenario = arguments.scenario,
      .max_actors = arguments.max_actors,
      .store = arguments.store == "rocksdb" ? sim::Store::kRocksDb : sim::Store::kMemory,
      .first_seed = arguments.seed.value_or(1),
      .runs = arguments.exhaustive() || arguments.seconds ? kMaxCount : kDefaultRuns,
      .jobs = arguments.jobs.value_or(std::max(1U, std::thread::hardware_concurrency())),
      .open_ended =
          !arguments.exhaustive() && arguments.seconds && !arguments.runs && !arguments.steps,
      .keep_going = arguments.keep_going,
      .keep_first_runs = arguments.steps};
  campaign.runs =
      arguments.runs.value_or(arguments.steps ? campaign.workloads.size() : campaign.runs);
  if (arguments.strategy == "pct") campaign.strategy = sim::Strategy::kPct;
  if (arguments.exhaustive()) {
    campaign.strategy = sim::Strategy::kExhaustive;
    if (arguments.workloads.empty() && !campaign.max_actors) campaign.max_actors = 2;
  }
  if (arguments.protocol == "iceberg-java") campaign.subject.protocol = sim::Protocol::kIcebergJava;
  for (const sim::Mutant& mutant : sim::Mutants()) {
    if (mutant.name == arguments.mutant) campaign.subject.mutant = &mutant;
  }
  GROWLER_ASSIGN_OR_RETURN(campaign.plan.faults, sim::ParseFaults(arguments.faults));
  if (!campaign.plan.faults.empty()) {
    campaign.plan.max_faults = arguments.max_faults.value_or(arguments.exhaustive() ? 1 : 2);
  }
  GROWLER_RETURN_IF_ERROR(ParseShard(arguments.shard, campaign));
  return campaign;
}

// A signal waits for the runs under way, so that temporary directories are removed.
Result<sim::CampaignResult> Oversee(const sim::Campaign& campaign, const SimArguments& arguments) {
  std::ofstream histories;
  ProgressBar bar;
  const auto time_used = [&arguments, start = Clock::now()] {
    return arguments.seconds ? Seconds(Clock::now() - start) / Seconds(*arguments.seconds) : 0;
  };
  sim::Callbacks callbacks{
      .go_on = [&] { return !IsInterrupted() && time_used() < 1; },
      .progress =
          [&](std::uint64_t done, std::uint64_t total) {
            bar.Show(std::max(time_used(), static_cast<double>(done) /
                                               static_cast<double>(std::max(done, total) + 1)));
          }};
  if (!arguments.histories.empty()) {
    histories.open(arguments.histories);
    if (!histories) return CannotWrite(arguments.histories);
    callbacks.histories = [&histories](const std::string& lines) { histories << lines; };
  }
  CatchInterrupts(SecondSignal::kIsCaught);
  Result<sim::CampaignResult> result = sim::RunCampaign(campaign, callbacks);
  if (histories.is_open() && !histories.flush()) return CannotWrite(arguments.histories);
  return result;
}

Result<ExitStatus> Simulate(const SimArguments& arguments) {
  GROWLER_ASSIGN_OR_RETURN(const sim::Campaign campaign, CampaignOf(arguments));
  GROWLER_RETURN_IF_ERROR(arguments.files.CheckPaths());
  const Clock::time_point start = Clock::now();
  GROWLER_ASSIGN_OR_RETURN(const sim::CampaignResult result, Oversee(campaign, arguments));
  const double elapsed = Seconds(Clock::now() - start).count();
  if (result.total.runs == 0 && !result.stopped) {
    return BadUsage("--shard or --max-actors leaves nothing to run");
  }

  fmt::print("{}", arguments.json ? JsonReport(campaign, result) : TextReport(campaign, result));
  std::fflush(stdout);
  fmt::print(stderr, "{} in {:.2f} s, {:.0f} a second\n", sim::Counted(result.total.runs, "run"),
             elapsed, static_cast<double>(result.total.runs) / elapsed);
  const std::vector<sim::ReplayedRun>& shown =
      result.findings.empty() ? result.samples : result.findings;
  if (!shown.empty()) {
    GROWLER_RETURN_IF_ERROR(arguments.files.Save(shown.front()));
  } else if (!arguments.files.trace.empty() || !arguments.files.report.empty()) {
    fmt::print(stderr, "no violation, so nothing was saved; --steps saves a clean run\n");
  }
  RaiseIfInterrupted();  // Half a campaign must not pass for a whole one.
  if (!result.findings.empty()) return ExitStatus::kFailure;
  return GapsIn(campaign, result).empty() ? ExitStatus::kSuccess : ExitStatus::kInconclusive;
}

Result<sim::Options> LakeOptionsOf(const SimArguments& arguments) {
  constexpr std::uint64_t kDefaultLakeRuns = 300;
  const bool is_plain = !arguments.scenario && !arguments.max_actors && !arguments.seconds &&
                        !arguments.jobs && !arguments.keep_going && !arguments.steps &&
                        !arguments.json && arguments.histories.empty() &&
                        arguments.files.trace.empty() && arguments.shard == "1/1" &&
                        arguments.store == "memory" && arguments.protocol == "growler";
  if (!is_plain || !std::ranges::all_of(arguments.workloads, IsOfLake) ||
      !(arguments.mutant.empty() || IsOfLake(arguments.mutant))) {
    return BadUsage(
        "Lake workloads go only with each other, their own mutants, --strategy, --faults, "
        "--max-faults, --seed, --runs and --report");
  }
  if (arguments.exhaustive()) return BadUsage("Lake workloads are too long for exhaustive search");
  GROWLER_ASSIGN_OR_RETURN(const sim::Campaign campaign, CampaignOf(arguments));
  GROWLER_RETURN_IF_ERROR(arguments.files.CheckPaths());
  return sim::Options{.strategy = campaign.strategy,
                      .faults = campaign.plan.faults,
                      .max_faults = campaign.plan.max_faults,
                      .max_runs = arguments.runs.value_or(kDefaultLakeRuns),
                      .seed = campaign.first_seed};
}

Result<ExitStatus> SimulateLake(const SimArguments& arguments) {
  GROWLER_ASSIGN_OR_RETURN(const sim::Options options, LakeOptionsOf(arguments));
  const auto found =
      std::ranges::find(sim::LakeMutants(), arguments.mutant, &sim::LakeMutant::name);
  const sim::LakeMutant* mutant = arguments.mutant.empty() ? nullptr : &*found;
  for (const sim::LakeWorkload& workload : sim::LakeWorkloads()) {
    const auto& named = arguments.workloads;
    if (!named.empty() && std::ranges::count(named, workload.name) == 0) continue;
    const sim::Verdict verdict = sim::ExploreLake(workload, mutant, options);
    fmt::print("{}\n{}", workload.name, verdict.report);
    if (!verdict.html.empty() && !arguments.files.report.empty()) {
      GROWLER_RETURN_IF_ERROR(WriteFile(arguments.files.report, verdict.html));
    }
    if (verdict.kind != sim::Verdict::Kind::kClean) return ExitStatus::kFailure;
  }
  return ExitStatus::kSuccess;
}

void DeclareSearch(Command& sim, SimArguments& arguments) {
  sim.Text("--strategy", "NAME", arguments.strategy, "random (default), pct or exhaustive")
      .OneOf({"random", "pct", "exhaustive"});
  sim.Text("--faults", "LIST", arguments.faults, "none, all (default), or names between commas");
  sim.Number("--max-faults", arguments.max_faults, 0, kMaxFaults,
             "The most faults in one run (default 2; exhaustive 1)");
  sim.Number("--max-actors", arguments.max_actors, 1, kMaxCount,
             "Exhaustive: leave out larger scenarios (default 2, unless workloads are named)");
  sim.Number("--seed", arguments.seed, 0, kMaxCount,
             "The seed of each workload's first run (default 1)");
  sim.Number("--runs", arguments.runs, 1, kMaxCount,
             fmt::format("How many runs in all (default {}); exhaustive: the most for each "
                         "scenario and number of faults",
                         kDefaultRuns));
  sim.Number("--time", arguments.seconds, 1, kMaxCount, "Stop after so many seconds");
  sim.Number("--jobs", arguments.jobs, 1, kMaxJobs,
             "How many threads (default: one for each core)");
  sim.Text("--shard", "I/N", arguments.shard, "Do only part I of N of the campaign");
  sim.Flag("--keep-going", arguments.keep_going,
           "Go on after a violation, and show one of each kind");
}

}  // namespace

void DeclareSim(Command& root) {
  const auto arguments = std::make_shared<SimArguments>();
  Command sim =
      root.Subcommand("sim", "Race the catalog in a deterministic simulator",
                      "growler sim --strategy exhaustive --mutant self-conflict --report run.html");
  sim.Texts("WORKLOAD", "", arguments->workloads, "Run only these workloads")
      .OneOf(NamesOf(sim::Workloads(), sim::LakeWorkloads()));
  sim.Number("--scenario", arguments->scenario, 1, kMaxCount,
             "Run only this scenario of the workload");
  sim.Text("--mutant", "NAME", arguments->mutant, "Break the catalog in this way")
      .OneOf(NamesOf(sim::Mutants(), sim::LakeMutants()));
  sim.Text("--protocol", "NAME", arguments->protocol,
           "Whose catalog: growler (default) or iceberg-java")
      .OneOf({"growler", "iceberg-java"});
  DeclareSearch(sim, *arguments);
  sim.Text("--store", "NAME", arguments->store,
           "memory (default), or rocksdb in a temporary directory")
      .OneOf({"memory", "rocksdb"});
  sim.Flag("--steps", arguments->steps,
           "Show each workload's first run, and without --runs stop there");
  sim.Text("--trace", "FILE", arguments->files.trace, "Save the violation, for growler replay");
  DeclareReport(sim, arguments->files);
  sim.Text("--histories", "FILE", arguments->histories,
           "Write each run's history as a line of JSON");
  sim.Flag("--list", arguments->list, "Name the workloads, faults and mutants");
  sim.Flag("--json", arguments->json, "Print one JSON object");
  sim.Note("The exit status is 1 for a violation, and 3 for a search that was cut short.");
  sim.OnRun([arguments] {
    if (arguments->list) {
      fmt::print("{}", arguments->json ? sim::JsonListing() : sim::TextListing());
      return ExitStatus::kSuccess;
    }
    const bool of_lake =
        IsOfLake(arguments->mutant) || std::ranges::any_of(arguments->workloads, IsOfLake);
    const Result<ExitStatus> status = of_lake ? SimulateLake(*arguments) : Simulate(*arguments);
    return status ? *status : Report(status.error());
  });
}

}  // namespace growler::cli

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
#include "sim/search/report.h"
#include "sim/workloads/campaign.h"
#include "store/os/interrupt.h"
#include "tools/cli/commands.h"
#include "tools/cli/progress_bar.h"
#include "tools/cli/run_files.h"

namespace growler::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::uint64_t kDefaultRuns = 20'000;
constexpr std::uint64_t kDefaultRunsOfALakeWorkload = 300;
// Every seed and count then fits a double, so any reader of the JSON gets it right.
constexpr std::uint64_t kMaxCount = 1'000'000'000'000'000;
constexpr std::uint64_t kMaxFaults = 1000;
constexpr std::uint64_t kMaxJobs = 1024;

struct SimArguments {
  std::vector<std::string> workloads;
  std::string mutant;
  std::string protocol = "growler";
  std::string strategy = "random";
  std::string faults = "all";
  std::string store = "memory";
  std::string shard = "1/1";
  std::string histories;
  std::string junit;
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

Failure BadUsage(std::string why) { return FailWith(ErrorCode::kInvalidArgument, std::move(why)); }

bool IsOfLakeAlone(const SimArguments& arguments) {
  return sim::IsOfLake(arguments.mutant) ||
         (!arguments.workloads.empty() && std::ranges::all_of(arguments.workloads, sim::IsOfLake));
}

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
  if (!arguments.histories.empty() && IsOfLakeAlone(arguments))
    return BadUsage("--histories is for the workloads of the catalog");
  if (arguments.max_actors && !arguments.exhaustive())
    return BadUsage("--max-actors needs --strategy exhaustive");
  return {};
}

// Without the number of runs, which may depend on the workloads.
Result<sim::Campaign> CampaignOf(const SimArguments& arguments) {
  GROWLER_RETURN_IF_ERROR(CheckCombination(arguments));
  sim::Campaign campaign{
      .workloads = arguments.workloads,
      .scenario = arguments.scenario,
      .max_actors = arguments.max_actors,
      .mutant = arguments.mutant,
      .protocol =
          arguments.protocol == "growler" ? sim::Protocol::kGrowler : sim::Protocol::kIcebergJava,
      .store = arguments.store == "rocksdb" ? sim::Store::kRocksDb : sim::Store::kMemory};
  sim::SearchOptions& search = campaign.search;
  if (arguments.strategy == "pct") search.strategy = sim::Strategy::kPct;
  search.first_seed = arguments.seed.value_or(1);
  search.jobs = arguments.jobs.value_or(std::max(1U, std::thread::hardware_concurrency()));
  search.open_ended =
      !arguments.exhaustive() && arguments.seconds && !arguments.runs && !arguments.steps;
  search.keep_going = arguments.keep_going;
  search.keep_first_runs = arguments.steps;
  // Shards split an exhaustive search by scenario, and a lake workload has one.
  const bool splits = !arguments.exhaustive() || !(IsOfLakeAlone(arguments) || arguments.scenario);
  search.advice.stopped = fmt::format(
      "--time or a signal stopped the search. Give it more time{}, or lower {}.",
      splits ? ", split it with --shard" : "", arguments.exhaustive() ? "--max-faults" : "--runs");
  search.advice.out_of_runs =
      "--runs stopped the search of some scenarios. Raise it, or lower --max-faults.";
  search.advice.sample = "Sample with --strategy random.";
  if (arguments.exhaustive()) {
    search.strategy = sim::Strategy::kExhaustive;
    const bool is_of_catalog = arguments.workloads.empty() && !IsOfLakeAlone(arguments);
    if (is_of_catalog && !campaign.max_actors) campaign.max_actors = 2;
  }
  GROWLER_ASSIGN_OR_RETURN(search.plan.faults, sim::ParseFaults(arguments.faults));
  if (!search.plan.faults.empty())
    search.plan.max_faults = arguments.max_faults.value_or(arguments.exhaustive() ? 1 : 2);
  GROWLER_ASSIGN_OR_RETURN(search.shard, sim::ParseShard(arguments.shard));
  return campaign;
}

std::uint64_t RunsOf(const SimArguments& arguments, std::size_t workloads) {
  if (arguments.runs) return *arguments.runs;
  if (arguments.steps) return workloads;
  if (arguments.exhaustive() || arguments.seconds) return kMaxCount;
  return IsOfLakeAlone(arguments) ? kDefaultRunsOfALakeWorkload * workloads : kDefaultRuns;
}

// A signal waits for the runs under way, so that temporary directories are removed.
Result<sim::SearchResult> SearchUntilStopped(std::span<const sim::Workload> workloads,
                                             const sim::SearchOptions& options,
                                             const SimArguments& arguments) {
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
    callbacks.checked = [&histories](const sim::Workload& workload, const sim::RunResult& run) {
      histories << HistoryOf(workload, run);
    };
  }
  CatchInterrupts(SecondSignal::kIsCaught);
  Result<sim::SearchResult> result = Search(workloads, options, callbacks);
  if (histories.is_open() && !histories.flush()) return CannotWrite(arguments.histories);
  return result;
}

Status SaveRuns(const sim::SearchReport& report, const SimArguments& arguments, double seconds) {
  const std::span<const sim::Finding> shown =
      report.findings.empty() ? report.samples : report.findings;
  if (!shown.empty()) {
    GROWLER_RETURN_IF_ERROR(arguments.files.Save(shown.front()));
  } else if (!arguments.files.trace.empty() || !arguments.files.report.empty()) {
    fmt::print(stderr, "no violation, so nothing was saved; --steps saves a clean run\n");
  }
  if (arguments.junit.empty()) return {};
  const std::string name = arguments.workloads.empty()
                               ? "all workloads"
                               : fmt::to_string(fmt::join(arguments.workloads, " "));
  const std::string text = report.findings.empty() ? report.Conclusion() : report.Text();
  return WriteFile(arguments.junit,
                   sim::JunitCase{"sim", name, report.result.kind(), text, seconds}.Xml());
}

Result<ExitStatus> Simulate(const SimArguments& arguments) {
  GROWLER_ASSIGN_OR_RETURN(sim::Campaign campaign, CampaignOf(arguments));
  GROWLER_RETURN_IF_ERROR(
      CheckOutputPaths({arguments.files.trace, arguments.files.report, arguments.junit}));
  const Clock::time_point start = Clock::now();
  GROWLER_ASSIGN_OR_RETURN(const std::vector<sim::Workload> workloads, WorkloadsOf(campaign));
  campaign.search.runs = RunsOf(arguments, workloads.size());
  GROWLER_ASSIGN_OR_RETURN(const sim::SearchResult result,
                           SearchUntilStopped(workloads, campaign.search, arguments));
  if (result.total.runs == 0 && !result.stopped)
    return BadUsage("--shard or --max-actors leaves nothing to run");
  GROWLER_ASSIGN_OR_RETURN(const std::vector<sim::Finding> findings, Explain(result.violations));
  std::vector<sim::Finding> samples;
  for (const sim::Recording& sample : result.samples) {
    GROWLER_ASSIGN_OR_RETURN(samples.emplace_back(), Present(sample));
  }
  const double elapsed = Seconds(Clock::now() - start).count();

  sim::SearchReport report{workloads, campaign.search, result, findings, samples};
  if (campaign.max_actors)
    report.scope = " of up to " + sim::Counted(*campaign.max_actors, "actor");
  fmt::print("{}", arguments.json ? report.Json() : report.Text());
  std::fflush(stdout);
  fmt::print(stderr, "{} in {:.2f} s, {:.0f} a second\n", sim::Counted(result.total.runs, "run"),
             elapsed, static_cast<double>(result.total.runs) / elapsed);
  GROWLER_RETURN_IF_ERROR(SaveRuns(report, arguments, elapsed));
  if (!findings.empty()) return ExitStatus::kFailure;
  return result.gaps.empty() ? ExitStatus::kSuccess : ExitStatus::kInconclusive;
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
      root.Subcommand("sim", "Race the catalog and lake tables in a deterministic simulator",
                      "growler sim --strategy exhaustive --mutant self-conflict --report run.html");
  sim.Texts("WORKLOAD", "", arguments->workloads, "Run only these workloads")
      .OneOf(sim::WorkloadNames());
  sim.Number("--scenario", arguments->scenario, 1, kMaxCount,
             "Run only this scenario of the workload");
  sim.Text("--mutant", "NAME", arguments->mutant, "Break the catalog or the lake in this way")
      .OneOf(sim::MutantNames());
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
           "Write the history of each run of the catalog as a line of JSON");
  DeclareJunit(sim, arguments->junit);
  sim.Flag("--list", arguments->list, "Name the workloads, faults and mutants");
  sim.Flag("--json", arguments->json, "Print one JSON object");
  sim.Note("The exit status is 1 for a violation, and 3 for a search that was cut short.");
  sim.OnRun([arguments] {
    if (arguments->list) {
      fmt::print("{}", arguments->json ? sim::JsonListing() : sim::TextListing());
      return ExitStatus::kSuccess;
    }
    const Result<ExitStatus> status = Simulate(*arguments);
    RaiseIfInterrupted();  // Half a campaign must not pass for a whole one.
    return status ? *status : Report(status.error());
  });
}

}  // namespace growler::cli

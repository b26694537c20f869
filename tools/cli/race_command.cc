// `growler race`.
#include "tools/cli/race_command.h"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <memory>

#include <unistd.h>

#include "core/base/check.h"
#include "core/base/text.h"
#include "core/codec/shell_word.h"
#include "sim/search/report.h"
#include "store/os/descriptors.h"
#include "store/os/interrupt.h"
#include "tools/cli/commands.h"
#include "tools/race/race.h"
#include "tools/race/scenario/scenario_file.h"

namespace growler::cli {
namespace {

using race::Verdict;

struct RaceArguments {
  std::string file;
  race::Scenario given;
  std::vector<std::string> actors;
  std::vector<std::string> starts;
  RunFiles files;
  std::string junit;
  bool json = false;
};

// A signal ends the programs first, and then this process, so that half a search never passes.
Verdict UntilSignalled(const std::function<Verdict()>& work) {
  std::signal(SIGCHLD, SIG_DFL);  // If a parent left it ignored, no exit status could be had.
  CatchInterrupts(SecondSignal::kIsCaught);
  Verdict verdict = work();
  if (isatty(STDERR_FILENO) != 0) std::fputs("\r\x1b[K", stderr);
  if (!IsInterrupted()) return verdict;
  std::fputs("growler: interrupted\n", stderr);
  RaiseIfInterrupted();
  return verdict;
}

Result<race::Scenario> ReadScenario(const std::string& path) {
  const Result<std::string> text = ReadStartOfFile(path, race::kMaxScenarioBytes + 1);
  Result<race::Scenario> scenario = text ? race::ParseScenario(*text) : Failure(text.error());
  if (!scenario) return Fail(ErrorCode::kInvalidArgument, "{}: {}", path, scenario.error().message);
  scenario->directory = std::filesystem::absolute(path).parent_path().lexically_normal();
  return scenario;
}

Status AddStart(const std::string& text, race::Scenario& scenario) {
  const std::size_t colon = text.find(':');
  for (std::size_t i = 0; colon != std::string::npos && i < scenario.actors.size(); ++i) {
    race::Program& actor = scenario.actors[i];
    if (text.substr(0, colon) != (actor.name.empty() ? race::DefaultNameOf(i) : actor.name))
      continue;
    actor.after.push_back(text.substr(colon + 1));
    return {};
  }
  return Fail(ErrorCode::kInvalidArgument,
              "--after: {:?} is not two actors' names, as in bob:alice", text);
}

// Options take the place of the file's keys.
Result<race::Scenario> ScenarioOf(const RaceArguments& arguments) {
  race::Scenario scenario{.directory = std::filesystem::current_path()};
  if (!arguments.file.empty()) {
    GROWLER_ASSIGN_OR_RETURN(scenario, ReadScenario(arguments.file));
  }
  const race::Scenario& given = arguments.given;
  for (const auto text :
       {&race::Scenario::setup, &race::Scenario::faults, &race::Scenario::strategy,
        &race::Scenario::shard, &race::Scenario::clock}) {
    if (!(given.*text).empty()) scenario.*text = given.*text;
  }
  if (given.faults == "none") scenario.max_faults.reset();
  for (const race::NumberSetting& setting : race::NumberSettings()) {
    if (given.*setting.member) scenario.*setting.member = given.*setting.member;
  }
  if (given.has_check()) scenario.check = given.check;
  scenario.long_lived |= given.long_lived;
  scenario.all_orders |= given.all_orders;
  scenario.may_fail |= given.may_fail;
  scenario.keep_going |= given.keep_going;
  if (!given.masks.empty()) scenario.masks = given.masks;
  if (!arguments.actors.empty()) scenario.actors.clear();
  for (const std::string& command : arguments.actors)
    scenario.actors.push_back({.command = command});
  for (const std::string& start : arguments.starts)
    GROWLER_RETURN_IF_ERROR(AddStart(start, scenario));
  return Complete(std::move(scenario));
}

// A violation took long to find, so it is kept even if nobody asked. The second goes to
// NAME-2.trace.
Status SaveViolations(Verdict& verdict, RunFiles first, std::vector<race::SavedFinding>& saved) {
  if (verdict.findings.empty()) return {};
  if (first.trace.empty()) {
    std::string folder = std::filesystem::temp_directory_path() / "growler-race-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) return CannotWrite(folder);
    first.trace = folder + "/race.trace";
    if (first.report.empty()) first.report = folder + "/race.html";
  }
  const auto numbered = [&saved](const std::filesystem::path& path) -> std::string {
    if (saved.empty() || path.empty()) return path;
    return path.parent_path() / fmt::format("{}-{}{}", path.stem().native(), saved.size() + 1,
                                            path.extension().native());
  };
  for (sim::Finding& finding : verdict.findings) {
    const RunFiles files{numbered(first.trace), numbered(first.report)};
    finding.timeline.notes.push_back("Run again: growler replay " +
                                     EscapeControls(ForShell(files.trace)));
    GROWLER_RETURN_IF_ERROR(files.Save(finding));
    saved.push_back({files.trace, files.report});
  }
  return {};
}

ExitStatus Announce(const Verdict& verdict, const std::vector<race::SavedFinding>& saved,
                    bool json) {
  if (json) {
    fmt::print("{}", JsonReport(verdict, saved));
  } else if (verdict.kind != Verdict::Kind::kError) {
    fmt::print("{}", TextReport(verdict));
  }
  std::fflush(stdout);
  if (verdict.kind == Verdict::Kind::kError)
    return Report({ErrorCode::kInvalidArgument, verdict.summary.front()});
  if (verdict.kind == Verdict::Kind::kInconclusive) return ExitStatus::kInconclusive;
  return verdict.kind == Verdict::Kind::kViolation ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

void PrintTimes(const Verdict& verdict) {
  fmt::print(stderr, "{} in {:.2f} s", sim::Counted(verdict.schedules, "schedule"),
             verdict.seconds);
  if (verdict.search_seconds > 0) {
    fmt::print(stderr,
               "; the search ran {:.1f} a second, and Growler's own share of it was {:.1f}%",
               static_cast<double>(verdict.schedules) / verdict.search_seconds,
               100 * verdict.own_seconds / verdict.search_seconds);
  }
  std::fputc('\n', stderr);
}

// In full, since a trace may come from anyone.
void ShowCommands(const race::Scenario& scenario) {
  fmt::print(stderr, "Running in {}:\n", EscapeControls(scenario.directory));
  const auto show = [](std::string_view name, const std::string& command) {
    if (!command.empty()) fmt::print(stderr, "  {}: {}\n", name, EscapeControls(command));
  };
  show("the set-up", scenario.setup);
  for (const race::Program& actor : scenario.actors) show(actor.name, actor.command);
  show(scenario.check.name, scenario.check.command);
}

ExitStatus RunRace(const RaceArguments& arguments) {
  const Result<race::Scenario> scenario = ScenarioOf(arguments);
  if (!scenario) return Report(scenario.error());
  if (const Status usable = CheckOutputPaths(
          {arguments.files.trace, arguments.files.report, arguments.junit}, arguments.file);
      !usable) {
    return Report(usable.error());
  }
  RaiseDescriptorLimit();
  const race::Listener listener{
      .notice = [](const std::string& text) { fmt::print(stderr, "growler: {}\n", text); },
      .progress =
          [visible = isatty(STDERR_FILENO) != 0](std::uint64_t schedules) {
            if (visible) fmt::print(stderr, "\r{}", sim::Counted(schedules, "schedule"));
          }};
  Verdict verdict = UntilSignalled([&] { return Race(*scenario, listener); });
  std::vector<race::SavedFinding> paths;
  const Status saved = SaveViolations(verdict, arguments.files, paths);
  const ExitStatus status = Announce(verdict, paths, arguments.json);
  if (verdict.schedules > 0) PrintTimes(verdict);
  if (!arguments.junit.empty()) {
    const std::string& name =
        arguments.file.empty() ? scenario->actors.front().command : arguments.file;
    const sim::JunitCase junit{"race", EscapeControls(name), verdict.kind, TextReport(verdict),
                               verdict.seconds};
    if (const Status written = WriteFile(arguments.junit, junit.Xml()); !written)
      return Report(written.error());
  }
  return saved ? status : Report(saved.error());
}

}  // namespace

ExitStatus ReplayPrograms(const race::Trace& trace, const RunFiles& files, bool json) {
  ShowCommands(trace.scenario);
  const Verdict verdict = UntilSignalled([&] { return Replay(trace); });
  const bool ran = !verdict.findings.empty();
  const Status saved = ran ? files.Save(verdict.findings.front()) : Status();
  const ExitStatus status = Announce(verdict, {{"", ran ? files.report : ""}}, json);
  return saved ? status : Report(saved.error());
}

void DeclareRace(Command& root) {
  const auto arguments = std::make_shared<RaceArguments>();
  race::Scenario& given = arguments->given;
  Command command = root.Subcommand("race", "Find races in your own programs, in any language",
                                    "growler race --setup ./tables.sh --actor 'python add.py' "
                                    "--actor 'python add.py' --faults all");
  command.Text("FILE", "", arguments->file, "A scenario in YAML, with the keys of these options");
  command.Text("--setup", "COMMAND", given.setup, "Run once, to make the tables and files");
  command.Texts("--actor", "COMMAND", arguments->actors,
                "A program to race; they are called alice, bob, carol and so on");
  command.Text("--check", "COMMAND", given.check.command,
               "Exits with 0 if the state is good (default: compare with the serial orders)");
  command.Texts("--after", "B:A", arguments->starts, "Start actor B once A has ended");
  command.Text("--faults", "LIST", given.faults, "none (default), all, or names between commas");
  command.Text("--strategy", "NAME", given.strategy, "exhaustive (default), random or pct")
      .OneOf({"exhaustive", "random", "pct"});
  for (const auto& [name, member, min, max, help] : race::NumberSettings())
    command.Number(std::string("--") + name, given.*member, min, max, help);
  command
      .Text("--clock", "NAME", given.clock,
            "virtual (default), or real to leave the programs untraced")
      .OneOf({"virtual", "real"});
  command.Text("--shard", "I/N", given.shard, "Do only part I of N of the search");
  command.Flag("--keep-going", given.keep_going,
               "Go on after a violation, and show one of each kind");
  command.Texts("--mask", "REGEX", given.masks, "Treat what this matches as a random id");
  command.Flag("--long-lived", given.long_lived,
               "The actors and the check stay running, and do a round for each line of input");
  command.Flag("--may-fail", given.may_fail,
               "Without a check: an actor may lose a race by failing, if it leaves no trace");
  command.Flag("--all-orders", given.all_orders,
               "Skip no order, for actors that also interact outside Growler and the warehouse");
  command.Text("--trace", "FILE", arguments->files.trace,
               "Save a violation there, and not in a temporary folder");
  DeclareReport(command, arguments->files);
  DeclareJunit(command, arguments->junit);
  command.Flag("--json", arguments->json, "Print one JSON object");
  command.Note(
      "Commands are shell lines. Each finds its own endpoint in $AWS_ENDPOINT_URL.\n"
      "The exit status is 1 for a violation, 2 if the programs could not be tested, and 3 if the\n"
      "search was inconclusive.\n"
      "`growler sim --list` names the faults.");
  command.OnRun([arguments] { return RunRace(*arguments); });
}

}  // namespace growler::cli

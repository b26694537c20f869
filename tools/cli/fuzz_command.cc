// `growler fuzz`.
#include <cstdio>
#include <limits>
#include <memory>

#include <fmt/core.h>

#include "store/os/interrupt.h"
#include "tools/cli/commands.h"
#include "tools/cli/printing.h"
#include "tools/cli/progress_bar.h"
#include "tools/diff/comparison.h"

namespace growler::cli {
namespace {

struct FuzzArguments {
  diff::Settings settings;
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> runs;
  std::optional<std::uint64_t> steps;
  std::optional<std::uint64_t> shrink;
  std::optional<std::uint64_t> settle;
  std::vector<std::string> skipped;
};

diff::Settings SettingsOf(const FuzzArguments& arguments) {
  diff::Settings settings = arguments.settings;
  settings.seed = arguments.seed.value_or(settings.seed);
  settings.runs = arguments.runs.value_or(settings.runs);
  settings.steps = arguments.steps.value_or(settings.steps);
  settings.shrink_attempts = arguments.shrink.value_or(settings.shrink_attempts);
  if (arguments.settle) settings.settle = Duration(*arguments.settle);
  settings.skipped.insert(arguments.skipped.begin(), arguments.skipped.end());
  return settings;
}

// A signal only ends the comparison, which then removes its tables. A second one ends the process.
diff::Verdict CompareUntilInterrupted(const diff::Settings& settings) {
  CatchInterrupts();
  ProgressBar bar;
  return CompareWithEndpoint(settings, SystemEnv(),
                             {.interrupted = IsInterrupted,
                              .show_progress = [&bar](double fraction) { bar.Show(fraction); }});
}

ExitStatus RunFuzz(const FuzzArguments& arguments) {
  const diff::Verdict verdict = CompareUntilInterrupted(SettingsOf(arguments));
  std::fputs(EscapeAllButLayout(verdict.report).c_str(), stdout);
  std::fflush(stdout);
  ExitStatus status = verdict.agreed ? ExitStatus::kSuccess : ExitStatus::kFailure;
  for (const Error& failure : verdict.failures) status = Report(failure);
  return status;
}

}  // namespace

void DeclareFuzz(Command& root) {
  constexpr std::uint64_t kMost = 1'000'000;
  constexpr std::uint64_t kMostSteps = 10'000;
  const auto arguments = std::make_shared<FuzzArguments>();
  diff::Settings& settings = arguments->settings;
  const auto help = [](const char* text, auto usual) {
    return fmt::format("{} (default {})", text, usual);
  };
  Command command =
      root.Subcommand("fuzz", "Find requests on which another DynamoDB and Growler disagree",
                      "growler fuzz --endpoint http://127.0.0.1:4567 --keep-going --skip legacy");
  command.Text("--endpoint", "URL", settings.endpoint, "The other DynamoDB").Required();
  command.Text("--token", "TEXT", settings.token,
               "The secret key to sign with (default: $GROWLER_TOKEN, or a dummy)");
  command.Number("--seed", arguments->seed, 0, std::numeric_limits<std::uint64_t>::max(),
                 help("Of the first run; each further run takes the next", settings.seed));
  command.Number("--runs", arguments->runs, 1, kMost,
                 help("Sequences, each on new tables", settings.runs));
  command.Number("--steps", arguments->steps, 1, kMostSteps,
                 help("Requests in each sequence", settings.steps));
  command
      .Texts("--skip", "NAME", arguments->skipped,
             "Leave out an operation, or a kind of request; may be repeated")
      .OneOf(diff::Skippable());
  command.Flag("--keep-going", settings.keep_going,
               "Go on after a disagreement, and list one of each kind");
  command.Flag("--messages", settings.messages, "Compare the messages of errors too");
  command.Number("--shrink", arguments->shrink, 0, kMost,
                 help("Most replays to shorten one disagreement", settings.shrink_attempts));
  command.Number(
      "--settle", arguments->settle, 0, kMost,
      help("Milliseconds that a global secondary index may lag", settings.settle.count()));
  command.Flag("--json", settings.json, "Print the outcome as one JSON object");
  command.Note(
      "Kinds of request: edge-values, edge-expressions, invalid, legacy, wide-keys.\n"
      "It never uses your AWS credentials, and touches only tables that it creates and removes.");
  command.OnRun([arguments] { return RunFuzz(*arguments); });
}

}  // namespace growler::cli

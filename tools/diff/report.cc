#include "tools/diff/report.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/codec/shell_word.h"

namespace growler::diff {
namespace {

std::string CountOf(std::uint64_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string CommandFor(const Settings& settings, const Finding& finding) {
  const Settings usual;
  std::string command = fmt::format("growler fuzz --endpoint {} --seed {} --runs 1 --steps {}",
                                    ForShell(settings.endpoint), finding.seed, finding.steps);
  for (const std::string& skipped : settings.skipped) command += " --skip " + skipped;
  if (settings.shrink_attempts != usual.shrink_attempts)
    command += fmt::format(" --shrink {}", settings.shrink_attempts);
  if (settings.settle != usual.settle)
    command += fmt::format(" --settle {}", settings.settle.count());
  if (settings.messages) command += " --messages";
  return settings.keep_going ? command + " --keep-going" : command;
}

std::vector<Call> CallsOf(const Example& example) {
  std::vector<Call> calls = example.calls;
  if (example.disagreement.inspection) calls.push_back(*example.disagreement.inspection);
  return calls;
}

struct Wording {
  const char* name;
  const char* sentence;
};

Wording WordingOf(Shrinking shrinking) {
  if (shrinking == Shrinking::kLocalMinimum) {
    return {"local minimum",
            "This is a local minimum: no request, and no part of one, can be left out."};
  }
  if (shrinking == Shrinking::kUnrepeatable)
    return {"unrepeatable", "The two agreed when these requests were sent again."};
  return {"unfinished", "Shrinking did not finish, so there may be a shorter sequence (--shrink)."};
}

std::string AnswerText(const Reply& reply) {
  return (reply.error.starts_with("HTTP") ? EscapeControls(reply.error) + " " : "") +
         Dump(reply.body);
}

Json AnswerJson(const Reply& reply) {
  return Json::object(
      {{"error", reply.error.empty() ? Json() : Json(reply.error)}, {"body", reply.body}});
}

std::string FindingText(const Settings& settings, const Finding& finding) {
  const Disagreement& disagreement = finding.example.disagreement;
  const std::vector<Call> calls = CallsOf(finding.example);
  std::string text = EscapeControls(disagreement.difference.summary);
  if (finding.times > 1) text += fmt::format(" (met {} times)", finding.times);
  text += "\n\n";
  for (const Call& call : calls) text += fmt::format("  {} {}\n", call.operation, Dump(call.body));
  text += fmt::format("\n  Growler:  {}\n  Endpoint: {}\n\n", AnswerText(disagreement.ours),
                      AnswerText(disagreement.theirs));
  if (calls.back().body.contains("Limit") || calls.back().body.contains("TotalSegments"))
    text += "  The answers join all pages and segments.\n";
  return text + fmt::format("  {}\n  Repeat: {}\n\n", WordingOf(finding.example.shrinking).sentence,
                            CommandFor(settings, finding));
}

}  // namespace

std::string TextReport(const Settings& settings, const Stats& stats) {
  std::string text;
  int number = 0;
  for (const Finding& finding : stats.findings)
    text += fmt::format("Disagreement {}: {}", ++number, FindingText(settings, finding));
  for (const std::string& operation : stats.lacking)
    text += fmt::format("The endpoint lacks {}, which was left out.\n", operation);
  if (stats.findings.empty() && !stats.failures.empty()) return text;
  return text + fmt::format("{} in {} of {}, from seed {}\n",
                            number == 0 ? "No disagreement"
                                        : CountOf(stats.findings.size(), "disagreement"),
                            CountOf(stats.requests, "request"), CountOf(stats.runs, "run"),
                            settings.seed);
}

std::string JsonReport(const Settings& settings, const Stats& stats) {
  Json report = Json::object({{"endpoint", settings.endpoint},
                              {"seed", settings.seed},
                              {"runs", stats.runs},
                              {"requests", stats.requests},
                              {"lacking", stats.lacking},
                              {"disagreements", Json::array()},
                              {"errors", Json::array()}});
  for (const Error& failure : stats.failures) report["errors"].push_back(failure.message);
  for (const Finding& finding : stats.findings) {
    const Disagreement& disagreement = finding.example.disagreement;
    Json requests = Json::array();
    for (const Call& call : CallsOf(finding.example))
      requests.push_back(Json::object({{"operation", call.operation}, {"body", call.body}}));
    report["disagreements"].push_back(
        Json::object({{"summary", disagreement.difference.summary},
                      {"times", finding.times},
                      {"requests", requests},
                      {"growler", AnswerJson(disagreement.ours)},
                      {"endpoint", AnswerJson(disagreement.theirs)},
                      {"shrinking", WordingOf(finding.example.shrinking).name},
                      {"repeat", CommandFor(settings, finding)}}));
  }
  return Dump(report) + "\n";
}

}  // namespace growler::diff

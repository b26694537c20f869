#include "tools/race/run/steps.h"

#include <algorithm>

#include <fmt/format.h>

#include "sim/report/call_text.h"
#include "tools/race/run/quoting.h"

namespace growler::race {
namespace {

const sim::PendingCall* CallIn(const sim::Log& log, std::size_t step) {
  const auto* logged = std::get_if<sim::LoggedCall>(&log.details.value().steps[step].call);
  return logged != nullptr ? logged->call.get() : nullptr;
}

std::string OutlineOf(const sim::Log& log, std::size_t step) {
  const std::string& actor = log.actors[log.steps[step].actor];
  const sim::PendingCall* call = CallIn(log, step);
  if (call != nullptr) return Printable(fmt::format("{}: {}", actor, call->Outline()));
  const sim::Call& other = log.details.value().steps[step].call;
  if (std::holds_alternative<sim::StartCall>(other)) return actor + " starts";
  if (std::holds_alternative<sim::TimersCall>(other)) return actor + " has a timer fire";
  if (std::holds_alternative<sim::SleepCall>(other)) return actor + " wakes";
  const std::vector<sim::Anomaly>& anomalies = log.steps[step].anomalies;
  if (anomalies.empty()) return actor + " deletes what has expired";
  return actor + (anomalies.front() == sim::Anomaly::kCrash ? " dies" : " stalls");
}

std::string RequestOf(const sim::Log& log, std::size_t step, const Normalizer& normalizer) {
  const sim::PendingCall* call = CallIn(log, step);
  if (call == nullptr) return "";
  sim::Vocabulary vocabulary = PlainVocabulary(*log.details);
  vocabulary.number_uuids = false;
  std::string text = log.actors[log.steps[step].actor] + ':';
  sim::CallText call_text(std::move(vocabulary));
  for (const sim::CallLine& line : call->DescribeRequest(call_text)) text += ' ' + line.request;
  return Printable(normalizer.Normalized(text));
}

}  // namespace

std::vector<StepWords> WordsOfSteps(const Run& run, const Normalizer& normalizer) {
  const sim::Log& log = run.log;
  const std::size_t count = log.finished ? log.steps.size() : LastEventfulStep(log) + 1;
  std::vector<StepWords> words;
  words.reserve(count);
  for (std::size_t step = 0; step < count; ++step)
    words.push_back(
        {normalizer.Normalized(OutlineOf(log, step)), RequestOf(log, step, normalizer)});
  return words;
}

std::vector<std::string> OutlinesOf(const sim::Log& log) {
  std::vector<std::string> outlines;
  outlines.reserve(log.steps.size());
  for (std::size_t step = 0; step < log.steps.size(); ++step)
    outlines.push_back(OutlineOf(log, step));
  return outlines;
}

std::vector<std::string> OutlinesOf(const Run& run, const Scenario& scenario, std::size_t actor) {
  const std::string& name = scenario.actors[actor].name;
  std::vector<std::string> outlines;
  for (std::size_t step = 0; step < run.log.steps.size(); ++step) {
    const std::string& sender = run.log.actors[run.log.steps[step].actor];
    const sim::PendingCall* call = CallIn(run.log, step);
    if (call != nullptr && run.log.steps[step].polls == 0 &&
        (sender == name || sender.starts_with(name + " #"))) {
      outlines.push_back(Printable(fmt::format("{}: {}", name, call->Outline())));
    }
  }
  if (const std::optional<ExitInfo>& exit_info = run.results[actor].exit_info)
    outlines.push_back(fmt::format("{} exits with {}", name, exit_info->status));
  return outlines;
}

}  // namespace growler::race

#include "tools/race/run/steps.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/engine/planning/access.h"
#include "sim/report/call_text.h"
#include "sim/search/shrink.h"
#include "tools/race/run/quoting.h"

namespace growler::race {
namespace {

const sim::DynamoCall* CallIn(const sim::Log& log, std::size_t step) {
  return std::get_if<sim::DynamoCall>(&log.details.value().steps[step].call);
}

std::string OutlineOf(const sim::Log& log, std::size_t step) {
  const std::string& actor = log.actors[log.steps[step].actor];
  const sim::DynamoCall* call = CallIn(log, step);
  if (call == nullptr) return actor + (log.steps[step].anomalies.empty() ? " starts" : " dies");
  const engine::Access access = engine::AccessOf(call->request);
  const std::set<std::string_view> tables(access.tables.begin(), access.tables.end());
  const std::optional<ErrorCode>& error = log.steps[step].error;
  return Printable(fmt::format("{}: {} {}{}", actor, OperationOf(call->request),
                               fmt::join(tables, ", "),
                               error ? fmt::format(" -> {}", NameOf(*error)) : ""));
}

std::string RequestOf(const sim::Log& log, std::size_t step, const Normalizer& normalizer) {
  const sim::DynamoCall* call = CallIn(log, step);
  if (call == nullptr) return "";
  sim::Vocabulary vocabulary = PlainVocabulary(*log.details);
  vocabulary.number_uuids = false;
  std::string text = log.actors[log.steps[step].actor] + ':';
  const sim::DynamoCall unanswered{call->request, std::nullopt, sim::DynamoCall::Phase::kSent};
  for (const sim::CallLine& result : sim::CallText(std::move(vocabulary)).Describe(unanswered))
    text += ' ' + result.request;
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

std::optional<std::string> PartingOf(const Run& earlier, const Run& later) {
  const std::vector<sim::Schedule> ours = sim::StepsOf(earlier.schedule);
  const std::vector<sim::Schedule> theirs = sim::StepsOf(later.schedule);
  for (std::size_t step = 0; step < std::min(ours.size(), theirs.size()); ++step) {
    if (ours[step] != theirs[step]) break;
    const std::string then = OutlineOf(earlier.log, step);
    const std::string now = OutlineOf(later.log, step);
    if (then != now)
      return fmt::format("Step {} was \"{}\", and then \"{}\".", step + 1, then, now);
  }
  return std::nullopt;
}

}  // namespace growler::race

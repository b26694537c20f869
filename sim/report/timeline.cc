#include "sim/report/timeline.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

namespace growler::sim {
namespace {

constexpr std::size_t kStepsShownOfAWait = 8;
constexpr std::size_t kMaxStepsOfAnEndlessRun = 200;

std::vector<Timeline::Row> RowsOf(const std::vector<DetailedLog::Row>& rows, CallText& text) {
  std::vector<Timeline::Row> shown;
  shown.reserve(rows.size());
  for (const DetailedLog::Row& row : rows) {
    shown.push_back({text.Name(row.table, row.item), {}, row.expired});
    if (!row.deleted) shown.back().contents = text.Show(row.item);
  }
  return shown;
}

// "It takes 2 actors, 9 steps and 1 fault: lost-reply in step 4."
std::string SizeOf(const Log& log) {
  std::set<std::string_view> senders;
  std::vector<std::string> faults;
  for (std::size_t i = 0; i < log.steps.size(); ++i) {
    const auto* call = std::get_if<LoggedCall>(&log.details.value().steps[i].call);
    const bool only_expires = call == nullptr && !log.details->steps[i].changes.empty() &&
                              log.details->steps[i].changes.back().expired;
    if (call == nullptr ? !only_expires : call->phase == PendingCall::Phase::kSent) {
      senders.insert(log.actors[log.steps[i].actor]);
    }
    for (const Anomaly anomaly : log.steps[i].anomalies) {
      faults.push_back(fmt::format("{} in step {}", NameOf(FaultOf(anomaly)), i + 1));
    }
  }
  const std::string actors = Counted(senders.size(), "actor");
  if (faults.empty()) return fmt::format("It takes {} and no fault.", actors);
  return fmt::format("It takes {} and {}: {}.", actors, Counted(faults.size(), "fault"),
                     fmt::join(faults, ", "));
}

std::string RowText(const Timeline::Row& row) {
  return row.contents ? fmt::format("{} is now {}", row.name, *row.contents)
                      : row.name + " is now gone";
}

std::string StepsText(const Timeline& timeline) {
  std::size_t actor_width = 0;
  for (const std::string& actor : timeline.actors)
    actor_width = std::max(actor_width, actor.size());
  std::string text;
  for (std::size_t i = 0; i < timeline.entries.size(); ++i) {
    const Timeline::Entry& entry = timeline.entries[i];
    if (entry.folded) continue;
    if (!entry.interval.empty()) text += fmt::format("      ({})\n", entry.interval);
    std::string margin = fmt::format("{}{:3}  {:{}}  ", timeline.marked == i ? '>' : ' ', i + 1,
                                     timeline.actors[entry.actor], actor_width);
    for (const std::string& line : LinesOf(entry)) {
      text += margin + line + '\n';
      margin.assign(margin.size(), ' ');
    }
  }
  if (timeline.steps_left_out == 0) return text;
  return text + fmt::format("      and {}\n", Counted(timeline.steps_left_out, "more step"));
}

}  // namespace

Timeline TimelineOf(const Log& log, const std::optional<Violation>& violation,
                    Vocabulary vocabulary, const OperationWords& words) {
  const DetailedLog& details = log.details.value();
  CallText text(std::move(vocabulary));
  Timeline timeline{
      .title = "A clean run", .actors = log.actors, .before = RowsOf(details.before, text)};
  if (violation) {
    const std::string& claim = violation->check;
    const bool is_sentence = claim != kProgressCheck && claim.find(' ') != std::string::npos;
    timeline.title = fmt::format("Violation: expected {}{}", is_sentence ? "that " : "", claim);
    timeline.explanation = violation->explanation;
    timeline.explanation.push_back(SizeOf(log));
    timeline.marked = violation->step;
  }
  std::size_t shown = log.steps.size();
  if (!log.finished) {
    shown =
        std::min({shown, LastEventfulStep(log) + 1 + kStepsShownOfAWait, kMaxStepsOfAnEndlessRun});
    timeline.steps_left_out = log.steps.size() - shown;
  }
  for (std::size_t i = 0; i < shown; ++i) {
    const Step& step = log.steps[i];
    Timeline::Entry entry{.actor = step.actor,
                          .call = text.Describe(details.steps[i].call),
                          .changes = RowsOf(details.steps[i].changes, text)};
    for (const Anomaly anomaly : step.anomalies) entry.faults.push_back(Describe(anomaly));
    if (!step.wrote && std::ranges::count(entry.changes, false, &Timeline::Row::expired) > 0) {
      entry.faults.emplace_back("meanwhile, a transaction under way applies a write");
    }
    if (step.operation) {
      const Span& span = log.operations[*step.operation];
      if (span.begin == i) entry.operation = words.operation(*step.operation);
      if (span.end == i + 1) entry.result = words.result(*step.operation);
    }
    timeline.entries.push_back(std::move(entry));
  }
  return timeline;
}

std::vector<std::string> LinesOf(const Timeline::Entry& entry) {
  std::vector<std::string> lines;
  if (!entry.operation.empty()) lines.push_back(entry.operation + ':');
  for (const Timeline::Row& row : entry.changes) {
    if (row.expired) lines.push_back("  * time to live deletes " + row.name);
  }
  for (const auto& [request, reply] : entry.call) {
    lines.push_back("  " + (reply.empty() ? request : fmt::format("{} -> {}", request, reply)));
  }
  for (const std::string& fault : entry.faults) lines.push_back("  ! " + fault);
  for (const Timeline::Row& row : entry.changes) {
    if (!row.expired) lines.push_back("  * " + RowText(row));
  }
  if (!entry.result.empty()) lines.push_back("=> " + entry.result);
  if (lines.empty()) lines.emplace_back("  ends without a call");
  return lines;
}

std::string ToText(const Timeline& timeline) {
  std::string text = timeline.title + '\n';
  for (const std::string& line : timeline.explanation) text += "  " + line + '\n';
  text += '\n';
  std::string_view margin = "Before: ";
  for (const Timeline::Row& row : timeline.before) {
    text += fmt::format("{:8}{} {}\n", std::exchange(margin, ""), row.name, row.contents.value());
  }
  text += StepsText(timeline);
  if (timeline.notes.empty()) return text;
  return text + fmt::format("\n{}\n", fmt::join(timeline.notes, "\n"));
}

std::string Counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace growler::sim

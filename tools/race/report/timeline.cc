#include "tools/race/report/timeline.h"

#include <algorithm>

#include <fmt/format.h>

#include "sim/search/shrink.h"
#include "tools/race/run/quoting.h"

namespace growler::race {
namespace {

constexpr std::size_t kMostRowsShown = 10;

// An item's name shows its key, so its contents need not.
sim::Vocabulary VocabularyOf(const sim::DetailedLog& details) {
  sim::Vocabulary vocabulary = PlainVocabulary(details);
  vocabulary.number_uuids = false;
  vocabulary.name_attribute = [&details](std::string_view attribute) {
    const auto is_bucket = [](const auto& table) {
      return table.first.starts_with(sim::kBucketScheme);
    };
    const auto is_key_of = [&](const auto& table) {
      return is_bucket(table) || std::ranges::count(table.second, attribute) > 0;
    };
    const auto& tables = details.key_attributes;
    return !std::ranges::all_of(tables, is_bucket) && std::ranges::all_of(tables, is_key_of)
               ? ""
               : attribute;
  };
  vocabulary.name_found_items = true;
  return vocabulary;
}

std::string ResultOf(const std::string& name, const ExitInfo& exit_info) {
  std::string text = fmt::format("{} exits with {}", name, exit_info.status);
  const std::string message = exit_info.status == 0 ? "" : MessageOf(exit_info);
  if (!message.empty()) return text + ": " + message;
  const std::vector<std::string> output = LastLines(exit_info.output, 3);
  return output.empty() ? text : fmt::format("{}, and printed {}", text, fmt::join(output, " / "));
}

void KeepRowsThatMatter(sim::Timeline& timeline) {
  if (timeline.before.size() <= kMostRowsShown) return;
  std::string steps;
  for (const sim::Timeline::Entry& entry : timeline.entries)
    steps += fmt::to_string(fmt::join(LinesOf(entry), "\n"));
  const std::size_t dropped = std::erase_if(timeline.before, [&steps](const auto& row) {
    return steps.find(row.name) == std::string::npos;
  });
  if (dropped == 0) return;
  timeline.notes.push_back(
      fmt::format("Left out of Before: {} that no step names.", sim::Counted(dropped, "item")));
}

std::string SpanText(Duration span) {
  using namespace std::chrono_literals;
  if (span < 1s) return fmt::format("{} ms", span.count());
  const std::chrono::duration<double> seconds = span;
  if (span < 2min) return fmt::format("{:.3g} s", seconds.count());
  return fmt::format("{:.0f} min", seconds.count() / 60);
}

// Shows the time that passes, and only the ends of a long stretch of polls.
void AddIntervals(const Run& run, bool is_traced, sim::Timeline& timeline) {
  constexpr Duration kShortestShown(20);
  constexpr std::size_t kPollsShown = 2;
  const std::vector<sim::Step>& steps = run.log.steps;
  const std::size_t count = timeline.entries.size();
  Time shown_at = run.began;
  std::size_t folded = 0;
  for (std::size_t i = 0; i < count; ++i) {
    sim::Timeline::Entry& entry = timeline.entries[i];
    const bool goes_on =
        i + 2 < count && steps[i + 1].polls > 0 && (folded > 0 || steps[i + 2].polls > 0);
    entry.folded =
        steps[i].polls > kPollsShown && goes_on && entry.result.empty() && timeline.marked != i;
    folded += entry.folded ? 1 : 0;
    if (entry.folded) continue;
    const Duration span = is_traced ? steps[i].at - shown_at : Duration();
    shown_at = std::max(shown_at, steps[i].at);
    std::vector<std::string> parts;
    if (folded > 0) parts.push_back(sim::Counted(std::exchange(folded, 0), "more poll"));
    if (span >= kShortestShown) parts.push_back(SpanText(span) + " later");
    entry.interval = fmt::to_string(fmt::join(parts, ", and "));
  }
}

// At a space, so that no character is cut in two.
void Shorten(std::string& contents) {
  constexpr std::size_t kLongestShown = 120;
  if (contents.size() <= kLongestShown) return;
  contents.resize(contents.find_last_of(" ,{", kLongestShown) + 1);
  contents += "...}";
}

void Reword(sim::Timeline& timeline, const Normalizer& normalizer) {
  Numbering numbering(normalizer);
  const auto reword = [&numbering](std::string& text) { text = Printable(numbering(text)); };
  const auto reword_row = [&reword](sim::Timeline::Row& row) {
    reword(row.name);
    if (row.contents) reword(*row.contents);
    if (row.contents && row.name.starts_with(sim::kBucketScheme)) Shorten(*row.contents);
  };
  std::ranges::for_each(timeline.before, reword_row);
  const auto reword_entry = [&](sim::Timeline::Entry& entry) {
    for (auto& [request, reply] : entry.call) {
      reword(request);
      reword(reply);
    }
    std::ranges::for_each(entry.changes, reword_row);
    reword(entry.result);
  };
  for (sim::Timeline::Entry& entry : timeline.entries) {
    if (!entry.folded) reword_entry(entry);
  }
  std::ranges::for_each(timeline.explanation, reword);
  for (sim::Timeline::Entry& entry : timeline.entries) {
    if (entry.folded) reword_entry(entry);
  }
}

}  // namespace

sim::Timeline TimelineOf(const Run& run, const Scenario& scenario, const Normalizer& normalizer) {
  sim::Timeline timeline = TimelineOf(run.log, run.violation, VocabularyOf(*run.log.details));
  if (run.violation && run.log.steps.empty()) timeline.explanation.pop_back();  // Its size.
  if (run.violation && !run.log.steps.empty()) {
    sim::Log by_actor = run.log;  // And not by slot.
    for (std::string& name : by_actor.actors) name = name.substr(0, name.find(" #"));
    timeline.explanation =
        TimelineOf(by_actor, run.violation, VocabularyOf(*run.log.details)).explanation;
  }
  for (std::size_t actor = 0; actor < run.results.size(); ++actor) {
    const ActorResult& result = run.results[actor];
    const Program& program = scenario.actors[actor];
    timeline.notes.push_back(fmt::format("{} is: {}", program.name, Printable(program.command)));
    if (!result.exit_info || result.killed) continue;
    if (!result.last_step) {
      timeline.notes.push_back(Printable(ResultOf(program.name, *result.exit_info)));
    } else if (*result.last_step < timeline.entries.size()) {
      timeline.entries[*result.last_step].result = ResultOf(program.name, *result.exit_info);
    }
  }
  AddIntervals(run, scenario.is_traced(), timeline);
  KeepRowsThatMatter(timeline);
  Reword(timeline, normalizer);
  if (run.by_oracle) {
    timeline.notes.emplace_back(kOracleNote);
  }
  if (run.violation && !run.trouble && sim::FaultsIn(run.schedule) == 0 &&
      sim::SwitchesIn(run.schedule) < run.log.actors.size()) {
    timeline.notes.emplace_back("It needs no race: the actors ran one after another.");
  }
  for (const auto& [program, what] : run.refusals)
    timeline.notes.push_back(RefusalText(program, what));
  if (run.had_twins) timeline.notes.emplace_back(kTwinsNote);
  std::ranges::move(AssumptionsOf(scenario), std::back_inserter(timeline.notes));
  return timeline;
}

std::string RefusalText(const std::string& program, const std::string& what) {
  return Printable(fmt::format("Growler does not serve {}, and refused it to {}.", what, program));
}

std::vector<std::string> AssumptionsOf(const Scenario& scenario) {
  std::vector<std::string> lines;
  if (scenario.is_traced()) return lines;
  if (scenario.fallback) lines.push_back(FallbackText(scenario));
  for (const Program& actor : scenario.actors) {
    if (actor.settle_milliseconds == 0U) continue;
    lines.push_back(
        fmt::format("It assumes that {}, with a request held and {} ms of quiet, sends no other.",
                    actor.name, actor.settle_milliseconds.value()));
  }
  return lines;
}

std::string FallbackText(const Scenario& scenario) {
  return fmt::format(
      "The programs ran by the real clock, because this system cannot trace them ({}).",
      scenario.fallback.value().cause);
}

}  // namespace growler::race

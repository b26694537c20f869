#include "tools/race/report/timeline.h"

#include <algorithm>

#include <fmt/format.h>

#include "sim/search/shrink.h"
#include "tools/race/run/quoting.h"

namespace growler::race {
namespace {

constexpr std::size_t kMostRowsShown = 10;

// An item's name shows its key, so its contents need not.
sim::Vocabulary VocabularyOf(const sim::Story& story) {
  sim::Vocabulary vocabulary = PlainVocabulary(story);
  vocabulary.number_uuids = false;
  vocabulary.name_attribute = [&story](std::string_view attribute) {
    const auto is_key_of = [attribute](const auto& table) {
      return std::ranges::count(table.second, attribute) > 0;
    };
    const auto& tables = story.key_attributes;
    return !tables.empty() && std::ranges::all_of(tables, is_key_of) ? "" : attribute;
  };
  vocabulary.name_found_items = true;
  return vocabulary;
}

std::string ResultOf(const std::string& name, const Ending& ending) {
  std::string text = fmt::format("{} exits with {}", name, ending.status);
  const std::string message = ending.status == 0 ? "" : MessageOf(ending);
  if (!message.empty()) return text + ": " + message;
  const std::vector<std::string> output = LastLines(ending.output, 3);
  return output.empty() ? text : fmt::format("{}, and printed {}", text, fmt::join(output, " / "));
}

void KeepRowsThatMatter(sim::Timeline& timeline) {
  if (timeline.before.size() <= kMostRowsShown) return;
  std::string steps;
  for (const sim::Timeline::Moment& moment : timeline.moments)
    steps += fmt::to_string(fmt::join(LinesOf(moment), "\n"));
  const std::size_t dropped = std::erase_if(timeline.before, [&steps](const auto& row) {
    return steps.find(row.name) == std::string::npos;
  });
  if (dropped == 0) return;
  timeline.notes.push_back(
      fmt::format("Left out of Before: {} that no step names.", sim::Counted(dropped, "item")));
}

void Reword(sim::Timeline& timeline, const Ids& ids) {
  Numbering numbering(ids);
  const auto reword = [&numbering](std::string& text) { text = Printable(numbering(text)); };
  const auto reword_row = [&reword](sim::Timeline::Row& row) {
    reword(row.name);
    if (row.contents) reword(*row.contents);
  };
  std::ranges::for_each(timeline.before, reword_row);
  for (sim::Timeline::Moment& moment : timeline.moments) {
    for (auto& [request, reply] : moment.call) {
      reword(request);
      reword(reply);
    }
    std::ranges::for_each(moment.changes, reword_row);
    reword(moment.result);
  }
  std::ranges::for_each(timeline.explanation, reword);
}

}  // namespace

sim::Timeline TimelineOf(const Finding& finding, const Scenario& scenario, const Ids& ids) {
  const Run& run = finding.run;
  sim::Timeline timeline = TimelineOf(run.log, finding.violation, VocabularyOf(*run.log.story));
  if (finding.violation && run.log.steps.empty()) timeline.explanation.pop_back();  // Its size.
  if (finding.violation && !run.log.steps.empty()) {
    sim::Log by_actor = run.log;  // And not by lane.
    for (std::string& name : by_actor.actors) name = name.substr(0, name.find(" #"));
    timeline.explanation =
        TimelineOf(by_actor, finding.violation, VocabularyOf(*run.log.story)).explanation;
  }
  for (std::size_t actor = 0; actor < run.parts.size(); ++actor) {
    const Part& part = run.parts[actor];
    const Program& program = scenario.actors[actor];
    timeline.notes.push_back(fmt::format("{} is: {}", program.name, Printable(program.command)));
    if (!part.ending || part.killed) continue;
    if (!part.last_step) {
      timeline.notes.push_back(Printable(ResultOf(program.name, *part.ending)));
    } else if (*part.last_step < timeline.moments.size()) {
      timeline.moments[*part.last_step].result = ResultOf(program.name, *part.ending);
    }
  }
  KeepRowsThatMatter(timeline);
  Reword(timeline, ids);
  if (finding.by_oracle) {
    timeline.notes.emplace_back(
        "This finding rests on the serial oracle. If the difference is only bookkeeping, give a "
        "check.");
  }
  if (finding.violation && !run.trouble && sim::FaultsIn(run.choices) == 0 &&
      sim::SwitchesIn(run.choices) < run.log.actors.size()) {
    timeline.notes.emplace_back("It needs no race: the actors ran one after another.");
  }
  for (const auto& [program, what] : finding.refusals)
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
  for (const Program& actor : scenario.actors) {
    if (actor.settle_milliseconds == 0U) continue;
    lines.push_back(
        fmt::format("It assumes that {}, with a request held and {} ms of quiet, sends no other.",
                    actor.name, actor.settle_milliseconds.value()));
  }
  return lines;
}

}  // namespace growler::race

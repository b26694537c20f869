// A timeline as one HTML table: a row for each step, and a column for each actor.
#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/codec/html.h"
#include "sim/report/timeline.h"

namespace growler::sim {
namespace {

// Beyond this many, only the rows that the run changes are listed.
constexpr std::size_t kMaxRowsListed = 12;

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --ink: #1c2330; --faint: #5b6577; --paper: #fff; --card: #f1f4f9;
  --rule: #d9dee7; --bad: #b3261e; --bad-wash: #fdeceb; --fault: #7a4a00; --fault-wash: #ffefc9;
  --new: #0b6b3a; --lane: #2b5cb8; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ef; --faint: #9ba5b6; --paper: #14181f; --card: #212834; --rule: #333c4b;
    --bad: #ff9088; --bad-wash: #3a1d1c; --fault: #ffd27a; --fault-wash: #40310f; --new: #6fdc9f;
    --lane: #8db2ff; } }
body { margin: 24px; font: 15px/1.45 system-ui, sans-serif; color: var(--ink);
  background: var(--paper); }
h1 { margin: 0 0 6px; font-size: 22px; }
h1.violated { color: var(--bad); }
p { margin: 2px 0; white-space: pre-wrap; overflow-wrap: anywhere; }
footer { color: var(--faint); }
table { width: 100%; margin: 16px 0; border-collapse: collapse; table-layout: fixed; }
thead th { position: sticky; top: 0; background: var(--paper); border-bottom: 2px solid var(--rule); }
th, td { padding: 4px 8px; text-align: left; vertical-align: top; overflow-wrap: anywhere; }
td { border-left: 1px solid var(--rule); }
tbody tr { border-bottom: 1px solid var(--card); scroll-margin-top: 40px; }
th.database { width: 280px; }
.step { width: 80px; color: var(--faint); font-weight: 400; white-space: nowrap; }
.interval { border-left: 0; color: var(--faint); font-style: italic; text-align: center; }
.marked { background: var(--bad-wash); }
.marked .step { color: var(--bad); font-weight: 700; }
.call, .rows { font: 12.5px/1.45 ui-monospace, monospace; }
.call { padding: 3px 8px; background: var(--card); border-left: 3px solid var(--lane);
  border-radius: 3px; white-space: pre-wrap; }
.call div, .rows div { padding-left: 4ch; text-indent: -4ch; }
.reply { display: inline-block; text-indent: 0; }
.reply, .rows { color: var(--faint); }
.operation, .result { font-weight: 600; }
.operation { color: var(--lane); }
.result { margin-top: 3px; }
.fault { margin-top: 3px; padding: 1px 8px; border-radius: 3px; font-size: 13px; color: var(--fault);
  background: var(--fault-wash); }
.changed { color: var(--new); font-weight: 700; }
.changed.deleted { color: var(--bad); }
</style>
)";

std::string Div(std::string_view kind, std::string_view text) {
  return text.empty() ? "" : fmt::format("<div class=\"{}\">{}</div>", kind, EscapeHtml(text));
}

std::string Paragraphs(const std::vector<std::string>& lines) {
  std::string html;
  for (const std::string& line : lines) html += fmt::format("<p>{}</p>\n", EscapeHtml(line));
  return html;
}

std::string Line(std::string_view request, std::string_view reply) {
  std::string html = EscapeHtml(request);
  if (!reply.empty()) {
    html += fmt::format(R"({}<span class="reply">→ {}</span>)", request.empty() ? "" : " ",
                        EscapeHtml(reply));
  }
  return html.empty() ? "" : fmt::format("<div>{}</div>", html);
}

// The reply to a call of several parts comes after them all.
std::string Call(const std::vector<CallLine>& call) {
  if (call.empty()) return "";
  const auto& [request, reply] = call.front();
  std::string parts;
  for (std::size_t i = 1; i < call.size(); ++i) parts += Line(call[i].request, call[i].reply);
  return fmt::format(
      R"(<div class="call">{}</div>)",
      parts.empty() ? Line(request, reply) : Line(request, "") + parts + Line("", reply));
}

std::string Card(const Timeline::Entry& entry) {
  std::string html = Div("operation", entry.operation);
  for (const Timeline::Row& row : entry.changes) {
    if (row.expired) html += Div("fault", "time to live deletes " + row.name);
  }
  html += Call(entry.call);
  for (const std::string& fault : entry.faults) html += Div("fault", fault);
  return html + Div("result", entry.result.empty() ? "" : "⇒ " + entry.result);
}

// The rows of the database, as the steps go by.
class Rows {
 public:
  explicit Rows(const Timeline& timeline) {
    for (const Timeline::Row& row : timeline.before) {
      const auto changes = [&row](const Timeline::Entry& entry) {
        return std::ranges::count(entry.changes, row.name, &Timeline::Row::name) > 0;
      };
      if (timeline.before.size() <= kMaxRowsListed ||
          std::ranges::any_of(timeline.entries, changes)) {
        rows_[row.name] = row.contents;
      }
    }
  }

  std::string Apply(const std::vector<Timeline::Row>& changes) {
    for (const Timeline::Row& row : changes) rows_[row.name] = row.contents;
    std::string html;
    for (const auto& [name, contents] : rows_) {
      const bool changed = std::ranges::count(changes, name, &Timeline::Row::name) > 0;
      if (!changed && !contents) continue;
      html += contents ? Div(changed ? "changed" : "row", fmt::format("{} {}", name, *contents))
                       : Div("changed deleted", name + " deleted");
    }
    return html.empty() ? "no rows" : html;
  }

 private:
  std::map<std::string, std::optional<std::string>> rows_;
};

std::string Table(const Timeline& timeline) {
  constexpr std::size_t kLanePixels = 260;
  constexpr std::size_t kOtherColumnsPixels = 392;
  const std::size_t lanes = timeline.actors.size();
  std::string html = fmt::format(
      R"(<table style="min-width: {}px"><thead><tr><th class="step" scope="col">step</th>)",
      (lanes * kLanePixels) + kOtherColumnsPixels);
  for (const std::string& actor : timeline.actors) {
    html += fmt::format(R"(<th class="lane" scope="col">{}</th>)", EscapeHtml(actor));
  }
  Rows rows(timeline);
  html += fmt::format(
      R"(<th class="database" scope="col">rows after the step</th></tr></thead>
<tbody>
<tr><th class="step" scope="row">before</th><td colspan="{}"></td><td class="rows">{}</td></tr>
)",
      lanes, rows.Apply({}));
  for (std::size_t i = 0; i < timeline.entries.size(); ++i) {
    const Timeline::Entry& entry = timeline.entries[i];
    if (entry.folded) continue;
    if (!entry.interval.empty()) {
      html += fmt::format(R"(<tr><td class="interval" colspan="{}">{}</td></tr>)", lanes + 2,
                          EscapeHtml(entry.interval));
    }
    const bool marked = timeline.marked == i;
    html += fmt::format(R"(<tr id="step-{0}"{1}><th class="step" scope="row">{0}{2}</th>)", i + 1,
                        marked ? R"( class="marked")" : "", marked ? "<br>violation" : "");
    for (ActorId lane = 0; lane < lanes; ++lane) {
      html += fmt::format("<td>{}</td>", lane == entry.actor ? Card(entry) : "");
    }
    html += fmt::format("<td class=\"rows\">{}</td></tr>\n",
                        entry.changes.empty() ? "unchanged" : rows.Apply(entry.changes));
  }
  html += "</tbody></table>\n";
  if (timeline.steps_left_out == 0) return html;
  return html + Paragraphs({fmt::format("And {}.", Counted(timeline.steps_left_out, "more step"))});
}

}  // namespace

std::string ToPage(const Timeline& timeline) {
  return fmt::format(
      "{0}<title>{1}</title>\n<h1{2}>{1}</h1>\n{3}{4}<footer>\n{5}</footer>\n</html>\n", kHead,
      EscapeHtml(timeline.title), timeline.explanation.empty() ? "" : R"( class="violated")",
      Paragraphs(timeline.explanation), Table(timeline), Paragraphs(timeline.notes));
}

}  // namespace growler::sim

// The report as one HTML page, with its charts in SVG and no script.
#include <algorithm>

#include "core/base/text.h"
#include "core/codec/html.h"
#include "tools/discovery/report.h"

namespace growler::discovery {
namespace {

// A page with more would be slow to open, and no easier to read.
constexpr std::size_t kMaxCharts = 48;
constexpr std::size_t kMaxChartSteps = 300;

constexpr std::string_view kPageHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Lake report</title>
<style>
:root { color-scheme: light dark; --line: #3b74d9; --rule: #8884; --faint: #767e8c; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem; }
h1 { margin: 0; } h2 { margin: 2rem 0 .6rem; font-size: 1.15rem; }
small, .note, dt, th { color: var(--faint); font-weight: normal; }
dl { display: flex; flex-wrap: wrap; gap: .8rem 3rem; margin: 1.4rem 0; }
dd { margin: 0; font-size: 1.7rem; font-weight: 600; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: .4rem .6rem; text-align: right; white-space: nowrap; border-bottom: 1px solid var(--rule); }
tr > :nth-child(-n+2) { text-align: left; }
td:first-child { white-space: normal; overflow-wrap: anywhere; min-width: 12rem; }
td small { display: block; } td .warning { color: #c2620a; }
.bar { height: 4px; min-width: 1px; margin: 2px 0 0 auto; background: var(--line); }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(17rem, 1fr)); gap: 1rem; }
figure { margin: 0; padding: .7rem; border: 1px solid var(--rule); border-radius: 6px; }
figcaption { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; font-weight: 600; }
svg { width: 100%; overflow: visible; } svg text { font-size: 11px; fill: var(--faint); }
.axis { stroke: var(--rule); } .area { fill: var(--line); opacity: .15; }
.steps { fill: none; stroke: var(--line); stroke-width: 2; } circle { fill: var(--line); }
</style>
<h1>Lake report</h1>
)";

std::string SummaryOfLake(const Report& report) {
  // In floating point, since a receiver may have been told anything.
  const auto sum = [&](lake::Statistic lake::TableStats::* statistic) {
    double total = 0;
    for (const lake::TableStats& table : report.tables)
      total += static_cast<double>((table.*statistic).value_or(0));
    return static_cast<std::int64_t>(std::clamp(total, -0x1p62, 0x1p62));
  };
  const auto mark = [&](const char* name) {
    return std::ranges::any_of(report.tables,
                               [&](const auto& table) { return table.estimates.contains(name); })
               ? "~"
               : "";
  };
  const std::int64_t growth = sum(&lake::TableStats::growth);
  return fmt::format(
      "<p class=note>Made at {} UTC</p>\n<dl><div><dt>Tables<dd>{}</div><div><dt>Size<dd>{}{}</div>"
      "<div><dt>{}<dd>{}{}{}</div><div><dt>Files<dd>{}{}</div></dl>\n",
      WordedTime(report.now.time_since_epoch().count()), WordedCount(std::ssize(report.tables)),
      mark("bytes"), WordedBytes(sum(&lake::TableStats::bytes)), HeadingsOf(report)[3],
      mark("growth_bytes"), growth > 0 ? "+" : "", WordedBytes(growth), mark("files"),
      WordedCount(sum(&lake::TableStats::files)));
}

std::string RowOfTable(const lake::TableStats& table, std::int64_t largest) {
  std::string row = "<tr>";
  const std::vector<std::string> cells = CellsOf(table);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    row += "<td>" + EscapeHtml(cells[i]);
    if (i == 0) {
      row += fmt::format("<small title=\"Last upload: {}\">{}</small>",
                         table.last_upload ? WordedTime(*table.last_upload) : "none",
                         EscapeHtml(table.location));
      for (const std::string& warning : table.warnings)
        row += fmt::format("<small class=warning>{}</small>", EscapeHtml(warning));
    } else if (i == 2 && table.bytes > 0) {
      row += fmt::format("<div class=bar style=\"width:{:.1f}%\"></div>",
                         100.0 * static_cast<double>(*table.bytes) / static_cast<double>(largest));
    }
  }
  return row + '\n';
}

// Commits are evenly spaced, since they come in bursts. Empty if no commit states a size.
std::string ChartOfSize(const lake::TableStats& table) {
  constexpr double kLeft = 58;
  constexpr double kRight = 294;
  constexpr double kTop = 10;
  constexpr double kBottom = 100;
  std::vector<const lake::TableState*> states;
  const std::size_t stride = 1 + (table.history.size() / kMaxChartSteps);
  std::int64_t highest = 1;
  for (std::size_t i = 0; i < table.history.size(); ++i) {
    const lake::TableState& state = table.history[i];
    if (!state.bytes || (i % stride != 0 && i + 1 != table.history.size())) continue;
    states.push_back(&state);
    highest = std::max(highest, *state.bytes);
  }
  if (states.empty()) return "";
  std::string steps;
  std::string dots;
  for (std::size_t i = 0; i < states.size(); ++i) {
    const std::int64_t bytes = states[i]->bytes.value();
    const double x =
        kLeft + ((kRight - kLeft) * static_cast<double>(i) / static_cast<double>(states.size()));
    const double y =
        kBottom - ((kBottom - kTop) * static_cast<double>(bytes) / static_cast<double>(highest));
    steps += i == 0 ? fmt::format("M{} {:.1f}", kLeft, y) : fmt::format("H{:.1f}V{:.1f}", x, y);
    dots +=
        fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>{} {}: {}</title></circle>)",
                    x, y, states.size() > 40 ? 1 : 2.5, WordedTime(states[i]->time),
                    EscapeHtml(states[i]->operation), WordedBytes(bytes));
  }
  return fmt::format(
      R"(<figure><figcaption>{0} <small>{1}</small></figcaption><svg viewBox="0 0 300 120" role="img" aria-label="Size after each commit">)"
      R"(<path class="axis" d="M{2} {4}H{3}M{2} {5}H{3}"/><path class="area" d="{6}H{3}V{5}H{2}Z"/>)"
      R"(<path class="steps" d="{6}H{3}"/>{7}<g text-anchor="end"><text x="52" y="14">{8}</text>)"
      R"(<text x="52" y="104">0</text><text x="{3}" y="116">{10}</text></g><text x="{2}" y="116">{9}</text></svg></figure>)"
      "\n",
      EscapeHtml(DottedNameOf(table)), table.format, kLeft, kRight, kTop, kBottom, steps, dots,
      WordedBytes(highest), WordedTime(states.front()->time),
      states.size() > 1 ? WordedTime(states.back()->time) : "");
}

}  // namespace

std::string ReportAsPage(const Report& report) {
  std::vector<const lake::TableStats*> tables;
  tables.reserve(report.tables.size());
  for (const lake::TableStats& table : report.tables) tables.push_back(&table);
  std::ranges::stable_sort(tables, std::greater(), &lake::TableStats::bytes);

  std::string page = std::string(kPageHead) + SummaryOfLake(report) +
                     "<h2>Tables, largest first</h2>\n<div class=scroll><table>\n<tr>";
  for (const std::string& heading : HeadingsOf(report)) page += "<th>" + heading;
  for (const lake::TableStats* table : tables)
    page += RowOfTable(*table, tables.front()->bytes.value_or(0));
  page += fmt::format(
      "</table></div>\n<p class=note>{}</p>\n<h2>Size after each commit{}</h2>\n<div "
      "class=charts>\n",
      kLegend, tables.size() > kMaxCharts ? fmt::format(", for the largest {}", kMaxCharts) : "");
  tables.resize(std::min(tables.size(), kMaxCharts));
  for (const lake::TableStats* table : tables) page += ChartOfSize(*table);
  return page + "</div>\n";
}

}  // namespace growler::discovery

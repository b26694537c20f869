#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/text.h"
#include "core/codec/calendar.h"
#include "tools/discovery/report.h"

namespace growler::discovery {
namespace {

using lake::Statistic;

Json JsonOfStatistic(const Statistic& statistic) { return statistic ? Json(*statistic) : Json(); }

std::string IsoTimeOf(std::int64_t millis) {
  constexpr std::int64_t kYear10000 = 253'402'300'800'000;
  return FormatMoment(std::clamp<std::int64_t>(millis, 0, kYear10000 - 1) * 1000,
                      MomentKind::kTimestampTz);
}

std::set<std::string> EstimatesOf(const lake::TableStats& table) {
  std::set<std::string> estimates = table.estimates;
  if (estimates.contains("bytes")) estimates.emplace("mean_file_bytes");
  return estimates;
}

}  // namespace

std::string WordedBytes(std::int64_t bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; std::abs(amount) >= 1024; ++unit) amount /= 1024;
  return fmt::format("{:.{}f} {}", amount, unit == 0 ? 0 : 1, kUnits.at(unit));
}

std::string WordedCount(std::int64_t count) {
  std::string text = std::to_string(count);
  for (std::ptrdiff_t place = std::ssize(text) - 3; place > 0; place -= 3)
    text.insert(text.begin() + place, ',');
  return text;
}

std::string WordedTime(std::int64_t millis) {
  return IsoTimeOf(millis).substr(0, 16).replace(10, 1, " ");
}

std::string DottedNameOf(const lake::TableStats& table) {
  std::string name;
  for (const std::string* part : {&table.lake, &table.database}) {
    if (!part->empty()) name += *part + '.';
  }
  return Printable(name + table.name);
}

std::vector<std::string> HeadingsOf(const Report& report) {
  return {"Table",     "Format",
          "Size",      fmt::format("Growth in {} day{}", report.days, report.days == 1 ? "" : "s"),
          "Records",   "Files",
          "Mean file", "Last commit"};
}

std::vector<std::string> CellsOf(const lake::TableStats& table) {
  const std::set<std::string> estimates = EstimatesOf(table);
  const auto cell = [&](const char* name, const Statistic& statistic,
                        std::string (*word)(std::int64_t)) {
    return statistic ? (estimates.contains(name) ? "~" : "") + word(*statistic) : "-";
  };
  const auto with_sign = [](std::int64_t bytes) {
    return (bytes > 0 ? "+" : "") + WordedBytes(bytes);
  };
  return {DottedNameOf(table),
          table.format,
          cell("bytes", table.bytes, WordedBytes),
          cell("growth_bytes", table.growth, with_sign),
          cell("records", table.records, WordedCount),
          cell("files", table.files, WordedCount),
          cell("mean_file_bytes", table.mean_file_bytes(), WordedBytes),
          cell("last_commit", table.last_commit, WordedTime)};
}

std::string ReportAsText(const Report& report) {
  std::vector<std::vector<std::string>> rows{HeadingsOf(report)};
  std::string notes;
  for (const lake::TableStats& table : report.tables) {
    rows.push_back(CellsOf(table));
    for (const std::string& warning : table.warnings)
      notes += fmt::format("{}: {}\n", DottedNameOf(table), Printable(warning));
  }
  if (std::ranges::any_of(report.tables,
                          [](const auto& table) { return !table.estimates.empty(); }))
    notes += fmt::format("{}\n", kLegend);
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], Utf16Length(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    text += fmt::format("{:{}}  {:{}}", row[0], widths[0], row[1], widths[1]);
    for (std::size_t i = 2; i < row.size(); ++i) text += fmt::format("  {:>{}}", row[i], widths[i]);
    text += '\n';
  }
  return notes.empty() ? text : text + '\n' + notes;
}

std::string ReportAsJson(const Report& report) {
  std::string lines;
  for (const lake::TableStats& table : report.tables) {
    Json history = Json::array();
    for (const lake::TableState& state : table.history) {
      Json& entry = history.emplace_back(Json{{"time", IsoTimeOf(state.time)},
                                              {"operation", state.operation},
                                              {"bytes", JsonOfStatistic(state.bytes)},
                                              {"records", JsonOfStatistic(state.records)},
                                              {"files", JsonOfStatistic(state.files)}});
      if (state.deltas.is_object()) entry["deltas"] = state.deltas;
    }
    lines +=
        Dump({{"table_id", table.id},
              {"name", table.name},
              {"lake", table.lake},
              {"database", table.database},
              {"format", table.format},
              {"location", table.location},
              {"bytes", JsonOfStatistic(table.bytes)},
              {"records", JsonOfStatistic(table.records)},
              {"files", JsonOfStatistic(table.files)},
              {"mean_file_bytes", JsonOfStatistic(table.mean_file_bytes())},
              {"growth_bytes", JsonOfStatistic(table.growth)},
              {"last_commit", table.last_commit ? Json(IsoTimeOf(*table.last_commit)) : Json()},
              {"estimates", EstimatesOf(table)},
              {"warnings", table.warnings},
              {"last_upload", table.last_upload ? Json(IsoTimeOf(*table.last_upload)) : Json()},
              {"details", table.details},
              {"history", std::move(history)}});
    lines += '\n';
  }
  return lines;
}

}  // namespace growler::discovery

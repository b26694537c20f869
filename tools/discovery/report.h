// The three forms of `growler lake report`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/discovery/sync/table_stats.h"

namespace growler::discovery {

struct Report {
  std::vector<lake::TableStats> tables;
  Time now;
  std::int64_t days = 0;  // Of growth.
};

std::string ReportAsText(const Report& report);
// A line for each table.
std::string ReportAsJson(const Report& report);
std::string ReportAsPage(const Report& report);

// What the text and the page share.

// As in "1.5 MiB", "1,200" and "2024-01-31 22:30".
std::string WordedBytes(std::int64_t bytes);
std::string WordedCount(std::int64_t count);
std::string WordedTime(std::int64_t millis);
std::string DottedNameOf(const lake::TableStats& table);
std::vector<std::string> HeadingsOf(const Report& report);
// One for each heading. An estimate begins with ~.
std::vector<std::string> CellsOf(const lake::TableStats& table);

inline constexpr const char* kLegend =
    "~ marks an estimate: rows that delete files or log files may change, growth whose start is "
    "not "
    "known, or a time in its writer's zone. Other times are UTC.";

}  // namespace growler::discovery

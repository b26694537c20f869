// A table's health, from the metadata that a receiver has. docs/reference/discovery.md defines each
// figure.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/discovery/sync/received.h"

namespace growler::lake {

// Nothing if the metadata does not say.
using Statistic = std::optional<std::int64_t>;

// The table after one commit.
struct TableState {
  std::int64_t time = 0;
  std::string operation;
  Statistic bytes;
  Statistic records;
  Statistic files;
  Json deltas;  // An Iceberg snapshot's own.
};

struct TableStats {
  std::string id;
  std::string name;
  std::string lake;
  std::string database;
  std::string format;
  std::string location;

  Statistic bytes;
  Statistic records;
  Statistic files;
  Statistic growth;  // In bytes.
  Statistic last_commit;
  Statistic last_upload;
  std::vector<TableState> history;  // Oldest first.
  bool history_is_whole = true;
  std::set<std::string>
      estimates;  // Of "bytes", "records", "files", "growth_bytes" and "last_commit".
  std::vector<std::string> warnings;
  Json details;  // In the format's own terms.

  [[nodiscard]] Statistic mean_file_bytes() const {
    return bytes && files > 0 ? Statistic(*bytes / *files) : std::nullopt;
  }
};

// By lake, database and name. Growth is that since `since`. Of two ids for one table, only the
// one that was uploaded last counts.
Result<std::vector<TableStats>> StatsOfAll(const catalog::CatalogContext& context, Time since);

// What is kept of a metadata file.
Result<Json> SummarizeIceberg(std::string_view text);
void AddIcebergStats(const Json& summary, TableStats& stats);
void AddHudiStats(const Received::Records& records, TableStats& stats);

// From a number or its text. Nothing unless it is one that sums can be made of.
Statistic StatisticOf(const Json& value);

}  // namespace growler::lake

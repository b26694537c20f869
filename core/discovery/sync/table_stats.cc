#include "core/discovery/sync/table_stats.h"

#include <algorithm>
#include <tuple>

#include "core/base/parse_number.h"

namespace growler::lake {
namespace {

void AddGrowth(TableStats& stats, Time since) {
  if (!stats.bytes) return;
  const auto first_new = std::ranges::find_if(stats.history, [&](const TableState& state) {
    return state.time > since.time_since_epoch().count();
  });
  Statistic before = 0;
  if (first_new != stats.history.begin()) {
    before = std::prev(first_new)->bytes;
  } else if (!stats.history_is_whole) {
    before = stats.history.empty() ? std::nullopt : first_new->bytes;
    stats.estimates.emplace("growth_bytes");
  }
  if (before) stats.growth = *stats.bytes - *before;
  if (stats.estimates.contains("bytes")) stats.estimates.emplace("growth_bytes");
}

}  // namespace

Result<std::vector<TableStats>> StatsOfAll(const catalog::CatalogContext& context, Time since) {
  Received received(context);
  GROWLER_ASSIGN_OR_RETURN(const Received::Records tables, received.Tables());
  std::vector<TableStats> all;
  for (const auto& [id, table] : tables) {
    const auto text = [&description = table](const char* key) {
      return std::string(AsText(MemberOf(description, key)));
    };
    TableStats& stats =
        all.emplace_back(TableStats{id, text("tableName"), text("lakeName"), text("databaseName"),
                                    text("format"), text("tableBasePath")});
    GROWLER_ASSIGN_OR_RETURN(Received::Records records, received.RecordsOf(id));
    stats.last_upload = StatisticOf(MemberOf(records[kCheckpointRecord], "time"));
    const bool is_hudi = stats.format == "hudi";
    if (!records.contains(is_hudi ? kPropertiesRecord : kIcebergRecord)) {
      stats.warnings.emplace_back("none of its metadata has arrived");
      continue;
    }
    is_hudi ? AddHudiStats(records, stats) : AddIcebergStats(records[kIcebergRecord], stats);
    AddGrowth(stats, since);
  }
  std::ranges::stable_sort(all, std::greater(), &TableStats::last_upload);
  std::set<std::string> seen;
  std::erase_if(all, [&](const TableStats& each) {
    return !each.location.empty() && !seen.insert(each.format + each.location).second;
  });
  std::ranges::sort(all, {}, [](const TableStats& each) {
    return std::tie(each.lake, each.database, each.name, each.location, each.format);
  });
  return all;
}

Statistic StatisticOf(const Json& value) {
  constexpr std::int64_t kMost = std::int64_t{1} << 60;
  const Statistic number =
      value.is_string() ? ParseNumber<std::int64_t>(AsText(value)) : AsInteger(value);
  return number >= 0 && number < kMost ? number : std::nullopt;
}

}  // namespace growler::lake

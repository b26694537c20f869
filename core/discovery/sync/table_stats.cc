#include "core/discovery/sync/table_stats.h"

#include <algorithm>
#include <tuple>

#include "core/base/parse_number.h"

namespace growler::lake {
namespace {

void AddGrowth(TableFigures& figures, Time since) {
  if (!figures.bytes) return;
  const auto first_new = std::ranges::find_if(figures.history, [&](const TableState& state) {
    return state.time > since.time_since_epoch().count();
  });
  Figure before = 0;
  if (first_new != figures.history.begin()) {
    before = std::prev(first_new)->bytes;
  } else if (!figures.history_is_whole) {
    before = figures.history.empty() ? std::nullopt : first_new->bytes;
    figures.estimates.emplace("growth_bytes");
  }
  if (before) figures.growth = *figures.bytes - *before;
  if (figures.estimates.contains("bytes")) figures.estimates.emplace("growth_bytes");
}

}  // namespace

Result<std::vector<TableFigures>> FiguresOfAll(const catalog::Site& site, Time since) {
  Received received(site);
  GROWLER_ASSIGN_OR_RETURN(const Received::Records tables, received.Tables());
  std::vector<TableFigures> all;
  for (const auto& [id, table] : tables) {
    const auto text = [&description = table](const char* key) {
      return std::string(catalog::AsText(catalog::MemberOf(description, key)));
    };
    TableFigures& figures =
        all.emplace_back(TableFigures{id, text("tableName"), text("lakeName"), text("databaseName"),
                                      text("format"), text("tableBasePath")});
    GROWLER_ASSIGN_OR_RETURN(Received::Records records, received.RecordsOf(id));
    figures.last_upload = FigureOf(catalog::MemberOf(records[kCheckpointRecord], "time"));
    const bool is_hudi = figures.format == "hudi";
    if (!records.contains(is_hudi ? kPropertiesRecord : kIcebergRecord)) {
      figures.warnings.emplace_back("none of its metadata has arrived");
      continue;
    }
    is_hudi ? AddHudiFigures(records, figures)
            : AddIcebergFigures(records[kIcebergRecord], figures);
    AddGrowth(figures, since);
  }
  std::ranges::stable_sort(all, std::greater(), &TableFigures::last_upload);
  std::set<std::string> seen;
  std::erase_if(all, [&](const TableFigures& each) {
    return !each.location.empty() && !seen.insert(each.format + each.location).second;
  });
  std::ranges::sort(all, {}, [](const TableFigures& each) {
    return std::tie(each.lake, each.database, each.name, each.location, each.format);
  });
  return all;
}

Figure FigureOf(const catalog::Json& value) {
  constexpr std::int64_t kMost = std::int64_t{1} << 60;
  const Figure number = value.is_string() ? ParseNumber<std::int64_t>(catalog::AsText(value))
                                          : catalog::AsInteger(value);
  return number >= 0 && number < kMost ? number : std::nullopt;
}

}  // namespace growler::lake

#include "tools/discovery/inventory.h"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "core/base/hashes.h"
#include "core/base/text.h"
#include "core/discovery/iceberg/register.h"
#include "core/discovery/parallel.h"
#include "tools/discovery/exclusions.h"

namespace growler::discovery {
namespace {

using lake::TableFormat;

// Java's UUID.nameUUIDFromBytes.
std::string UuidOfName(const std::string& name) {
  std::string bytes = Md5().Add(name).Finish();
  bytes[6] = static_cast<char>((bytes[6] & 0x0f) | 0x30);
  bytes[8] = static_cast<char>((bytes[8] & 0x3f) | 0x80);
  std::string uuid = HexOf(bytes);
  for (const std::size_t place : {8, 13, 18, 23}) uuid.insert(place, "-");
  return uuid;
}

Result<Inventory> Below(lake::Folders& folders, BasePath base, const lake::WalkOptions& options) {
  GROWLER_ASSIGN_OR_RETURN(lake::Walked walked, Walk(folders, base.url, options));
  Inventory inventory{.problems = std::move(walked.problems)};
  const auto is_other = [&](const lake::FoundTable& table) {
    return base.format && !table.Is(*base.format);
  };
  if (const auto others = std::erase_if(walked.tables, is_other);
      others > 0 && walked.tables.empty()) {
    inventory.problems.push_back(fmt::format("{} has tables, but none of its tableFormat, {}",
                                             base.url, NameOf(base.format.value())));
  }
  if (!base.table_id.empty() && walked.tables.size() != 1) {
    inventory.problems.push_back(fmt::format("{} has {} tables, so #{} names none", base.url,
                                             walked.tables.size(), base.table_id));
    base.table_id = base.hint = "";
  }
  for (lake::FoundTable& table : walked.tables) {
    const bool is_both = table.is_hudi && table.iceberg;
    if (base.format == TableFormat::kHudi) table.iceberg.reset();
    if (base.format == TableFormat::kIceberg) table.is_hudi = false;
    if (table.iceberg && !base.hint.empty()) {
      GROWLER_ASSIGN_OR_RETURN(table.iceberg, FindIcebergPointer(folders, table.url, base.hint));
      if (!table.iceberg)
        return Fail(ErrorCode::kInvalidArgument, "The hint {} is not a table's metadata",
                    base.hint);
    }
    inventory.tables.push_back({std::move(table), base, is_both});
  }
  return inventory;
}

// Base paths may overlap. The first has the table, unless a later one gives it an id.
void DropRepeats(Inventory& inventory) {
  std::vector<InventoryTable>& tables = inventory.tables;
  std::ranges::stable_sort(tables, {}, [](const InventoryTable& table) {
    return std::pair<std::string_view, bool>(table.found.url, table.base.table_id.empty());
  });
  std::vector<InventoryTable> kept;
  std::set<std::string> ids;
  for (InventoryTable& table : tables) {
    for (auto other = kept.rbegin(); other != kept.rend() && other->found.url == table.found.url;
         ++other) {
      if (other->found.is_hudi) table.found.is_hudi = false;
      if (other->found.iceberg) table.found.iceberg.reset();
    }
    if (!table.found.is_hudi && !table.found.iceberg) continue;
    if (std::string& id = table.base.table_id; !id.empty() && !ids.insert(id).second) {
      inventory.problems.push_back(
          fmt::format("#{} is another table's, so {} goes without it", id, table.found.url));
      id.clear();
    }
    kept.push_back(std::move(table));
  }
  tables = std::move(kept);
}

}  // namespace

Result<Inventory> TakeInventory(lake::Folders& folders, const Configuration& configuration,
                                std::size_t jobs) {
  const std::vector<BasePath>& paths = configuration.paths;
  // Many base paths, each of one table, share the jobs as the folders of one do.
  const std::size_t at_once = std::max<std::size_t>(1, paths.size() >= jobs ? jobs : 1);
  lake::WalkOptions options{.jobs = jobs / at_once};
  GROWLER_ASSIGN_OR_RETURN(options.is_excluded, ExclusionsOf(configuration.exclusions));
  std::vector<Result<Inventory>> parts(paths.size());
  lake::InParallel(paths.size(), at_once,
                   [&](std::size_t i) { parts[i] = Below(folders, paths[i], options); });
  Inventory all;
  for (Result<Inventory>& part : parts) {
    if (!part) {
      all.failures.push_back(std::move(part.error()));
      continue;
    }
    std::ranges::move(part->tables, std::back_inserter(all.tables));
    std::ranges::move(part->problems, std::back_inserter(all.problems));
  }
  DropRepeats(all);
  return all;
}

std::vector<lake::SyncedTable> TablesToSync(const Inventory& inventory) {
  std::vector<lake::SyncedTable> tables;
  for (const auto& [found, base, is_both] : inventory.tables) {
    for (const TableFormat format : {TableFormat::kHudi, TableFormat::kIceberg}) {
      if (!found.Is(format)) continue;
      const char* ending = is_both && format == TableFormat::kIceberg ? "/metadata/" : "/";
      tables.push_back({base.table_id.empty() ? UuidOfName(found.url + ending) : base.table_id,
                        found.url, format, base.lake,
                        base.database.empty() ? ToString(lake::CatalogNameFor(found.url, "").parent)
                                              : base.database,
                        base.hint});
    }
  }
  return tables;
}

}  // namespace growler::discovery

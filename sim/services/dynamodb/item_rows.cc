#include "sim/services/dynamodb/item_rows.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace growler::sim {
namespace {

void NoteKeys(const engine::Table& table, DetailedLog& details) {
  std::vector<std::string>& names = details.key_attributes[table.name];
  names.clear();
  for (const engine::KeyAttribute& attribute : table.key.attributes)
    names.push_back(attribute.name);
}

}  // namespace

void AddItems(engine::Engine& engine, DetailedLog& details) {
  const std::shared_ptr<const engine::Schema> schema = engine.CurrentSchema();
  for (const auto& [name, table] : schema->tables) {
    NoteKeys(*table, details);
    ScanRequest scan{.table = name};
    do {
      Page page = engine.Scan(scan).value_or(Page());
      for (Item& item : page.items) details.before.push_back({name, std::move(item)});
      scan.exclusive_start_key = std::move(page.last_evaluated_key);
    } while (scan.exclusive_start_key);
  }
}

void LogChange(const engine::ItemChange& change, StepLoop& loop) {
  loop.NoteRowChanged();
  if (std::optional<DetailedLog>& details = loop.log().details) {
    NoteKeys(*change.table, *details);
    details->steps.back().changes.push_back({change.table->name,
                                             change.after ? *change.after : change.before.value(),
                                             !change.after, change.expired});
  }
}

}  // namespace growler::sim

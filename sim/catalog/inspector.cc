#include "sim/catalog/inspector.h"

#include <string_view>
#include <utility>
#include <vector>

#include "core/model/check.h"
#include "sim/catalog/client.h"
#include "sim/catalog/marks.h"

namespace growler::sim {
namespace {

std::string TextOf(const Item& row, std::string_view attribute) {
  const auto* text = row.Find<std::string>(attribute);
  return text != nullptr ? *text : "";
}

// Empty unless the row is a table's.
std::string FileOf(const Item& row) { return TextOf(row, "p.metadata_location"); }

// A simulated catalog fits in one page.
Result<Page> AllRows(Backend backend) {
  return backend.engine.Scan({.table = SimulatedCatalogOptions().dynamo_table});
}

Marks MarksOfNamespace(const Item& row) {
  const std::string prefix = "p." + PropertyFor("");
  Marks marks;
  for (const auto& [name, value] : row) {
    if (name.starts_with(prefix)) marks.insert(name.substr(prefix.size()));
  }
  return marks;
}

// Parsing the JSON would cost as much as the rest of the run.
Marks MarksInFile(std::string_view json) {
  const std::string opening = '"' + PropertyFor("");
  Marks marks;
  for (std::size_t at = json.find(opening); at != std::string_view::npos; at = json.find(opening)) {
    json.remove_prefix(at + opening.size());
    marks.emplace(json.substr(0, json.find('"')));
  }
  return marks;
}

}  // namespace

void WatchPointers(Simulation& simulation, Backend backend, std::optional<Dangling>& first) {
  const auto note = [&simulation, &first](const Item& row) {
    if (!first) first = {TextOf(row, "identifier"), simulation.log().steps.size() - 1};
  };
  const auto item_changed = [&simulation, backend, note](const engine::ItemChange& change) {
    const std::string before = change.before ? FileOf(*change.before) : "";
    const std::string after = change.after ? FileOf(*change.after) : "";
    // So that the search also tries deleting either file on the other side of this write.
    if (!before.empty()) simulation.dice().NoteRead(FileName(before));
    if (after.empty()) return;
    simulation.dice().NoteRead(FileName(after));
    if (!backend.files.Read(after)) note(*change.after);
  };
  const auto file_deleted = [backend, note](std::string_view url) {
    const Page rows = AllRows(backend).value_or(Page());
    for (const Item& row : rows.items) {
      if (FileOf(row) == url) note(row);
    }
  };
  simulation.Watch({.item_changed = item_changed, .file_deleted = file_deleted});
}

Result<CatalogState> Inspect(Backend backend) {
  GROWLER_ASSIGN_OR_RETURN(const Page rows, AllRows(backend));
  CatalogState state;
  for (const Item& row : rows.items) {
    std::string identifier = TextOf(row, "identifier");
    if (identifier == "NAMESPACE") {
      state.namespaces[TextOf(row, "namespace")] = MarksOfNamespace(row);
    } else if (identifier != "ROOT") {
      state.tables[std::move(identifier)] =
          MarksInFile(backend.files.Read(FileOf(row)).value_or(""));
    }
  }
  return state;
}

}  // namespace growler::sim

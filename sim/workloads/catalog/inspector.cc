#include "sim/workloads/catalog/inspector.h"

#include <algorithm>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "sim/workloads/catalog/client.h"
#include "sim/workloads/catalog/marks.h"

namespace growler::sim {
namespace {

std::string TextOf(const Item& row, std::string_view attribute) {
  const auto* text = row.Find<std::string>(attribute);
  return text != nullptr ? *text : "";
}

// Empty unless the row is a table's or a view's.
std::string FileOf(const Item& row) { return TextOf(row, "p.metadata_location"); }

// Empty unless the row is a view's.
std::string ViewNameOf(const Item& row) { return TextOf(row, "view_identifier"); }

// A simulated catalog fits in one page of each table.
Result<Page> AllRows(Backend backend) {
  const std::string table = SimulatedCatalogOptions().dynamo_table;
  GROWLER_ASSIGN_OR_RETURN(Page rows, backend.engine.Scan({.table = table}));
  GROWLER_ASSIGN_OR_RETURN(Page views, backend.engine.Scan({.table = table + "-views"}));
  std::ranges::move(views.items, std::back_inserter(rows.items));
  return rows;
}

Marks MarksOfNamespace(const Item& row) {
  const std::string prefix = "p." + PropertyFor("");
  Marks marks;
  for (const auto& [name, value] : row) {
    if (name.starts_with(prefix)) marks.insert(name.substr(prefix.size()));
  }
  return marks;
}

}  // namespace

void WatchPointers(Simulation& simulation, Backend backend, std::optional<Dangling>& first) {
  const auto note = [&simulation, &first](const Item& row) {
    if (first) return;
    const std::string view = ViewNameOf(row);
    first = {view.empty() ? "table " + TextOf(row, "identifier") : "view " + view,
             simulation.log().steps.size() - 1};
  };
  const auto item_changed = [&simulation, backend, note](const engine::ItemChange& change) {
    const std::string before = change.before ? FileOf(*change.before) : "";
    const std::string after = change.after ? FileOf(*change.after) : "";
    // So that the search also tries deleting either file on the other side of this write.
    if (!before.empty()) simulation.footprints().NoteRead(FileName(before));
    if (after.empty()) return;
    simulation.footprints().NoteRead(FileName(after));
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
    const std::string identifier = TextOf(row, "identifier");
    if (identifier == "NAMESPACE") {
      state.namespaces[TextOf(row, "namespace")] = MarksOfNamespace(row);
    } else if (identifier != "ROOT") {
      (identifier.empty() ? state.views[ViewNameOf(row)] : state.tables[identifier]) =
          MarksInJson(backend.files.Read(FileOf(row)).value_or(""));
    }
  }
  return state;
}

Result<Marks> MarksInFiles(Backend backend) {
  GROWLER_ASSIGN_OR_RETURN(const std::vector<std::string> urls,
                           backend.files.List(SimulatedCatalogOptions().warehouse));
  Marks marks;
  for (const std::string& url : urls) {
    GROWLER_ASSIGN_OR_RETURN(const std::string contents, backend.files.Read(url));
    marks.merge(MarksInJson(contents));
  }
  return marks;
}

}  // namespace growler::sim

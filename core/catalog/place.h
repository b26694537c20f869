// The steps that operations on tables and on views share.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/catalog/client.h"

namespace growler::catalog {

// What holds a name, and its namespace, at one moment. Whatever takes a name changes the
// namespace's epoch, so a write that is conditioned on that finds the name as it was.
struct Place {
  static constexpr std::size_t kRows = 3;
  static std::vector<Item> KeysFor(const TableName& name);
  // From the rows that were read for those keys.
  static Place Of(const TableName& name, std::span<Row> rows);
  static Result<Place> Read(const CatalogContext& context, const TableName& name);

  [[nodiscard]] const Row& row(Relation relation) const {
    return relation == Relation::kTable ? table : view;
  }
  // Fails unless a new one can have the name.
  [[nodiscard]] Status CheckFreeFor(Relation relation) const;
  // The folder for its files.
  [[nodiscard]] Result<std::string> Location(std::string_view requested,
                                             const CatalogOptions& options) const;

  TableName name;
  Row table;
  Row view;
  Row parent;
};

// The actions that take a table or a view out of its namespace.
std::vector<TransactAction> Departure(const Row& row, const Row& parent, Env& env);
// Does only that, and tells the schema registry.
Status DropRow(const CatalogContext& context, const Row& row, const Row& parent);

// What to make of a failure to read the file that `row` points at. LostRace() if the row has moved
// on since, for then a commit or a purge may have deleted the file.
Failure Unreadable(const CatalogContext& context, Relation relation, const Row& row, Error error);

// The table that a row points at, or kNoSuchTable.
Result<Table> TableAt(const CatalogContext& context, const TableName& name, const Row& row);

}  // namespace growler::catalog

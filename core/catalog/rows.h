// The catalog's items, and the conditional writes that change them. docs/catalog.md has the layout.
// The requests made here leave `table` for the Client to fill in.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "growler/catalog.h"

namespace growler::catalog {

// What one read found under a key.
struct Row {
  Item key;
  std::optional<Item> item;

  [[nodiscard]] bool exists() const { return item.has_value(); }
  // Empty if the item or the attribute is missing.
  [[nodiscard]] std::string Text(std::string_view attribute) const;
};

// One state of a table's item.
struct Pointer {
  std::string version;
  std::string registration;  // Empty unless the table was registered.
  std::string location;
  std::string previous_location;  // Empty if there is none, or it was not recorded.
};

CreateTableRequest CatalogTableDefinition();

// The empty namespace gives the root: the parent of top-level namespaces, which exists whether or
// not it has an item yet.
Item KeyOf(const Namespace& name);
Item KeyOf(const TableName& name);

// Each of these three finds items that hold only a key.
QueryRequest NamespacesBelow(const Namespace& parent);  // At any depth.
QueryRequest TablesIn(const Namespace& parent);         // From the index, which may lag.
ScanRequest EverythingBelow(const Namespace& parent);
// The dotted name of the table or namespace that has this key.
std::string NameAt(const Item& key);

// Fails for an item without `v`, since no condition could tell it from a deleted one.
Status CheckVersioned(const Row& row);
Properties PropertiesOf(const Row& row);
Pointer PointerOf(const Row& table);
// The key of the child that entered last.
std::optional<Item> MarkedChild(const Row& parent);
// The last states of the tables that left most recently, newest first.
std::vector<Pointer> Departures(const Row& parent);

// Fails unless a namespace's item has room for these and for all that the catalog adds.
Status CheckNamespaceFits(const Properties& properties);

// Each of these three gives the `p.` attributes of an item.
Item ToAttributes(const Properties& properties);
Item NewTableAttributes(std::string_view location, std::string_view registration);
Item PropertyAttributesOf(const Row& row);

// Succeeds only while the key is free.
PutItemRequest Insert(const Item& key, const Item& properties, Env& env);

// Each of the rest succeeds only while the row is as it was read.
PutItemRequest ReplaceProperties(const Row& row, const Properties& properties, Env& env);
DeleteItemRequest Remove(const Row& row);
UpdateItemRequest SwapLocation(const Row& table, std::string_view location, Env& env);
// Gives `parent` a new epoch, and records the child that enters it, the table that leaves, or both.
UpdateItemRequest RecordMove(const Row& parent, const Row* entering, const Row* leaving, Env& env);

}  // namespace growler::catalog

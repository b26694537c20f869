// The catalog's items, and the conditional writes that change them. docs/internals/formats.md has
// the layout. The requests made here leave `table` for the Client to fill in, or give only its
// ending.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/catalog/metadata/names.h"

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

// What an item records of its schema's export. Turning change detection off empties the id and
// the digest.
struct Stamp {
  std::string id;
  std::string subject;
  std::string registry;
  std::string digest;  // Of what was exported, which gives away a writer that does not export.

  bool operator==(const Stamp&) const = default;
};

// Java would take a view for a table, so views have a DynamoDB table of their own.
inline constexpr const char* kViewsEnding = "-views";
bool IsOfView(const Item& key);

CreateTableRequest CatalogTableDefinition();
CreateTableRequest ViewsTableDefinition();

// The empty namespace gives the root: the parent of top-level namespaces, which exists whether or
// not it has an item yet.
Item KeyOf(const Namespace& name);
Item KeyOf(const TableName& name, Relation relation = Relation::kTable);
// For what else is kept beside the views. `partition` begins with a dot, as no namespace does.
Item SecondTableKey(std::string_view partition, std::string_view name);

// Each of these four finds items that hold only a key.
QueryRequest NamespacesBelow(const Namespace& parent);  // At any depth.
QueryRequest TablesIn(const Namespace& parent);         // From the index, which may lag.
QueryRequest ViewsIn(const Namespace& parent);
ScanRequest EverythingBelow(const Namespace& parent);  // But views.
// The dotted name of the table, view or namespace that has this key.
std::string NameAt(const Item& key);

// Fails for an item without `v`, since no condition could tell it from a deleted one.
Status CheckVersioned(const Row& row);
Properties PropertiesOf(const Row& row);
Pointer PointerOf(const Row& table);
Stamp StampOf(const Row& row);
// The keys of the children that entered last, in one transaction.
std::vector<Item> MarkedChildren(const Row& parent);
// The last states of the tables that left most recently, newest first.
std::vector<Pointer> Departures(const Row& parent);

// Fails unless a namespace's item has room for these and for all that the catalog adds.
Status CheckNamespaceFits(const Properties& properties);

// Fails unless one marker has room for them all.
Status CheckMarkerFits(std::span<const Item> entering);

// Each of these four gives the `p.` attributes of an item.
Item ToAttributes(const Properties& properties);
Item NewTableAttributes(std::string_view location, std::string_view registration,
                        const Stamp& stamp);
Item NewViewAttributes(std::string_view location, const Stamp& stamp);
Item PropertyAttributesOf(const Row& row);

// Succeeds only while the key is free.
PutItemRequest Insert(const Item& key, const Item& properties, Env& env);

// Each of the rest succeeds only while the row is as it was read.
PutItemRequest ReplaceProperties(const Row& row, const Properties& properties, Env& env);
DeleteItemRequest Remove(const Row& row);
ConditionCheck RequireUnchanged(const Row& row);
PutItemRequest Overwrite(const Row& row, const Item& properties, Env& env);
UpdateItemRequest SwapLocation(const Row& table, std::string_view location, const Stamp& stamp,
                               Env& env);
// Gives `parent` a new epoch, and records the keys that enter it, the table that leaves, or both.
UpdateItemRequest RecordMove(const Row& parent, std::span<const Item> entering, const Row* leaving,
                             Env& env);

}  // namespace growler::catalog

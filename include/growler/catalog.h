#pragma once

#include <compare>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "growler/dynamo.h"
#include "growler/env.h"
#include "growler/files.h"
#include "growler/result.h"
#include "growler/schema_registry.h"
#include "growler/table_metadata.h"

namespace growler {

// Growler's own, and no part of the interface.
namespace catalog {
struct CatalogContext;
}  // namespace catalog

// The levels of a name, outermost first. No level, and no table name, is empty or has a dot.
using Namespace = std::vector<std::string>;

struct TableName {
  Namespace parent;
  std::string name;

  std::strong_ordering operator<=>(const TableName&) const = default;
};

// "a.b" and "a.b.t".
std::string ToString(const Namespace& name);
std::string ToString(const TableName& name);

// A table as it was at one moment: the base of a commit.
struct Table {
  TableName name;
  std::string metadata_location;
  TableMetadata metadata;
  // The registry's id of its schema. Empty without change detection, and from a change by a writer
  // that does not export until Growler's next commit.
  std::string schema_id;
};

struct CreateTableOptions {
  Properties properties;
  // Empty means below the namespace's "default_location" property, or else below the warehouse.
  std::string location;
};

struct CatalogOptions {
  std::string dynamo_table = "iceberg";
  // The URL below which new tables go. Only CreateTable uses it.
  std::string warehouse;
  // For tables with change detection. Null means the embedded one, which is kept beside the
  // catalog.
  std::shared_ptr<SchemaRegistry> schema_registry;
  // Those that a table may name besides "protobuf" and "avro". None is null.
  std::map<std::string, std::shared_ptr<SchemaWriter>> schema_writers;
  // Is told what went wrong after an operation had succeeded. May be unset.
  std::function<void(const std::string& message)> warn;
};

// An Iceberg catalog in one DynamoDB table, which Iceberg's Java and Python DynamoDB catalogs can
// share. It keeps no state, so it is cheap to make, and safe to call from several threads.
//
// Every operation but listing is linearizable. After kOutcomeUnknown a write happened, or did not,
// or still may; after any other error it did not and never will. Faults and conflicts are retried a
// bounded number of times, and then give kOutcomeUnknown if a write may have landed, or else the
// last error (kTransactionConflict for races lost). A bad name, property or schema gives
// kInvalidArgument. Where several errors apply, the first one listed is returned.
//
// A table with change detection has each new schema exported before it is committed. If that fails,
// nothing changes, and the error is kIncompatibleSchema or kSchemaRegistryFailed.
class Catalog {
 public:
  // Makes no calls. The three must outlive the catalog.
  Catalog(Dynamo& dynamo, Files& files, Env& env, CatalogOptions options = {});

  // Creates the DynamoDB table, and a second with "-views" after its name, if they are missing.
  // Waits until they are ready, and checks their keys.
  // Until someone has done this, every other operation gives kResourceNotFound.
  Status Initialize();

  // kAlreadyExists; kNoSuchNamespace if the name has several levels and its parent is missing.
  Status CreateNamespace(const Namespace& name, const Properties& properties = {});
  // The direct children of `parent`, in order. kNoSuchNamespace.
  Result<std::vector<Namespace>> ListNamespaces(const Namespace& parent = {});
  // kNoSuchNamespace.
  Result<Properties> LoadNamespace(const Namespace& name);
  // Makes all the changes at once, and returns the properties after them. kNoSuchNamespace.
  Result<Properties> UpdateNamespace(const Namespace& name, const PropertyChanges& changes);
  // kNoSuchNamespace; kNamespaceNotEmpty if it holds a table, a view or another namespace.
  Status DropNamespace(const Namespace& name);

  // Writes the first metadata file, in format version 2 unless the property "format-version"
  // says 1 or 3. kAlreadyExists, also for a view's name; kNoSuchNamespace.
  Result<Table> CreateTable(const TableName& name, const Schema& schema,
                            const CreateTableOptions& options = {});
  // Names a metadata file that exists, and never changes or deletes it.
  // kFileNotFound; kAlreadyExists; kNoSuchNamespace.
  Result<Table> RegisterTable(const TableName& name, const std::string& metadata_location);
  // In order. Reads an index, which may lag behind writes. kNoSuchNamespace.
  Result<std::vector<TableName>> ListTables(const Namespace& parent);
  // kNoSuchTable.
  Result<Table> LoadTable(const TableName& name);
  // Writes `metadata` to a new file, with base's file added to its log, and makes that the current
  // one if base.name still points at base.metadata_location. Refuses a changed table UUID.
  // kNoSuchTable; kCommitFailed if the name points at another file.
  Result<Table> CommitTable(const Table& base, const TableMetadata& metadata);
  // Moves no files. kNoSuchTable; kAlreadyExists, also if the names are equal; kNoSuchNamespace if
  // `to` is in another namespace, which is missing.
  Status RenameTable(const TableName& from, const TableName& to);
  // Deletes no files. kNoSuchTable.
  Status DropTable(const TableName& name);

  // From the registry, whatever has become of the table. kNoSuchSchema.
  Result<SchemaText> LoadSchema(const std::string& id);

 private:
  [[nodiscard]] catalog::CatalogContext context() const;

  Dynamo* dynamo_;
  Files* files_;
  Env* env_;
  CatalogOptions options_;
};

}  // namespace growler

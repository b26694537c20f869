#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/catalog/catalog_context.h"
#include "growler/simulator.h"
#include "sim/workloads/catalog/scenario.h"

namespace growler::sim {

// The requests that DynamoDbCatalog of Apache Iceberg 1.11 makes, and what it concludes from their
// replies, behind the methods of Growler's Catalog. Where Java says only that a change was not made
// (CommitFailedException, `false`, a cancelled rename), this gives kTransactionConflict.
//
// It resends as the AWS SDK for Java does, so its actor must have no SDK of its own.
class JavaCatalog {
 public:
  JavaCatalog(Actor& actor, CatalogOptions options)
      : actor_(&actor), options_(std::move(options)) {}

  // Java's namespaces are no tree, and it removes properties in a way that DynamoDB often refuses.
  static bool Supports(const Operation& operation);

  Status CreateNamespace(const Namespace& name, const Properties& properties);
  Result<std::vector<Namespace>> ListNamespaces(const Namespace& parent);
  Result<Properties> LoadNamespace(const Namespace& name);
  Result<Properties> UpdateNamespace(const Namespace& name, const PropertyChanges& changes);
  Status DropNamespace(const Namespace& name);

  Status CreateTable(const TableName& name, const Schema& schema,
                     const CreateTableOptions& options);
  Status RegisterTable(const TableName& name, const std::string& metadata_location);
  Result<std::vector<TableName>> ListTables(const Namespace& parent);
  Result<Table> LoadTable(const TableName& name);
  Status CommitTable(const Table& base, const TableMetadata& metadata);
  Status RenameTable(const TableName& from, const TableName& to);
  Status DropTable(const TableName& name);

 private:
  catalog::CatalogContext context() {
    return {actor_->dynamo(), actor_->files(), actor_->env(), options_};
  }
  template <typename Typed>
  Result<typename Typed::Response> Send(Typed request);
  Result<std::optional<Item>> Get(Item key);
  Status RequireAbsent(const TableName& name);
  Result<std::string> WriteFile(const TableMetadata& metadata, const std::string& base);
  Status Commit(const TableName& name, const std::string& base, const std::string& location);
  Status Persist(const TableName& name, const std::string& base, const std::string& location);
  bool HasLanded(const TableName& name, const std::string& location);

  Actor* actor_;
  CatalogOptions options_;
  bool resent_ = false;  // Whether the SDK sent the last request more than once.
};

}  // namespace growler::sim

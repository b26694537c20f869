// What each `growler catalog` command does.
#pragma once

#include <string>
#include <vector>

#include "tools/cli/catalog_output.h"
#include "tools/cli/catalog_store.h"

namespace growler::cli {

// As the user typed them. Each command fills the ones that it declares.
struct CatalogArguments : StoreArguments {
  std::string name;
  std::string new_name;
  std::vector<std::string> set;
  std::vector<std::string> remove;
  std::vector<std::string> columns;
  std::string schema_file;
  std::string location;
  std::string metadata_file;
  std::string base;
  std::string schema_id;
};

using CatalogAction = Result<Output> (*)(const CatalogArguments&);

Result<Output> CreateNamespace(const CatalogArguments& arguments);
Result<Output> ListNamespaces(const CatalogArguments& arguments);
Result<Output> ShowNamespace(const CatalogArguments& arguments);
Result<Output> UpdateNamespace(const CatalogArguments& arguments);
Result<Output> DropNamespace(const CatalogArguments& arguments);
Result<Output> CreateTable(const CatalogArguments& arguments);
Result<Output> RegisterTable(const CatalogArguments& arguments);
Result<Output> ListTables(const CatalogArguments& arguments);
Result<Output> ShowTable(const CatalogArguments& arguments);
Result<Output> Commit(const CatalogArguments& arguments);
Result<Output> RenameTable(const CatalogArguments& arguments);
Result<Output> DropTable(const CatalogArguments& arguments);
Result<Output> ShowSchema(const CatalogArguments& arguments);

}  // namespace growler::cli

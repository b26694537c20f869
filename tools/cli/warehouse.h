// The options that say where an Iceberg catalog keeps its files and its items.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tools/cli/command.h"
#include "tools/cli/registry_arguments.h"
#include "tools/server/rest_service.h"

namespace growler::cli {

// A location is stored, and read from other folders and by other programs, so it must be absolute.
Result<std::string> ToUrl(const std::string& path);

struct WarehouseArguments {
  std::string warehouse;
  std::vector<std::string> allowed;
  std::string s3_endpoint;
  std::string dynamodb_endpoint;
  std::string dynamodb_region;
  std::string dynamodb_token;
  std::string dynamo_table = CatalogOptions().dynamo_table;
  RegistryArguments registry;
};

void DeclareWarehouse(Command& serve, WarehouseArguments& arguments);

// Null without --warehouse. No table's files may lie in `data_directory`, which may be empty.
// `address` is the server's.
Result<std::unique_ptr<server::Warehouse>> OpenWarehouse(const WarehouseArguments& arguments,
                                                         const std::string& data_directory,
                                                         const std::string& address);

}  // namespace growler::cli

// What the commands that open a catalog share.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "growler/catalog.h"

namespace growler::cli {

enum class IfMissing : std::uint8_t { kFail, kCreate };

// From --data or --endpoint, of which one is empty.
Result<std::unique_ptr<Dynamo>> OpenCatalogStore(const std::string& data,
                                                 const std::string& endpoint, IfMissing if_missing);

Result<TableName> ToTableName(const std::string& dotted);

}  // namespace growler::cli

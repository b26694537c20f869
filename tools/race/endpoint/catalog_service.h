#pragma once

#include <filesystem>
#include <memory>

#include "tools/race/endpoint/service.h"

namespace growler::race {

// Iceberg's REST catalog, where each request is one step. It keeps its own state, apart from the
// programs' DynamoDB. Its files lie in `warehouse`, which the programs see as `shown`.
Result<std::unique_ptr<Service>> OpenCatalogService(const std::filesystem::path& warehouse,
                                                    const std::filesystem::path& shown, Env& clock);

}  // namespace growler::race

// The options that choose a catalog's schema registry.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "growler/catalog.h"
#include "tools/cli/command.h"

namespace growler::cli {

struct RegistryArguments {
  std::string url;
  std::optional<std::uint64_t> timeout;
};

// Gives --schema-registry.
Option DeclareRegistry(Command& command, RegistryArguments& arguments);

// Also sends the catalog's warnings to standard error.
Status ChooseRegistry(const RegistryArguments& arguments, CatalogOptions& options);

}  // namespace growler::cli

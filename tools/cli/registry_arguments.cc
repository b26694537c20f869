#include "tools/cli/registry_arguments.h"

#include <cstdio>
#include <cstdlib>

#include "core/base/text.h"
#include "core/catalog/metadata/names.h"

namespace growler::cli {

Option DeclareRegistry(Command& command, RegistryArguments& arguments) {
  constexpr std::uint64_t kMaxSeconds = 3600;
  const Option url = command.Text("--schema-registry", "URL", arguments.url,
                                  "Use this Confluent-compatible service, not the embedded "
                                  "registry. $GROWLER_SCHEMA_REGISTRY_AUTH is USER:PASSWORD");
  command.Number("--schema-registry-timeout", arguments.timeout, 1, kMaxSeconds,
                 "Seconds to wait for its answer (default 10)");
  return url;
}

Status ChooseRegistry(const RegistryArguments& arguments, CatalogOptions& options) {
  options.warn = [](const std::string& message) {
    std::fputs(("growler: " + EscapeControls(message) + '\n').c_str(), stderr);
  };
  if (arguments.url.empty()) {
    if (!arguments.timeout) return {};
    return BadArgument("--schema-registry-timeout needs --schema-registry");
  }
  SchemaRegistryOptions registry;
  if (arguments.timeout) registry.timeout = std::chrono::seconds(*arguments.timeout);
  const char* variable = std::getenv("GROWLER_SCHEMA_REGISTRY_AUTH");
  if (std::string_view pair = variable != nullptr ? variable : ""; !pair.empty()) {
    if (pair.find(':') == std::string_view::npos) {
      return BadArgument("GROWLER_SCHEMA_REGISTRY_AUTH must be USER:PASSWORD");
    }
    registry.user = TakeUntil(":", pair);
    registry.password = pair;
  }
  GROWLER_ASSIGN_OR_RETURN(options.schema_registry,
                           ConnectToSchemaRegistry(arguments.url, registry));
  return {};
}

}  // namespace growler::cli
